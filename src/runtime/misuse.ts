import { DynctxError } from "../errors.js";

/** Worded as native/core/check.cc words its own. */
export function misuse(op: string, expected: string, got: string | number): DynctxError {
  return new DynctxError("INVALID_OP", `${op}: expected ${expected}, got ${got}`);
}
