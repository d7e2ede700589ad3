// What a table's cells hold: numbers as people write them, and text that must stay text.

import { InputError } from "./input.js";

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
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

/** Quoted if it needs to be. */
export function tsvCell(text: string): string {
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
