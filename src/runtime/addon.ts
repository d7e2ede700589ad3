import { DynctxError, type ErrorCode } from "../errors.js";
import { type BackendName, loadAddon } from "../io/native-module.js";

export type { BackendName };
export type Precision = "fp32" | "bf16" | "int8";

export interface Hardware {
  readonly details: Readonly<Record<string, string>>;
  readonly hasBf16: boolean;
  readonly hasInt8: boolean;
  /** Whether, in bf16, it takes the operands that native/core/ops.h says may be half. */
  readonly hasHalves: boolean;
  /** A model's d is padded to a multiple of this. */
  readonly alignment: number;
}

/** An op's fields, as `DYNCTX_OP` in native/core/ops.h lists them. */
export interface Signature {
  readonly name: string;
  readonly fields: string;
  readonly kinds: readonly ("tensor" | "indices" | "number")[];
}

/** See native/core/program.h. */
export interface Program {
  readonly inLane: boolean;
  readonly scratchFloats: number;
  readonly zeroedFloats: number;
  readonly constantFloats: number;
  readonly input: Int32Array;
  readonly allocations: Float64Array;
  readonly writes: Float64Array;
  readonly ops: Float64Array;
  readonly forks: Float64Array;
  readonly reads: Float64Array;
  readonly output: Float32Array;
}

export interface NativeError extends Error {
  readonly code: ErrorCode;
}

export interface NativeDevice {
  /** It borrows the input and the output, which must be kept, and left alone, until its report. */
  submit(program: Program): void;
  close(): void;
  keepAlive(busy: boolean): void;
}

export interface Addon {
  readonly signatures: readonly Signature[];
  describe(): Promise<Hardware>;
  readonly Device: new (
    options: { precision: Precision; threads: number; kernels: string },
    report: (error?: NativeError) => void,
  ) => NativeDevice;
}

export function precisionsOf({ hasBf16, hasInt8 }: Hardware): Precision[] {
  return (["fp32", hasBf16 && "bf16", hasInt8 && "int8"] as const).filter((precision) => precision !== false);
}

/** Loads a backend's addon and asks what it would run on. A failure gives the reason and the remedy. */
export async function loadBackend(name: BackendName): Promise<{ addon: Addon; hardware: Hardware }> {
  const addon = loadAddon<Addon>(name);
  const hardware = await addon.describe().catch((error: NativeError) => {
    throw new DynctxError(error.code, error.message);
  });
  return { addon, hardware };
}
