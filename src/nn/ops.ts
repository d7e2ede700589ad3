// The ops that have no weights of their own, each with its gradient.

import { countUp, owners, pick, pickFloats, type Ragged, transpose } from "../runtime/groups.js";
import { roundUp, Tensor } from "../runtime/tensor.js";
import type { Tape, Variable } from "./tape.js";

/** Weighted sums of rows. Without offsets each member is a group; without targets group g goes to row g. */
export interface Selection {
  readonly members: Int32Array;
  readonly offsets?: Int32Array;
  readonly weights?: Float32Array;
  readonly targets?: Int32Array;
}

export function gather(tape: Tape, source: Variable, members: Int32Array): Variable {
  const out = tape.variable(members.length, source.columns);
  gatherInto(tape, source, { members }, out);
  return out;
}

export function gatherInto(
  tape: Tape,
  source: Variable,
  selection: Selection,
  out: Variable,
  accumulate = false,
): void {
  const { step } = tape;
  const { members, offsets, weights, targets } = selection;
  step.run("gather", {
    source: source.value,
    offsets,
    members,
    weights: weights && step.constant(weights),
    targets,
    out: out.value,
    accumulate,
  });
  tape.onBackward(() => {
    const back = transpose(members, offsets);
    step.run("gather", {
      source: out.gradient,
      offsets: back.offsets,
      members: targets ? pick(targets, back.groups) : back.groups,
      weights: weights && step.constant(pickFloats(weights, back.positions)),
      targets: back.values,
      out: source.gradient,
      accumulate: true,
    });
  });
}

/** A copy of the parts, side by side. */
export function join(tape: Tape, parts: readonly Variable[]): Variable {
  const width = parts.reduce((sum, { columns }) => sum + columns, 0);
  const out = tape.variable(parts[0].rows, width);
  const members = countUp(out.rows);
  let start = 0;
  for (const part of parts) {
    const place = out.sliceColumns({ start, count: part.columns });
    tape.step.run("gather", { source: part.value, members, out: place.value });
    tape.onBackward(() => addTo(tape, part.gradient, place.gradient));
    start += part.columns;
  }
  return out;
}

/** Not differentiated: this is for backward passes. */
export function addTo({ step }: Tape, out: Tensor, source: Tensor): void {
  step.run("gather", { source, members: countUp(source.rows), out, accumulate: true });
}

/** In place. */
export function dropout(tape: Tape, values: Variable, rate: number, seed: number): void {
  tape.step.run("dropout", { values: values.value, rate, seed });
  tape.onBackward(() => tape.step.run("dropout", { values: values.gradient, rate, seed }));
}

/** Raises the given rows of the state to the values, in place. */
export function maxPool(tape: Tape, state: Variable, rows: Int32Array, values: Variable): void {
  const { step } = tape;
  const won = step.scratch(values.rows, values.columns / 16);
  step.run("maxPoolForward", { state: state.value, rows, values: values.value, won });
  tape.onBackward(() =>
    step.run("maxPoolBackward", { stateGradient: state.gradient, rows, valueGradient: values.gradient, won }),
  );
}

export interface AttentionInputs {
  readonly queries: Variable;
  readonly keys: Variable;
  readonly values: Variable;
  /** Makes the scores additive. Without it they are dot products. */
  readonly vector?: Variable;
  /** The keys that each query may see. */
  readonly links: Ragged;
}

/** Each query's weighted sum of values, and the weight of each link. */
export function attend(tape: Tape, inputs: AttentionInputs): { out: Variable; weights: Tensor } {
  const { step } = tape;
  const { queries, keys, values, vector, links } = inputs;
  const out = tape.variable(queries.rows, values.columns);
  const weights = step.scratch(links.members.length, 1);
  const shared = { queries: queries.value, keys: keys.value, values: values.value, vector: vector?.value, weights };
  step.run("attentionForward", { ...shared, ...links, out: out.value });
  tape.onBackward(() => {
    const byKey = transpose(links.members, links.offsets);
    const shares = vector && step.scratch(queries.rows, vector.columns);
    step.run("attentionBackward", {
      ...shared,
      ...links,
      usedKeys: byKey.values,
      keyOffsets: byKey.offsets,
      keyLinks: byKey.positions,
      keyGroups: byKey.groups,
      outGradient: out.gradient,
      scoreGradient: step.scratch(weights.rows, 1),
      queryGradient: queries.gradient,
      keyGradient: keys.gradient,
      valueGradient: values.gradient,
      vectorGradient: shares,
    });
    if (shares) step.run("sumRows", { values: shares, out: vector.gradient });
  });
  return { out, weights };
}

/** The dot product of each row of `left` with its group's row of `right`, which is row `partners[g]`. */
export function groupDot(
  tape: Tape,
  left: Variable,
  offsets: Int32Array,
  right: Variable,
  partners: Int32Array,
): Variable {
  const { step } = tape;
  const out = tape.variable(left.rows, 1);
  const members = pick(partners, owners(offsets));
  step.run("rowDot", { left: left.value, right: right.value, partners: members, out: out.value });
  tape.onBackward(() => {
    const scaled = { weights: out.gradient, accumulate: true };
    step.run("gather", { ...scaled, source: right.value, members, out: left.gradient });
    const rows = members.map((_, row) => row);
    step.run("gather", {
      ...scaled,
      source: left.value,
      offsets,
      members: rows,
      targets: partners,
      out: right.gradient,
    });
  });
  return out;
}

/** `total += part`, for two lists of scalars that the tape made. */
export function addScalars(tape: Tape, total: Variable, part: Variable): void {
  // Gathers take rows of 16. A step aligns its tensors to more than that, so the last row's spare floats are unused.
  const asRows = ({ buffer, offset, size }: Tensor): Tensor => new Tensor(buffer, offset, roundUp(size, 16) / 16, 16);
  addTo(tape, asRows(total.value), asRows(part.value));
  tape.onBackward(() => addTo(tape, asRows(part.gradient), asRows(total.gradient)));
}

/** The log-softmax of each group of scores. Given answers, it starts the gradient of their mean cross-entropy. */
export function logSoftmax({ step }: Tape, scores: Variable, offsets: Int32Array, answers?: Int32Array): Tensor {
  const out = step.scratch(scores.rows, 1);
  const loss = answers && { answers, gradient: scores.gradient, scale: 1 / answers.length };
  step.run("crossEntropy", { scores: scores.value, offsets, out, ...loss });
  return out;
}
