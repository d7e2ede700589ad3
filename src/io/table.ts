// Tables as WMT and spreadsheets save them: any common separator, columns in any order, a title above the header.
// They are streamed, since one of long texts may be too large to hold: CNN's articles fill more than a gigabyte.

import { CsvError, parse } from "csv-parse/sync";
import { z } from "zod";
import { giveTurn, isOverdue } from "../turns.js";
import type { Chunks } from "./bytes.js";
import { endingOf } from "./files.js";
import { invalidData, locating } from "./input.js";
import { readLines } from "./lines.js";
import { QUOTINGS, type TableOptions } from "./quoting.js";
import {
  lenient,
  QUOTED_REMEDY,
  QuotedSplitter,
  type Splitter,
  type Start,
  splitPlain,
  type TableRecord,
  TsvSplitter,
} from "./records.js";
import { checkPlainText } from "./structured.js";

export const TABLE_OPTIONS = { quoting: z.enum(QUOTINGS).optional() };

const SEPARATORS = ["\t", ",", ";", "|"];
/** For tables of names and numbers, which may also be set out with spaces. */
export const SEPARATORS_AND_SPACE = [...SEPARATORS, " "];
const TITLE_LINES = 20;

/** For each field, the names that its column may have, the preferred one first. */
type Columns<Field extends string> = Readonly<Record<Field, readonly string[]>>;

export interface Layout<Needed extends string, Optional extends string> {
  readonly needed: Columns<Needed>;
  readonly optional?: Columns<Optional>;
  /** By default a tab, a comma, a semicolon or a bar. */
  readonly separators?: readonly string[];
  /** For a header that is missing. */
  readonly remedy?: string;
  /** Lets the header be missing, in which case the first columns are these fields. */
  readonly unheaded?: {
    readonly fields: readonly NoInfer<Needed | Optional>[];
    /** What is wrong with a row of so many cells, and its remedy. */
    misfit(cells: number): string;
    /** Refuses a first row that could be a title or part of a header, with this remedy. */
    readonly headerRemedy?: string;
  };
  /** Which lines may stand above the header. By default, any. */
  readonly isTitle?: (line: string) => boolean;
  /** Which cells may follow the last column. By default, empty ones. */
  readonly isSpare?: (cell: string) => boolean;
  /** Keeps empty rows, with "" in every field. */
  readonly keepEmpty?: boolean;
}

export type Row<Needed extends string, Optional extends string> = Record<Needed, string> &
  Partial<Record<Optional, string>>;

export interface TableSource extends TableOptions {
  /** Stands in for the file on disk. */
  readonly input?: Chunks;
}

interface Header {
  readonly separator: string;
  /** The index of the first line below it. */
  readonly first: number;
  /** As it is written. A table without a header has none. */
  readonly text?: string;
  readonly names: readonly string[];
  readonly places: readonly (readonly [field: string, place: number])[];
}

