// Pairs of sentences to compare, in the forms that similarity sets come in.

import { z } from "zod";
import { endingOf } from "../../io/files.js";
import { InputError, invalidData, locating, parseJson, validate } from "../../io/input.js";
import { linesOf } from "../../io/lines.js";
import { findColumn, findHeader, forEachCsvRecord, isScore, outsideQuotes, tableLines } from "../../io/table.js";

export type SentencePair = readonly [string, string];

const COLUMNS = [
  ["sentence1", "sentence_a", "text1", "text_a", "hypothesis"],
  ["sentence2", "sentence_b", "text2", "text_b", "reference"],
];
const JSON_FORM = 'Give one object a line, with "sentence1" and "sentence2".';
const recordSchema = z.object({ sentence1: z.string(), sentence2: z.string() });

/** A pair for each row below the header, if there is one. An empty row between them keeps its place. */
export async function readSentencePairs(path: string): Promise<SentencePair[]> {
  const isCsv = endingOf(path) === ".csv";
  const all = await (isCsv ? tableLines(path) : linesOf(path));
  const lines = all.slice(0, all.findLastIndex((line) => (isCsv ? /[^\s,;]/ : /\S/).test(line)) + 1);
  const pairs = [".jsonl", ".json", ".ndjson"].includes(endingOf(path))
    ? mapLines(path, lines, 0, fromJson)
    : fromTable(path, lines, isCsv);
  if (pairs.length === 0) throw invalidData(`${path}: no pairs. Give one on each line.`);
  return pairs;
}

function fromJson(text: string): SentencePair {
  if (!text.trim()) return ["", ""];
  const { sentence1, sentence2 } = validate(recordSchema, parseJson(text, JSON_FORM), JSON_FORM);
  return [sentence1, sentence2];
}

function fromTable(path: string, lines: readonly string[], isCsv: boolean): SentencePair[] {
  const header = findHeader(lines, COLUMNS, isCsv ? ["\t", ",", ";"] : ["\t"]);
  const [one, other] = header ? COLUMNS.map((names) => findColumn(header.names, names)) : [0, 1];
  const toPair = (cells: string[]): SentencePair => {
    if (cells.every((cell) => !cell.trim())) return ["", ""];
    if (cells.length <= Math.max(one, other)) {
      throw new InputError(`a sentence is missing. Give two on each line, separated by a ${isCsv ? "comma" : "tab"}.`);
    }
    // Without a header, a rating may follow the pair, but more text leaves open which two columns are meant.
    if (cells.slice(header?.names.length ?? 2).some((cell) => /\p{L}/u.test(cell) && !isScore(cell))) {
      const remedy = 'Name two "sentence1" and "sentence2" in a header row, and in CSV quote text that has commas.';
      throw new InputError(`text in too many columns. ${remedy}`);
    }
    return [cells[one], cells[other]];
  };
  const first = header ? header.line + 1 : Number(/^sep=.$/i.test(lines[0] ?? "")); // Excel's hint
  if (!isCsv) return mapLines(path, lines, first, (text) => toPair(text.split("\t")));
  const pairs: SentencePair[] = [];
  forEachCsvRecord(path, lines, header?.separator ?? csvSeparator(lines), first, (cells) => pairs.push(toPair(cells)));
  return pairs;
}

/** A comma, unless every row has another separator outside its quotes. */
function csvSeparator(lines: readonly string[]): string {
  const rows = outsideQuotes(lines)
    .split("\n")
    .filter((line) => line.trim());
  return ["\t", ";"].find((separator) => rows.every((row) => row.includes(separator))) ?? ",";
}

function mapLines(path: string, lines: readonly string[], first: number, read: (text: string) => SentencePair) {
  return lines.slice(first).map((text, at) => locating(`${path}:${first + at + 1}`, () => read(text)));
}
