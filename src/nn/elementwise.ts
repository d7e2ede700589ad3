// Ops on each element. The second operand of two may have one row, which then serves for all.

import { countUp } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { Mapping } from "../runtime/native-ops.js";
import type { Tensor } from "../runtime/tensor.js";
import { checkFinite, checkShare, shapeOf, tapeOf } from "./checks.js";
import { aligned, blank, compact, conformed } from "./columns.js";
import { checkSequences, type Sequences } from "./sequences.js";
import type { Variable } from "./variable.js";

export function add(left: Variable, right: Variable): Variable {
  return plus("add", left, right, 1);
}

export function subtract(left: Variable, right: Variable): Variable {
  return plus("subtract", left, right, -1);
}

/** `right` may also have one column, which scales each row of `left`. */
export function multiply(left: Variable, right: Variable): Variable {
  const tape = tapeOf("multiply", left, right);
  if (right.columns === 1 && left.columns > 1 && right.rows === left.rows)
    return scaleRows(aligned(left), compact(right));
  const [a, b] = operands("multiply", left, right);
  const out = tape.step.scratch(a.rows, a.axis.padded);
  tape.step.run("multiplyAdd", { left: a.value, right: b.value, scale: 1, out });
  return tape.result(out, a.axis, [a, b], (gradient) => {
    a.addGradient(gradient, 1, b.value);
    if (b.rows === a.rows) return b.addGradient(gradient, 1, a.value);
    tape.step.run("multiplyAdd", { left: gradient, right: a.value, scale: 1, out: gradient });
    addRowSum(b, gradient);
  });
}

export function scale(input: Variable, factor: number): Variable {
  const tape = tapeOf("scale", input);
  const out = tape.step.scratch(input.rows, input.axis.padded);
  tape.step.run("multiplyAdd", { left: input.value, scale: checkFinite("scale", "the factor", factor), out });
  return tape.result(out, input.axis, [input], (gradient) => input.addGradient(gradient, factor));
}

export const relu = (input: Variable): Variable => mapped("relu", input);
export const tanh = (input: Variable): Variable => mapped("tanh", input);
export const sigmoid = (input: Variable): Variable => mapped("sigmoid", input);
export const exp = (input: Variable): Variable => mapped("exp", input);
export const log = (input: Variable): Variable => mapped("log", input);

/**
 * In training, zeroes this share of the elements and scales the rest up. With `sequences`, all rows of a sequence
 * lose the same columns.
 */
export function dropout(input: Variable, rate: number, sequences?: Sequences): Variable {
  const tape = tapeOf("dropout", input);
  if (sequences !== undefined) checkSequences("dropout", sequences, "the input", input);
  if (checkShare("dropout", "a rate", rate) === 0 || !tape.random) return input;
  const values = aligned(input);
  const mask = { rate, seed: tape.random.uint32(), maskRows: sequences?.owners };
  const out = tape.step.scratch(values.rows, values.axis.padded);
  tape.step.run("dropout", { ...mask, values: values.value, out });
  return tape.result(out, values.axis, [values], (gradient) => {
    tape.step.run("dropout", { ...mask, values: gradient, out: gradient });
    values.takeGradient(gradient);
  });
}

function plus(op: string, left: Variable, right: Variable, sign: number): Variable {
  const tape = tapeOf(op, left, right);
  const [a, b] = operands(op, left, right);
  if (b.rows !== a.rows && sign < 0) return plus(op, a, scale(b, sign), 1);
  const out = tape.step.scratch(a.rows, a.axis.padded);
  const [scaled, addend] = sign < 0 ? [b, a] : [a, b];
  tape.step.run("multiplyAdd", { left: scaled.value, scale: sign, addend: addend.value, out });
  return tape.result(out, a.axis, [a, b], (gradient) => {
    if (b.rows === a.rows) b.addGradient(gradient, sign);
    else addRowSum(b, gradient);
    a.takeGradient(gradient);
  });
}

/** Both on one axis, which is aligned if a gradient will be a sum of rows. */
function operands(op: string, left: Variable, right: Variable): [Variable, Variable] {
  if (right.columns !== left.columns || (right.rows !== left.rows && right.rows !== 1)) {
    throw misuse(op, `the second operand to be ${shapeOf(left)} or 1 × ${left.columns}`, shapeOf(right));
  }
  const first = right.rows === left.rows ? left : aligned(left);
  return [first, conformed(right, first.axis)];
}

function addRowSum(row: Variable, values: Tensor): void {
  if (row.tracked) row.tape.step.run("sumRows", { values, out: row.gradient });
}

function scaleRows(rows: Variable, factors: Variable): Variable {
  const { tape } = rows;
  const scaled = { members: countUp(rows.rows), weights: factors.value };
  const out = tape.step.scratch(rows.rows, rows.axis.padded);
  tape.step.run("gather", { ...scaled, source: rows.value, out });
  return tape.result(out, rows.axis, [rows, factors], (source) => {
    if (rows.tracked) tape.step.run("gather", { ...scaled, source, out: rows.gradient, accumulate: true });
    if (!factors.tracked) return;
    const dots = tape.step.scratch(rows.rows, 1);
    tape.step.run("rowDot", { left: source, right: rows.value, partners: scaled.members, out: dots });
    factors.takeGradient(dots);
  });
}

/** It leaves the padding alone, of which a sigmoid would make a half. */
function mapped(name: keyof typeof Mapping, input: Variable): Variable {
  const tape = tapeOf(name, input);
  const runs = input.axis.runs.map(({ paddedStart, count }) => ({ start: paddedStart, count }));
  const out = blank(tape.step, input.rows, input.axis);
  for (const run of runs) {
    tape.step.run("map", { function: Mapping[name], input: input.value.sliceColumns(run), out: out.sliceColumns(run) });
  }
  return tape.result(out, input.axis, [input], (whole) => {
    for (const run of runs) {
      const [at, gradient] = [(name === "log" ? input.value : out).sliceColumns(run), whole.sliceColumns(run)];
      tape.step.run("mapBackward", { function: Mapping[name], at, outGradient: gradient, gradient });
    }
    input.takeGradient(whole);
  });
}
