import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";

/** Enough to fill a GPU. */
const PARTIALS = 256;

/** Numbers whose sum is the tensors' sum of squares, `count` for each. */
export function squaredNorm(step: Step, tensors: readonly Tensor[], count = PARTIALS): Tensor {
  const partials = step.scratch(tensors.length * count, 1);
  for (const [at, values] of tensors.entries()) {
    step.run("squaredNorm", { values, partials: partials.sliceRows({ start: at * count, count }) });
  }
  return partials;
}
