import { DynctxError } from "../errors.js";
import { probe } from "../nn/probe.js";
import { chooseDevice, DEVICE_OPTIONS, type DeviceChoice, type DeviceOptions } from "../runtime/choose-device.js";

/** Unless the caller has named a precision, the first of a model file's that this version and the chosen device have. */
export async function inNamedPrecision(
  choice: DeviceChoice,
  { precision = "auto" }: DeviceOptions,
  named: string | readonly string[] = [],
): Promise<DeviceChoice> {
  for (const name of precision === "auto" ? [named].flat() : []) {
    const known = DEVICE_OPTIONS.precision.safeParse(name).data;
    if (!known) continue;
    try {
      const { backend: device, threads, kernels, reason } = choice;
      return { ...(await chooseDevice({ device, threads, kernels, precision: known }, "inference", probe)), reason };
    } catch (error) {
      if (!(error instanceof DynctxError)) throw error;
    }
  }
  return choice;
}
