// Tables as WMT and spreadsheets save them: any common separator, columns in any order, a title above the header.

import { CsvError, type Options, parse } from "csv-parse/sync";
import { InputError, invalidData, located } from "./input.js";
import { linesOf } from "./lines.js";

export const SEPARATORS = ["\t", ",", ";", "|", " "];
export const TITLE_LINES = 20;
export const BAD_QUOTE = 'a quotation mark is out of place. Close each quoted value, and write " in it as "".';
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const MISSING = /^(|-|n\/?a|nan|none|null)$/i;

/** For each field, the names that its column may have, the preferred one first. */
type Columns<Field extends string> = Readonly<Record<Field, readonly string[]>>;

export interface Fields<Needed extends string, Optional extends string> {
  readonly needed: Columns<Needed>;
  readonly optional: Columns<Optional>;
}

export type Row<Needed extends string, Optional extends string> = Record<Needed, string> &
  Partial<Record<Optional, string>>;

/** Visits the rows that are not empty, and adds the file and line to any InputError. */
export async function forEachRow<Needed extends string, Optional extends string>(
  path: string,
  columns: Fields<Needed, Optional>,
  visit: (row: Row<Needed, Optional>) => void,
): Promise<void> {
  const lines = await tableLines(path);
  const { separator, first, rowOf } = readHeader(path, lines, columns);
  forEachCsvRecord(path, lines, separator, first, (cells) => {
    if (cells.some(Boolean)) visit(rowOf(cells));
  });
}

export async function tableLines(path: string): Promise<string[]> {
  const lines = await linesOf(path);
  return rowsEndInReturns(lines) ? lines.flatMap((line) => line.split("\r")) : lines;
}

/** Excel for Mac ends rows with carriage returns, and lines within a cell with line feeds. The first row tells. */
export function rowsEndInReturns(lines: readonly string[]): boolean {
  return /^[^\r\n]*\r+[^\r\n]/.test(outsideQuotes(lines.slice(0, TITLE_LINES)));
}

/** A quotation mark opens a value only at the start of a cell. */
export function outsideQuotes(lines: readonly string[]): string {
  return lines.join("\n").replace(/(?<=^|[\t,;|\r\n]) *(?:"[^"]*")+/g, "");
}

/** Finds the header among a table's first lines. The records start at `lines[first]`. */
export function readHeader<Needed extends string, Optional extends string>(
  path: string,
  lines: readonly string[],
  columns: Fields<Needed, Optional>,
  { separators = SEPARATORS, remedy = "Add one, or rename the columns." } = {},
): { separator: string; first: number; rowOf: (cells: readonly string[]) => Row<Needed, Optional> } {
  const header = findHeader(lines, Object.values<readonly string[]>(columns.needed), separators);
  if (!header) {
    const wanted = Object.values<readonly string[]>(columns.needed).map((names) => names.join(" or "));
    throw invalidData(`${path}: no header row names these columns: ${wanted.join("; ")}. ${remedy}`);
  }
  const places = Object.entries<readonly string[]>({ ...columns.needed, ...columns.optional })
    .map(([field, names]) => [field, findColumn(header.names, names)] as const)
    .filter(([, place]) => place >= 0);
  const fewest = Math.max(...places.map(([, place]) => place)) + 1;
  const rowOf = (cells: readonly string[]): Row<Needed, Optional> => {
    // Between spaces, an empty cell is invisible and shifts the rest.
    const short = cells.length < (header.separator === " " ? header.names.length : fewest);
    if (short || cells.slice(header.names.length).some(Boolean)) {
      const remedy = "Fill every column, and quote a value that holds the separator.";
      throw new InputError(`the header has ${header.names.length} columns, and this row ${cells.length}. ${remedy}`);
    }
    return Object.fromEntries(places.map(([field, place]) => [field, cells[place]])) as Row<Needed, Optional>;
  };
  return { separator: header.separator, first: header.line + 1, rowOf };
}

/** Visits each record's cells from `lines[first]` on, and adds the file and line to any InputError. */
export function forEachCsvRecord(
  path: string,
  lines: readonly string[],
  separator: string,
  first: number,
  visit: (cells: string[]) => void,
): void {
  const records = lines.slice(first);
  let line = first + 1;
  try {
    for (const cells of split(records, separator)) {
      visit(cells);
      line += 1 + cells.reduce((breaks, cell) => breaks + (cell.includes("\n") ? cell.split("\n").length - 1 : 0), 0);
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw located("INVALID_DATA", `${path}:${line}`, error);
    throw invalidData(`${path}:${first + Number(error.lines)}: ${BAD_QUOTE}`);
  }
}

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

function split(lines: readonly string[], separator: string): string[][] {
  const tidy = separator === " " ? lines.map((line) => line.trim().replace(/\s+/g, " ")) : lines;
  // Without quotes there is nothing to parse, and splitting is several times faster.
  if (!tidy.some((line) => line.includes('"')))
    return tidy.map((line) => line.split(separator).map((cell) => cell.trim()));
  return parse(`${tidy.join("\n")}\n`, csvOptions(separator)).map((cells) => cells.map((cell) => cell.trim()));
}

export function csvOptions(delimiter: string): Options {
  return {
    delimiter,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    trim: delimiter.trim() !== "",
  };
}

/** The first line that names every needed column, and the separator under which it does. */
export function findHeader(lines: readonly string[], needed: readonly (readonly string[])[], separators = SEPARATORS) {
  for (const [line, text] of lines.slice(0, TITLE_LINES).entries()) {
    for (const separator of separators) {
      const names = headings(text.trimEnd(), separator).map(plainName);
      if (needed.every((aliases) => findColumn(names, aliases) >= 0)) return { line, separator, names };
    }
  }
  return undefined;
}

function headings(text: string, separator: string): string[] {
  try {
    return split([text], separator)[0];
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return text.split(separator);
  }
}

export function findColumn(header: readonly string[], aliases: readonly string[]): number {
  return aliases.map((alias) => header.indexOf(plainName(alias))).find((place) => place >= 0) ?? -1;
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s"._-]/g, "");
}
