import { roundUp } from "./tensor.js";

/** `BufferId` in native/core/program.h. */
export const Buffers = { scratch: 0, zeroed: 1, constants: 2, output: 3, firstLasting: 4 } as const;

/** Tensors start on multiples of this many floats, which is a GPU's cache line. */
const ALIGNMENT = 32;

/** What a tensor takes of a buffer that it shares with others. */
export function paddedSize(floats: number): number {
  return roundUp(Math.max(floats, 1), ALIGNMENT);
}
