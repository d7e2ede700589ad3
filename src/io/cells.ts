// What a table's cells hold: numbers as people write them, and text that must stay text.

import { printable } from "../errors.js";
import { InputError } from "./input.js";

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const FORMULA = /^'*\s*[-=+@]/;
const MISSING = /^(|-|n\/?a|nan|none|null)$/i;

/** Null for a cell that says there is no value. A decimal comma is read as a point. */
export function parseScore(cell: string): number | null {
  if (MISSING.test(cell)) return null;
  const value = numberIn(cell);
  if (Number.isFinite(value)) return value;
  throw new InputError(
    `the score "${cell.length > 60 ? `${cell.slice(0, 60)}…` : cell}" is not a number. Write it as in 0.75, or leave the cell empty.`,
  );
}

/** Whether `parseScore` takes it. */
export function isScore(cell: string): boolean {
  return MISSING.test(cell) || Number.isFinite(numberIn(cell));
}

function numberIn(cell: string): number {
  const plain = cell.replace(",", ".").replace("−", "-");
  return NUMBER.test(plain) ? Number(plain) : Number.NaN;
}

export function parseLineNumber(cell: string): number {
  if (/^0*[1-9]\d*(\.0+)?$/.test(cell)) return Number(cell);
  throw new InputError(`"${cell}" is not a line number. Number the lines from 1.`);
}

/** For a line of a table on a terminal. */
export function oneLine(text: string): string {
  return printable(text.replace(/[\t-\r\x85\u2028\u2029]+/g, " "));
}

/** Stays text in a spreadsheet, by an apostrophe before what looks like a formula, and is quoted if it needs to be. */
export function tsvCell(text: string): string {
  const inert = printable(FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text);
  return /["\t\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Takes the apostrophe of `tsvCell` off a cell that has been read. */
export function textOfCell(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
