// What every public op asks of its arguments. A complaint names the op, what it expected and what it got.

import { z } from "zod";
import { DynctxError } from "../errors.js";
import { checkOptions, type OptionShape } from "../options.js";
import type { Ragged } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { integers } from "../runtime/pool.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";

/** Kernels count in 32 bits. */
export const MOST_ITEMS = 2 ** 31 - 1;

export const SHARE = z.number().min(0).lt(1);

export function kindOf(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `${value}n`;
  if (Object(value) !== value) return String(value);
  const kind = Object(value).constructor?.name || "Object";
  return `${/^[AEIO]/.test(kind) ? "an" : "a"} ${kind}`;
}

/** `checkOptions`, with the op and the wrong value in its complaint. */
export function optionsOf<Shape extends OptionShape>(op: string, shape: Shape, given: unknown) {
  try {
    return checkOptions(shape, given);
  } catch (error) {
    const { message } = error as DynctxError;
    const name = Object.keys(shape).find((known) => message.startsWith(`${known}:`));
    const problem = name
      ? message.replace(/(, received \w+)?\.$/, () => `, got ${kindOf(Object(given)[name])}`)
      : message;
    throw new DynctxError("INVALID_OPTION", `${op}: ${problem}`);
  }
}

export function shapeOf({ rows, columns }: Variable): string {
  return `${rows} × ${columns}`;
}

/** The one open tape that all of an op's inputs are on. */
export function tapeOf(op: string, ...inputs: readonly Variable[]): Tape {
  if (inputs.length === 0) throw misuse(op, "at least one variable", "none");
  for (const input of inputs) {
    if (!(input instanceof Variable)) throw misuse(op, "a Variable", kindOf(input));
    if (input.tape !== inputs[0].tape || input.tape.step.finished) throw misuse(op, ...whyApart(inputs[0], input));
  }
  return inputs[0].tape;
}

function whyApart({ tape: first }: Variable, { tape }: Variable): [expected: string, got: string] {
  if (tape.step.device !== first.step.device) return ["variables of one device", "one of another device"];
  if (tape.step.finished) return ["a variable of the step being recorded", "one of a finished step"];
  return ["variables of one step", "one of another step"];
}

export function checkOpen(op: string, tape: Tape): void {
  if (!tape?.step) throw misuse(op, "a Tape", kindOf(tape));
  if (tape.step.finished) throw misuse(op, "the tape of the step being recorded", "that of a finished step");
}

export function checkSize(op: string, name: string, size: number, least = 1): number {
  if (Number.isInteger(size) && size >= least && size <= MOST_ITEMS) return size;
  const range = Number.isInteger(size) && size > MOST_ITEMS ? `up to ${MOST_ITEMS}` : `from ${least} up`;
  throw misuse(op, `${name} to be a whole number ${range}`, kindOf(size));
}

export function checkFinite(op: string, name: string, value: number): number {
  if (Number.isFinite(value)) return value;
  throw misuse(op, `${name} to be a finite number`, kindOf(value));
}

export function checkShare(op: string, name: string, share: number): number {
  if (typeof share === "number" && share >= 0 && Math.fround(share) < 1) return share;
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
  if (list instanceof Int32Array && allBelow(list, limit)) {
    copy.set(list);
    return copy;
  }
  for (let at = 0; at < copy.length; at++) {
    const index = list[at];
    if (!Number.isInteger(index) || index < 0 || index >= limit) {
      throw misuse(op, limit > 0 ? `${name} from 0 to ${limit - 1}` : `no ${name}, as there are none`, kindOf(index));
    }
    copy[at] = index;
  }
  return copy;
}

/** A loop that sees only one kind of list is several times as fast. */
function allBelow(list: Int32Array, limit: number): boolean {
  for (let at = 0; at < list.length; at++) if (list[at] >>> 0 >= limit) return false;
  return true;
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
