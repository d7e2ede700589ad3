// Ops that move columns. Here alone does padding change, so that no other op shows it.

import { misuse } from "../runtime/misuse.js";
import { Axis } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";
import { checkRows, checkSize, kindOf, tapeOf } from "./checks.js";
import type { Variable } from "./variable.js";

/** `kBlock` in native/core/tensor.h: the least alignment of a matrix. */
export const BLOCK = 16;

/** The parts side by side. They have the same rows. */
export function concat(parts: readonly Variable[]): Variable {
  return sideBySide(parts, false);
}

/** @internal Outside training it saves the copies, if the parts are used as `Step.move` asks. */
export function concatInPlace(parts: readonly Variable[]): Variable {
  return sideBySide(parts, !parts[0].tape.training);
}

function sideBySide(parts: readonly Variable[], moves: boolean): Variable {
  if (!Array.isArray(parts)) throw misuse("concat", "a list of variables", kindOf(parts));
  const tape = tapeOf("concat", ...parts);
  for (const part of parts) checkRows("concat", "every part", part, parts[0].rows);
  const inputs = parts.map(aligned);
  const axis = Axis.join(inputs.map((input) => input.axis));
  const value = tape.step.scratch(parts[0].rows, axis.padded);
  let end = 0;
  const places = inputs.map(({ value: left }) => {
    const place = { start: end, count: left.columns };
    const out = value.sliceColumns(place);
    if (moves) tape.step.move(left, out);
    else tape.step.run("multiplyAdd", { left, scale: 1, out });
    end += place.count;
    return place;
  });
  return tape.result(value, axis, inputs, (gradient) => {
    for (const [at, input] of inputs.entries()) input.takeGradient(gradient.sliceColumns(places[at]));
  });
}

/** The columns from `start` to below `end`. */
export function sliceColumns(input: Variable, start: number, end: number): Variable {
  const tape = tapeOf("sliceColumns", input);
  checkSize("sliceColumns", "end", end, checkSize("sliceColumns", "start", start, 0) + 1);
  if (end > input.columns) throw misuse("sliceColumns", `an end of at most ${input.columns}`, end);
  return copied(input, end - start === 1 ? Axis.of(1) : tape.axisOf(end - start), start);
}

/** @internal The same numbers, laid out on this axis. */
export function conformed(input: Variable, axis: Axis): Variable {
  return input.axis === axis || input.axis.equals(axis) ? input : copied(input, axis, 0);
}

/** @internal As kernels take matrices. */
export function aligned(input: Variable): Variable {
  return input.axis.padded % BLOCK === 0 ? input : copied(input, input.tape.axisOf(input.columns), 0);
}

/** @internal Without padding, as kernels take lists of scalars and the host takes results. */
export function compact(input: Variable): Variable {
  return input.axis.hasPadding ? copied(input, Axis.of(input.columns), 0) : input;
}

function copied(input: Variable, axis: Axis, first: number): Variable {
  const { step } = input.tape;
  const value = blank(step, input.rows, axis);
  const pairs = overlaps(input.axis, axis, first);
  for (const { from, to } of pairs) {
    step.run("multiplyAdd", { left: input.value.sliceColumns(from), scale: 1, out: value.sliceColumns(to) });
  }
  return input.tape.result(value, axis, [input], (gradient) => {
    for (const { from, to } of pairs) {
      const out = input.gradient.sliceColumns(from);
      step.run("multiplyAdd", { left: gradient.sliceColumns(to), scale: 1, addend: out, out });
    }
  });
}

/** @internal For an op that writes only the real columns. */
export function blank(step: Step, rows: number, { hasPadding, padded }: Axis): Tensor {
  return hasPadding ? step.zeros(rows, padded) : step.scratch(rows, padded);
}

/** @internal A gradient may be some columns of a wider one. */
export function contiguous(step: Step, tensor: Tensor): Tensor {
  if (tensor.stride === tensor.columns) return tensor;
  const out = step.scratch(tensor.rows, tensor.columns);
  step.run("multiplyAdd", { left: tensor, scale: 1, out });
  return out;
}

/** The stretches of columns that lie together on both axes. The target's first column is the source's `first`. */
function overlaps(source: Axis, target: Axis, first: number) {
  return source.runs.flatMap((from) =>
    target.runs.flatMap((to) => {
      const start = Math.max(from.start, to.start + first);
      const count = Math.min(from.start + from.count, to.start + first + to.count) - start;
      if (count <= 0) return [];
      return {
        from: { start: from.paddedStart + start - from.start, count },
        to: { start: to.paddedStart + start - first - to.start, count },
      };
    }),
  );
}
