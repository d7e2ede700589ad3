// What every public op asks of its arguments. A complaint names the op, what it expected and what it got.

import type { Ragged } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { integers } from "../runtime/pool.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";

export function kindOf(value: unknown): string {
  return typeof value === "object" && value !== null ? `a ${value.constructor?.name ?? "bare object"}` : String(value);
}

export function shapeOf({ rows, columns }: Variable): string {
  return `${rows} × ${columns}`;
}

/** The one open tape that all of an op's inputs are on. */
export function tapeOf(op: string, ...inputs: readonly Variable[]): Tape {
  if (inputs.length === 0) throw misuse(op, "at least one variable", "none");
  for (const input of inputs) {
    if (!(input instanceof Variable)) throw misuse(op, "a Variable", kindOf(input));
    const [own, first] = [input.tape, inputs[0].tape];
    if (own.step.device !== first.step.device) throw misuse(op, "variables of one device", "one of another device");
  }
  for (const { tape } of inputs) {
    if (tape.step.finished) throw misuse(op, "a variable of the step being recorded", "one of a finished step");
    if (tape !== inputs[0].tape) throw misuse(op, "variables of one step", "one of another step");
  }
  return inputs[0].tape;
}

export function checkOpen(op: string, tape: Tape): void {
  if (!tape?.step) throw misuse(op, "a Tape", kindOf(tape));
  if (tape.step.finished) throw misuse(op, "the tape of the step being recorded", "that of a finished step");
}

export function checkSize(op: string, name: string, size: number, least = 1): number {
  if (Number.isInteger(size) && size >= least) return size;
  throw misuse(op, `${name} to be a whole number from ${least} up`, kindOf(size));
}

export function checkFinite(op: string, name: string, value: number): number {
  if (Number.isFinite(value)) return value;
  throw misuse(op, `${name} to be a finite number`, kindOf(value));
}

export function checkShare(op: string, name: string, share: number): number {
  if (typeof share === "number" && share >= 0 && share < 1) return share;
  throw misuse(op, `${name} from 0 to below 1`, kindOf(share));
}

export function checkRows(op: string, name: string, variable: Variable, rows: number): void {
  if (variable.rows !== rows) throw misuse(op, `${name} to have ${rows} rows`, shapeOf(variable));
}

export function checkColumns(op: string, name: string, variable: Variable, columns: number): void {
  if (variable.columns !== columns) throw misuse(op, `${name} to have ${columns} columns`, shapeOf(variable));
}

/** A checked copy, since the caller may fill the list again before the step is sent. */
export function indicesOf(op: string, name: string, list: ArrayLike<number>, limit: number): Int32Array {
  if (typeof list !== "object" || typeof list?.length !== "number") throw misuse(op, `a list of ${name}`, kindOf(list));
  const copy = integers(list.length);
  copy.set(list);
  for (let at = 0; at < copy.length; at++) {
    if (copy[at] >>> 0 < limit && copy[at] === list[at]) continue;
    throw misuse(op, `${name} from 0 to ${limit - 1}`, kindOf(list[at]));
  }
  return copy;
}

/** A checked copy of groups of the rows below `limit`. */
export function groupsOf(op: string, groups: Ragged, limit: number): Ragged {
  if (!groups?.offsets) throw misuse(op, "Sequences or Groups", kindOf(groups));
  const members = indicesOf(op, "rows", groups.members, limit);
  const offsets = indicesOf(op, "offsets", groups.offsets, members.length + 1);
  let rising = offsets[0] === 0 && offsets[offsets.length - 1] === members.length;
  for (let at = 1; at < offsets.length; at++) rising &&= offsets[at] >= offsets[at - 1];
  if (!rising) throw misuse(op, `offsets that rise from 0 to ${members.length}`, `[${offsets.subarray(0, 8)}]`);
  return { offsets, members };
}
