import { z } from "zod";
import { type HostTensor, piecesOf, shrinkableFloats } from "../io/weights.js";
import type { Random } from "../random.js";

/**
 * A weight's first values: one number for all, normal with this deviation, uniform within ± this bound, or Glorot's
 * normal, of variance 2 / (rows + columns).
 */
export type Initial = number | { readonly normal: number } | { readonly uniform: number } | "glorot";

export interface WeightOptions {
  readonly initial?: Initial;
  /** It learns at this many times the optimiser's rate. */
  readonly rateFactor?: number;
}

const SPREAD = z.number().min(0);
const INITIAL = z.union(
  [z.number(), z.strictObject({ normal: SPREAD }), z.strictObject({ uniform: SPREAD }), z.literal("glorot")],
  'expected a number, { normal }, { uniform } or "glorot"',
);

/** @internal */
export const WEIGHT_OPTIONS = { initial: INITIAL.optional(), rateFactor: z.number().min(0).optional() };

const DRAWS_A_PIECE = 1 << 14;

/** @internal */
export async function drawn(shape: readonly number[], initial: Initial, random: Random): Promise<HostTensor> {
  const [rows, columns = 1] = shape;
  const data = shrinkableFloats(rows * columns);
  if (typeof initial === "number") return { shape, data: initial === 0 ? data : data.fill(initial) };
  const spread = initial === "glorot" ? { normal: Math.sqrt(2 / (rows + columns)) } : initial;
  const draw =
    "normal" in spread
      ? (): number => spread.normal * random.normal()
      : (): number => 2 * spread.uniform * random.uniform() - spread.uniform;
  for await (const piece of piecesOf(data, DRAWS_A_PIECE)) for (let at = 0; at < piece.length; at++) piece[at] = draw();
  return { shape, data };
}
