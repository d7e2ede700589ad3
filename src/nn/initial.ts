import { type HostTensor, piecesOf, shrinkableFloats } from "../io/weights.js";
import type { Random } from "../random.js";
import { misuse } from "../runtime/misuse.js";

/**
 * A weight's first values: one number for all, normal with this deviation, uniform within ± this bound, or Glorot's
 * normal, of variance 2 / (rows + columns).
 */
export type Initial = number | { readonly normal: number } | { readonly uniform: number } | "glorot";

const DRAWS_A_PIECE = 1 << 14;

export function checkInitial(name: string, initial: Initial): Initial {
  const { normal, uniform } = Object(initial);
  if (initial === "glorot" || Number.isFinite(normal ?? uniform ?? initial)) return initial;
  throw misuse(name, 'initial to be a number, { normal }, { uniform } or "glorot"', JSON.stringify(initial));
}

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
