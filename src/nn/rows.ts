// Ops that pick, repeat and pool rows.

import { distinct, inOrder, owners, transpose } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { SINGLE } from "../runtime/padding.js";
import { checkColumns, checkRows, indicesOf, kindOf, tapeOf } from "./checks.js";
import { aligned, compact, conformed } from "./columns.js";
import { addSelectionGradient, buffer, maxPoolInPlace, runSelection, type Selection } from "./in-place.js";
import { checkSequences, type Groups, groupsIn, Sequences } from "./sequences.js";
import type { Variable } from "./variable.js";

/** These rows, in this order. They may repeat. */
export function gather(input: Variable, rows: ArrayLike<number>): Variable {
  tapeOf("gather", input);
  return select(input, { members: indicesOf("gather", "rows", rows, input.rows) });
}

/** From a row for each sequence, a copy for each of that sequence's rows. */
export function repeat(input: Variable, sequences: Sequences): Variable {
  tapeOf("repeat", input);
  checkSequences("repeat", sequences);
  checkRows("repeat", "the input, with one for each sequence,", input, sequences.count);
  return select(input, { members: sequences.owners });
}

/** The parts one below the other. They have the same columns. */
export function concatRows(parts: readonly Variable[]): Variable {
  if (!Array.isArray(parts)) throw misuse("concatRows", "a list of variables", kindOf(parts));
  const tape = tapeOf("concatRows", ...parts);
  for (const part of parts) checkColumns("concatRows", "every part", part, parts[0].columns);
  const { axis } = parts[0];
  const inputs = parts.map((part) => conformed(part, axis));
  const { offsets, rows } = new Sequences(inputs.map((input) => input.rows));
  const places = inputs.map((input, at) => ({ start: offsets[at], count: input.rows }));
  const value = tape.step.scratch(rows, axis.padded);
  for (const [at, { value: left }] of inputs.entries()) {
    tape.step.run("multiplyAdd", { left, scale: 1, out: value.sliceRows(places[at]) });
  }
  return tape.result(value, axis, inputs, (gradient) => {
    for (const [at, input] of inputs.entries()) input.takeGradient(gradient.sliceRows(places[at]));
  });
}

/** A row for each group. An empty group gives zeros, here and in `meanOver` and `maxOver`. */
export function sumOver(input: Variable, groups: Groups | Sequences): Variable {
  tapeOf("sumOver", input);
  return select(input, groupsIn("sumOver", input, groups));
}

export function meanOver(input: Variable, groups: Groups | Sequences): Variable {
  tapeOf("meanOver", input);
  const { offsets, members } = groupsIn("meanOver", input, groups);
  const weights = Float32Array.from(owners(offsets), (group) => 1 / (offsets[group + 1] - offsets[group]));
  return select(input, { offsets, members, weights });
}

/** Each column's maximum. Over the mentions of each entity, this is entity max-pooling. */
export function maxOver(input: Variable, groups: Groups | Sequences): Variable {
  const tape = tapeOf("maxOver", input);
  const { offsets, members } = groupsIn("maxOver", input, groups);
  const source = aligned(input);
  const out = tape.step.scratch(offsets.length - 1, source.axis.padded);
  const winners = tape.step.scratch(source.tracked ? out.rows : 0, out.columns);
  tape.step.run("groupMaxForward", {
    source: source.value,
    offsets,
    members,
    out,
    winners: source.tracked ? winners : undefined,
  });
  return tape.result(out, source.axis, [source], (outGradient) => {
    const byRow = transpose(members, offsets);
    tape.step.run("groupMaxBackward", {
      winners,
      usedRows: byRow.values,
      rowOffsets: byRow.offsets,
      rowLinks: byRow.positions,
      rowGroups: byRow.groups,
      outGradient,
      gradient: source.gradient,
    });
  });
}

/** The states, with each of the given distinct rows raised to a row of `values`: max-pooling a sentence at a time. */
export function maxPool(states: Variable, rows: ArrayLike<number>, values: Variable): Variable {
  const tape = tapeOf("maxPool", states, values);
  const raised = indicesOf("maxPool", "rows", rows, states.rows);
  if (distinct(raised).values.length < raised.length) throw misuse("maxPool", "distinct rows", "one twice");
  checkRows("maxPool", "the values", values, raised.length);
  checkColumns("maxPool", "the values", values, states.columns);
  const before = aligned(states);
  const after = buffer(tape, before.rows, before.axis);
  tape.step.run("multiplyAdd", { left: before.value, scale: 1, out: after.value });
  tape.onBackward(() => before.takeGradient(after.gradient));
  maxPoolInPlace(after, raised, conformed(values, before.axis));
  return after;
}

/**
 * One column with the dot product of each row of `left` and its partner in `right`: the same row, the only row, or
 * with `sequences` the row of its sequence.
 */
export function dot(left: Variable, right: Variable, sequences?: Sequences): Variable {
  const tape = tapeOf("dot", left, right);
  const shared = sequences ?? (right.rows === 1 ? new Sequences([left.rows]) : undefined);
  if (shared) checkSequences("dot", shared, "the first operand", left);
  checkRows("dot", "the second operand", right, shared?.count ?? left.rows);
  checkColumns("dot", "the second operand", right, left.columns);
  const a = aligned(left);
  const b = conformed(right, a.axis);
  const rows = inOrder(a.rows);
  const partners = shared?.owners ?? rows;
  const out = tape.step.scratch(a.rows, 1);
  tape.step.run("rowDot", { left: a.value, right: b.value, partners, out });
  return tape.result(out, SINGLE, [a, b], (weights) => {
    const addTo = (own: Variable, other: Variable, members: Int32Array, offsets?: Int32Array): void => {
      if (!own.tracked) return;
      const { gradient, accumulate } = own.claimGradient();
      tape.step.run("gather", { source: other.value, offsets, members, weights, out: gradient, accumulate });
    };
    addTo(a, b, partners);
    addTo(b, a, rows, shared?.offsets);
  });
}

/** @internal Weighted sums of rows, by lists that are known to be right. */
export function select(input: Variable, selection: Omit<Selection, "targets">): Variable {
  const source = input.columns === 1 ? compact(input) : aligned(input);
  const { offsets, members } = selection;
  const out = source.tape.step.scratch(offsets ? offsets.length - 1 : members.length, source.axis.padded);
  runSelection(source, selection, out);
  return source.tape.result(out, source.axis, [source], (gradient) =>
    addSelectionGradient(source, selection, gradient),
  );
}
