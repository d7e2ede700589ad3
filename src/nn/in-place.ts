// Ops that write into a variable, for models that save memory on purpose. They are not public: their caller must know
// that no backward pass reads what they overwrite.

import { pick, pickFloats, transpose } from "../runtime/groups.js";
import type { Axis } from "../runtime/padding.js";
import type { Tensor } from "../runtime/tensor.js";
import { BLOCK } from "./columns.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";

/** Weighted sums of rows. Without offsets each member is a group; without targets group g goes to row g. */
export interface Selection {
  readonly members: Int32Array;
  readonly offsets?: Int32Array;
  readonly weights?: Float32Array;
  readonly targets?: Int32Array;
}

/** A variable with arbitrary contents, for ops to fill part by part. */
export function buffer(tape: Tape, rows: number, axis: Axis): Variable {
  const { step, training } = tape;
  const gradient = training ? step.zeros(rows, axis.padded) : undefined;
  return new Variable(tape, step.scratch(rows, axis.padded), axis, training, gradient);
}

export function selectInto(source: Variable, selection: Selection, out: Variable, accumulate = false): void {
  runSelection(source, selection, out.value, accumulate);
  if (source.tracked) source.tape.onBackward(() => addSelectionGradient(source, selection, out.gradient));
}

export function runSelection(source: Variable, selection: Selection, out: Tensor, accumulate = false): void {
  const { tape, value } = source;
  const { members, offsets, targets } = selection;
  const weights = selection.weights && tape.step.constant(selection.weights);
  tape.step.run("gather", { source: value, offsets, members, weights, targets, out, accumulate });
}

export function addSelectionGradient(source: Variable, selection: Selection, outGradient: Tensor): void {
  const { step } = source.tape;
  const { members, offsets, weights, targets } = selection;
  const back = transpose(members, offsets);
  const usesAll = back.values.length === source.rows;
  const { gradient, accumulate } = usesAll ? source.claimGradient() : { gradient: source.gradient, accumulate: true };
  step.run("gather", {
    source: outGradient,
    offsets: back.offsets,
    members: targets ? pick(targets, back.groups) : back.groups,
    weights: weights && step.constant(pickFloats(weights, back.positions)),
    targets: back.values,
    out: gradient,
    accumulate,
  });
}

export function dropoutInPlace(values: Variable, rate: number): void {
  const { tape } = values;
  if (rate === 0 || !tape.random) return;
  const mask = { rate, seed: tape.random.uint32() };
  tape.step.run("dropout", { ...mask, values: values.value, out: values.value });
  tape.onBackward(() => tape.step.run("dropout", { ...mask, values: values.gradient, out: values.gradient }));
}

/** Raises the given distinct rows of the state to the values. */
export function maxPoolInPlace(state: Variable, rows: Int32Array, values: Variable): void {
  const { tape } = state;
  const won = tape.step.scratch(values.rows, values.axis.padded / BLOCK);
  tape.step.run("maxPoolForward", { state: state.value, rows, values: values.value, won });
  tape.onBackward(() =>
    tape.step.run("maxPoolBackward", { stateGradient: state.gradient, rows, valueGradient: values.gradient, won }),
  );
}
