import { z } from "zod";
import { DynctxError } from "../errors.js";
import { optionError } from "../options.js";
import { type BackendName, loadBackend, type Precision, precisionsOf } from "./addon.js";
import { usableCores } from "./cores.js";
import { Device, type DeviceSettings } from "./device.js";

export interface DeviceOptions {
  /** "auto" takes CUDA if it passes a self-check against the CPU. "cuda" never falls back. */
  readonly device?: "auto" | BackendName;
  /** "auto" is bf16 for training where the hardware has it, and otherwise fp32. "int8" is for a CPU, and cannot train. */
  readonly precision?: "auto" | Precision;
  /** CPU threads. They change the speed and never the result. */
  readonly threads?: number;
  /** Forces a family of kernels: an instruction set on a CPU; "cluster", "block" or "general" on a GPU. */
  readonly kernels?: string;
}

export interface DeviceChoice extends DeviceSettings {
  /** The processor's or the GPU's name. */
  readonly name: string;
  /** Why this backend was taken. */
  readonly reason: string;
}

/** A small, fixed piece of work, whose results two devices should agree on. */
export type Probe = (device: Device, forwardOnly?: boolean) => Promise<readonly Float32Array[]>;

/** A step has too little parallel work to feed more. */
const MOST_DEFAULT_THREADS = 16;
const TOLERANCE: Record<Precision, number> = { fp32: 2e-3, bf16: 0.1, int8: 0.1 };

export const DEVICE_OPTIONS = {
  device: z.enum(["auto", "cpu", "cuda"]).optional(),
  precision: z.enum(["auto", "fp32", "bf16", "int8"]).optional(),
  threads: z.int().min(1).max(1024).optional(),
  kernels: z.string().optional(),
};

export async function chooseDevice(
  options: DeviceOptions,
  purpose: "training" | "inference",
  probe: Probe,
): Promise<DeviceChoice> {
  const { device = "auto", precision = "auto", kernels } = options;
  const threads = options.threads ?? Math.min(usableCores(), MOST_DEFAULT_THREADS);
  const choice = async (backend: BackendName, reason: string): Promise<DeviceChoice> => {
    const { hardware } = await loadBackend(backend);
    const { details, hasBf16 } = hardware;
    const name = details.gpu ?? details.name ?? details.instructionSet;
    if (precision !== "auto" && !precisionsOf(hardware).includes(precision)) {
      throw optionError("precision", `${name} has no ${precision}. Use fp32 or auto.`);
    }
    const best = hasBf16 && purpose === "training" ? "bf16" : "fp32";
    return { backend, precision: precision === "auto" ? best : precision, threads, kernels, name, reason };
  };
  if (precision === "int8") {
    if (purpose === "training") {
      throw optionError("precision", "int8 cannot train. Train in auto, fp32 or bf16, and then run the model in int8.");
    }
    if (device === "cuda") throw optionError("precision", "int8 runs only on a CPU. On a GPU, use bf16.");
    if (device === "auto") return choice("cpu", "int8 runs only on a CPU.");
  }
  if (device !== "auto") return choice(device, "It was asked for.");
  try {
    const cuda = await choice("cuda", "It passed the self-check against the CPU.");
    await selfCheck(cuda, probe);
    return cuda;
  } catch (error) {
    if (!(error instanceof DynctxError)) throw error;
    return choice("cpu", "No usable GPU; see `dynctx doctor`.");
  }
}

/** The device that trained a model, set to give the results that its saved file will. */
export function forInference(trained: DeviceChoice, { precision }: DeviceOptions): DeviceChoice {
  return { ...trained, precision: precision === "bf16" ? "bf16" : "fp32" };
}

/** Fails unless the probe's results are close to those of the CPU in fp32. */
export async function selfCheck(settings: DeviceSettings, probe: Probe): Promise<void> {
  const run: Probe = (device) => probe(device, settings.precision === "int8");
  const found = await withDevice(settings, run);
  const expected = await withDevice({ backend: "cpu", precision: "fp32", threads: 1 }, run);
  const error = Math.max(...expected.map((values, at) => relativeError(found[at], values)));
  if (error <= TOLERANCE[settings.precision]) return;
  throw new DynctxError(
    "DEVICE",
    `The ${settings.backend} backend failed its self-check in ${settings.precision} ` +
      `(relative error ${error.toPrecision(2)}). Please report this, with the output of \`dynctx doctor\`.`,
  );
}

/** Closes the device when the work ends, however it ends. */
export async function withDevice<Result>(
  settings: DeviceSettings,
  work: (device: Device) => Promise<Result>,
): Promise<Result> {
  const device = await Device.open(settings);
  try {
    return await work(device);
  } finally {
    await device.close();
  }
}

function relativeError(found: Float32Array, expected: Float32Array): number {
  const norm = (values: Float32Array): number => Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0));
  return norm(found.map((value, at) => value - expected[at])) / norm(expected);
}
