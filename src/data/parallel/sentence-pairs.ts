// Pairs of sentences to compare, in the forms that similarity sets come in.

import { z } from "zod";
import { isScore } from "../../io/cells.js";
import { endingOf } from "../../io/files.js";
import { invalidData, locating, parseJson, validate } from "../../io/input.js";
import { linesOf } from "../../io/lines.js";
import type { TableOptions } from "../../io/quoting.js";
import { type Layout, readRows, separatorsByName } from "../../io/table.js";
import { mapInTurns } from "../../turns.js";

export type SentencePair = readonly [string, string];

const LAYOUT: Layout<"first" | "second", never> = {
  needed: {
    first: ["sentence1", "sentence_a", "text1", "text_a", "hypothesis"],
    second: ["sentence2", "sentence_b", "text2", "text_b", "reference"],
  },
  unheaded: {
    fields: ["first", "second"],
    misfit,
    headerRemedy: 'Put the header row "sentence1", "sentence2" right above the first pair.',
  },
  // A rating may follow the pair, but more text leaves open which two columns are meant.
  isSpare: (cell) => !/\p{L}/u.test(cell) || isScore(cell),
  keepEmpty: true,
};
const JSON_FORM = 'Give one object a line, with "sentence1" and "sentence2".';
const recordSchema = z.object({ sentence1: z.string(), sentence2: z.string() });

/** A pair for each row below the header, if there is one. An empty row between them keeps its place. */
export async function readSentencePairs(path: string, { quoting }: TableOptions = {}): Promise<SentencePair[]> {
  const isJson = [".jsonl", ".json", ".ndjson"].includes(endingOf(path));
  const pairs = await (isJson ? fromJsonLines(path) : fromTable(path, { quoting }));
  if (pairs.length === 0) throw invalidData(`${path}: no pairs. Give one on each line.`);
  return pairs;
}

async function fromJsonLines(path: string): Promise<SentencePair[]> {
  const lines = await linesOf(path);
  lines.length = lines.findLastIndex((line) => line.trim()) + 1;
  return mapInTurns(lines, (text, at) => locating(`${path}:${at + 1}`, () => fromJson(text)));
}

function fromJson(text: string): SentencePair {
  if (!text.trim()) return ["", ""];
  const { sentence1, sentence2 } = validate(recordSchema, parseJson(text, JSON_FORM), JSON_FORM);
  return [sentence1, sentence2];
}

async function fromTable(path: string, options: TableOptions): Promise<SentencePair[]> {
  const pairs: SentencePair[] = [];
  for await (const { row } of readRows(path, { ...LAYOUT, separators: separatorsByName(path) }, options)) {
    pairs.push([row.first, row.second]);
  }
  return pairs.slice(0, pairs.findLastIndex(([first, second]) => first || second) + 1);
}

function misfit(cells: number): string {
  return cells < 2
    ? "a sentence is missing. Give two on each line, separated by a tab, or in a .csv file by a comma."
    : 'text in too many columns. Name them all in a header row, two as "sentence1" and "sentence2", and in CSV quote text that has commas.';
}