/** The rows that are not empty, with their cells trimmed, each with its first line. */
export async function* readRows<Needed extends string, Optional extends string = never>(
  path: string,
  layout: Layout<Needed, Optional>,
  { quoting = "auto", input }: TableSource = {},
): AsyncGenerator<{ row: Row<Needed, Optional>; line: number }> {
  const batches = tableLines(path, input);
  try {
    const head: string[] = (await batches.next()).value ?? [];
    const header = findHeader(head, layout) ?? withoutHeader(path, head, layout);
    const { separator, first, places } = header;
    let line = first + 1;
    let splitter: Splitter | undefined;
    let headerRemedy = header.text === undefined ? layout.unheaded?.headerRemedy : undefined;
    // Up to the first quotation mark there is nothing to parse, and splitting is several times faster.
    const split = (given: readonly string[]): Promise<TableRecord[]> | TableRecord[] => {
      const lines = separator === " " ? given.map(singleSpaced) : given;
      if (!splitter && quoting !== "plain" && lines.some((text) => text.includes('"'))) {
        splitter = splitterFor({ path, line, isFirstRow: line === first + 1 }, header, quoting);
      }
      line += lines.length;
      return splitter?.push(lines) ?? splitPlain(lines, separator, line - lines.length);
    };
    const records = async function* (): AsyncGenerator<TableRecord[]> {
      yield split(head.slice(first));
      for await (const lines of batches) yield split(lines);
      if (splitter) yield splitter.end();
    };
    for await (const batch of records()) {
      for (const record of batch) {
        const cells = record.cells.map((cell) => cell.trim());
        const isEmpty = !cells.some(Boolean);
        if (isEmpty && !layout.keepEmpty) continue;
        if (headerRemedy && !isEmpty) {
          const doubt = doubtAbout(cells, layout);
          if (doubt) throw invalidData(`${path}:${record.line}: ${doubt} ${headerRemedy}`);
          headerRemedy = undefined;
        }
        const problem = isEmpty ? undefined : misfit(cells, header, layout);
        if (problem) {
          const mayBeQuoted = splitter instanceof TsvSplitter && splitter.isPlain;
          const hint = mayBeQuoted ? ` Quotation marks were read as text. ${QUOTED_REMEDY}` : "";
          throw invalidData(`${path}:${record.line}: ${problem}${hint}`);
        }
        const row: Record<string, string> = {};
        for (const [field, place] of places) row[field] = cells[place] ?? "";
        yield { row: row as Row<Needed, Optional>, line: record.line };
        if (isOverdue()) await giveTurn();
      }
    }
  } finally {
    await batches.return(undefined);
  }
}

/** Adds the file and line to any InputError of `visit`. */
export async function forEachRow<Needed extends string, Optional extends string = never>(
  path: string,
  layout: Layout<Needed, Optional>,
  visit: (row: Row<Needed, Optional>, line: number) => void,
  source?: TableSource,
): Promise<void> {
  for await (const { row, line } of readRows(path, layout, source)) locating(`${path}:${line}`, () => visit(row, line));
}

/** Whether one of a file's first lines is a header with the needed columns. */
export function hasHeader(lines: readonly string[], layout: Layout<string, string>): boolean {
  return findHeader(splitAtRowEnds(lines.slice(0, TITLE_LINES), rowsEndInReturns(lines)), layout) !== undefined;
}

/** For sentences without a header, in which a comma is text unless the file's name says otherwise. */
export function separatorsByName(path: string): readonly string[] {
  return endingOf(path) === ".csv" ? ["\t", ",", ";"] : ["\t"];
}

/** The first batch is long enough to hold the header. */
async function* tableLines(path: string, input?: Chunks): AsyncGenerator<string[], undefined> {
  let head: string[] = [];
  let inReturns: boolean | undefined;
  for await (const lines of readLines(path, input)) {
    head = inReturns === undefined ? head.concat(lines) : lines;
    if (inReturns === undefined && head.length < TITLE_LINES) continue;
    inReturns ??= rowsEndInReturns(head);
    yield splitAtRowEnds(head, inReturns);
  }
  if (inReturns === undefined) yield splitAtRowEnds(head, rowsEndInReturns(head));
}

function splitAtRowEnds(lines: readonly string[], inReturns: boolean): string[] {
  const bare = lines.map((text) => (text.endsWith("\r") ? text.slice(0, -1) : text));
  return inReturns ? bare.flatMap((text) => text.split("\r")) : bare;
}

/** Excel for Mac ends rows with carriage returns, and lines within a cell with line feeds. The first row tells. */
function rowsEndInReturns(lines: readonly string[]): boolean {
  return /^[^\r\n]*\r+[^\r\n]/.test(outsideQuotes(lines.slice(0, TITLE_LINES)));
}

