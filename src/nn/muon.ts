// Muon (Jordan et al., 2024): a matrix moves along its momentum, with all singular values brought near 1.

import { Layout, Rule } from "../runtime/native-ops.js";
import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";
import { squaredNorm } from "./norm.js";

const MOMENTUM = 0.95;
/**
 * The rounds of a Newton–Schulz iteration, X ← (a + b X Xᵀ + c (X Xᵀ)²) X. Each has the minimax coefficients for what
 * those before it leave, so that four take every singular value from 0.003 to 1.02 to within a quarter of 1.
 */
const ROUNDS = [
  [7.9431, -21.1577, 14.7878],
  [3.8799, -2.6464, 0.4736],
  [3.5067, -2.5287, 0.4834],
  [2.5468, -1.8245, 0.4104],
] as const;
const LEAST_NORM = 1e-7;

export interface MuonMatrix {
  readonly weights: Tensor;
  readonly gradient: Tensor;
  readonly momentum: Tensor;
  /** Without padding. */
  readonly shape: readonly number[];
}

/** The whole gradient's norm, in parts, and its bound. */
export interface Clipping {
  readonly partials?: Tensor;
  readonly clip: number;
}

const identities = new Map<number, Float32Array>();

/** The move is scaled to be as large as Adam's usually is (Liu et al., 2025), so that one rate serves both. */
export function muonUpdate(step: Step, matrix: MuonMatrix, rate: number, clipping: Clipping): void {
  const { weights, gradient, momentum, shape } = matrix;
  const [ahead, direction] = [step.scratch(weights.rows, weights.columns), step.zeros(weights.rows, weights.columns)];
  // Nesterov's form: the direction looks one step ahead of the momentum.
  for (const out of [momentum, ahead]) {
    step.run("multiplyAdd", { left: momentum, scale: MOMENTUM, out });
    step.run("update", { rule: Rule.sgd, weights: out, gradient, rate: -1, ...clipping });
  }
  // Clipping to a tiny norm and scaling up divides by the norm, without a trip to the host.
  const unit = { partials: squaredNorm(step, [ahead], 1), clip: LEAST_NORM, rate: -1 / LEAST_NORM };
  step.run("update", { rule: Rule.sgd, weights: direction, gradient: ahead, ...unit });
  const [left, factor] = orthogonalized(step, direction, ahead);
  const scale = -0.2 * Math.sqrt(Math.max(...shape)) * rate * factor;
  step.run("multiplyAdd", { left, scale, addend: weights, out: weights });
}

/**
 * It works in the two tensors by turns, with the Gram matrix of the shorter side. X is kept as a tensor times a factor,
 * which takes up each round's a.
 */
function orthogonalized(step: Step, start: Tensor, spare: Tensor): [Tensor, number] {
  const { rows, columns } = start;
  const size = Math.min(rows, columns);
  const [gram, polynomial, packedSquare] = [0, 1, 2].map(() => step.scratch(size, size));
  const packed = step.scratch(rows, columns);
  const identity = step.constant(identityOf(size), size);
  const multiply = (
    input: Tensor,
    weight: Tensor,
    layout: Layout,
    into: Tensor,
    out: Tensor,
    accumulate = false,
  ): void => {
    step.run("pack", { weight, packed: into, layout });
    step.run("linear", { input, packed: into, out, accumulate });
  };
  let [x, next, factor] = [start, spare, 1];
  for (const [a, b, c] of ROUNDS) {
    if (rows <= columns) {
      multiply(x, x, Layout.plain, packed, gram);
    } else {
      step.run("multiplyAdd", { left: identity, scale: 0, out: gram });
      step.run("weightGradient", { outputGradient: x, input: x, out: gram });
    }
    step.run("multiplyAdd", { left: gram, scale: b / c / factor ** 2, out: polynomial });
    multiply(gram, gram, Layout.transposed, packedSquare, polynomial, true);
    step.run("multiplyAdd", { left: polynomial, scale: (c / a) * factor ** 4, addend: identity, out: polynomial });
    if (rows <= columns) multiply(polynomial, x, Layout.transposed, packed.reshape(rows), next);
    else multiply(x, polynomial, Layout.transposed, packedSquare, next);
    [x, next, factor] = [next, x, factor * a];
  }
  return [x, factor];
}

function identityOf(size: number): Float32Array {
  const matrix =
    identities.get(size) ?? Float32Array.from({ length: size * size }, (_, at) => (at % (size + 1) ? 0 : 1));
  identities.set(size, matrix);
  return matrix;
}