/** A quotation mark opens a value only at the start of a cell. */
function outsideQuotes(lines: readonly string[]): string {
  return lines.join("\n").replace(/(?<=^|[\t,;|\r\n]) *(?:"[^"]*")+/g, "");
}

function singleSpaced(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}

/** The first line that names every needed column, under any of the separators. */
function findHeader(lines: readonly string[], layout: Layout<string, string>): Header | undefined {
  const { needed, optional, separators = SEPARATORS, isTitle } = layout;
  for (const [at, text] of lines.slice(0, TITLE_LINES).entries()) {
    for (const separator of separators) {
      const names = headings(text, separator).map(plainName);
      if (!Object.values(needed).every((aliases) => findColumn(names, aliases) >= 0)) continue;
      const places = Object.entries({ ...needed, ...optional })
        .map(([field, aliases]) => [field, findColumn(names, aliases)] as const)
        .filter(([, place]) => place >= 0);
      return { separator, first: at + 1, text, names, places };
    }
    if (isTitle && !isTitle(text)) break;
  }
  return undefined;
}

function withoutHeader(path: string, lines: readonly string[], layout: Layout<string, string>): Header {
  const { needed, unheaded, separators = SEPARATORS, remedy = "Add one, or rename the columns." } = layout;
  if (!unheaded) {
    const wanted = Object.values(needed).map((names) => names.join(" or "));
    throw invalidData(`${path}: no header row names these columns: ${wanted.join("; ")}. ${remedy}`);
  }
  checkPlainText(path, lines);
  const rows = outsideQuotes(lines)
    .split("\n")
    .filter((text) => text.trim());
  // Commas and spaces come last, since they also stand within cells.
  const likely = ["\t", ";", "|", ",", " "].filter((separator) => separators.includes(separator));
  const separator = likely.find((one) => rows.every((row) => row.includes(one))) ?? likely.at(-1);
  return {
    separator: separator as string,
    first: Number(/^sep=.$/i.test(lines[0] ?? "")), // Excel's hint
    names: unheaded.fields,
    places: unheaded.fields.map((field, place) => [field, place]),
  };
}

/** Why the first row of a table without a header may not be data. */
function doubtAbout(cells: readonly string[], { needed }: Layout<string, string>): string | undefined {
  const heading = cells[findColumn(cells.map(plainName), Object.values(needed).flat())];
  if (heading) return `"${heading}" could be data, or part of a header that lacks a column.`;
  const isTitle = cells.length > 1 && !cells.slice(1).some(Boolean);
  return isTitle ? "only the first cell is filled, so this could be a title or a row of data." : undefined;
}

function headings(text: string, separator: string): string[] {
  const line = separator === " " ? singleSpaced(text) : text;
  try {
    return line.includes('"') ? parse(line.trimEnd(), lenient(separator))[0] : line.split(separator);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return line.split(separator);
  }
}

function findColumn(names: readonly string[], aliases: readonly string[]): number {
  return aliases.map((alias) => names.indexOf(plainName(alias))).find((place) => place >= 0) ?? -1;
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s"._-]/g, "");
}

function splitterFor(start: Start, { separator, names, text }: Header, quoting: "auto" | "quoted"): Splitter {
  // A single column has no separator to go by.
  const isTsv = separator === "\t" && (names.length > 1 || endingOf(start.path) !== ".csv");
  if (!isTsv || quoting === "quoted") return new QuotedSplitter(start, lenient(separator));
  const width = names.findLastIndex(Boolean) + 1;
  const isBlank = (cells: readonly string[]): boolean => cells.every((cell) => !cell.trim());
  const isWhole = ({ cells }: TableRecord): boolean =>
    isBlank(cells) || (cells.length >= width && (text === undefined || isBlank(cells.slice(names.length))));
  return new TsvSplitter(start, isWhole, /(^|\t)"/.test(text ?? ""));
}

function misfit(cells: readonly string[], header: Header, layout: Layout<string, string>): string | undefined {
  const { separator, names, places, text } = header;
  const { unheaded, isSpare = (cell: string): boolean => !cell } = layout;
  // Between spaces, an empty cell is invisible and shifts the rest.
  const isShort = separator === " " ? cells.length < names.length : places.some(([, place]) => place >= cells.length);
  if (!isShort && cells.slice(names.length).every(isSpare)) return undefined;
  if (unheaded && text === undefined) return unheaded.misfit(cells.length);
  const remedy = isShort ? "Fill every column" : "Name every column in the header";
  return `the header has ${names.length} columns, and this row ${cells.length}. ${remedy}, and quote a value that holds the separator.`;
}
