import { z } from "zod";
import type { ClozeRecord } from "../data/cloze/record.js";
import { DynctxError, option, throwIfAborted, untilAborted } from "../errors.js";
import { isIterable, locating } from "../io/input.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { callback, SIGNAL_OPTION } from "../option-types.js";
import { checkArgument, checkOptions } from "../options.js";
import { giveTurn, isOverdue } from "../turns.js";
import { type ColumnOptions, documentsIn, type Placed, parseDocument, type TextDocument } from "./documents.js";
import { recordsOf } from "./questions.js";

/** Paths of files, folders and archives, or documents in memory. */
export type TextSource = string | Iterable<string | TextDocument> | AsyncIterable<string | TextDocument>;

export interface PrepareOptions extends ColumnOptions {
  readonly signal?: AbortSignal;
  /** Called after each document. */
  readonly onProgress?: (counts: Prepared) => void;
}

export interface Prepared {
  readonly documents: number;
  /** Documents that gave no question. */
  readonly unused: number;
  /** Files in a folder or archive that were not read, because their ending is not a text format's. */
  readonly skippedFiles: number;
  readonly passages: number;
  readonly questions: number;
}

const column = z.string().nullish();
export const PREPARE_OPTIONS = {
  textColumn: column,
  summaryColumn: column,
  entitiesColumn: column,
  ...TABLE_OPTIONS,
  ...SIGNAL_OPTION,
  onProgress: callback,
};

type Tally = { -readonly [Key in keyof Prepared]: number };

/** Makes questions from raw text, as records that training and answering take. */
export async function* prepareQuestions(source: TextSource, options: PrepareOptions = {}): AsyncGenerator<ClozeRecord> {
  checkOptions(PREPARE_OPTIONS, options);
  yield* tallied(source, options, newTally());
}

export function newTally(): Tally {
  return { documents: 0, unused: 0, skippedFiles: 0, passages: 0, questions: 0 };
}

/** The records, counted into `tally` as they are made. */
export async function* tallied(source: TextSource, options: PrepareOptions, tally: Tally): AsyncGenerator<ClozeRecord> {
  checkArgument("texts", source, isIterable(source), "a path, or a list of paths and documents");
  for await (const input of untilAborted(typeof source === "string" ? [source] : source, options.signal)) {
    const documents =
      typeof input === "string" ? documentsIn(input, options, () => tally.skippedFiles++) : [inMemory(input, tally)];
    for await (const { document, place } of untilAborted(documents, options.signal)) {
      if (isOverdue()) await giveTurn();
      throwIfAborted(options.signal);
      const records = locating(place, () => recordsOf(document));
      tally.documents++;
      if (records.length === 0) tally.unused++;
      tally.passages += records.length;
      for (const { questions } of records) tally.questions += questions.length;
      options.onProgress?.({ ...tally });
      yield* records;
    }
  }
  if (tally.questions === 0) throw new DynctxError("INVALID_DATA", whyNone(tally));
}

function inMemory(given: TextDocument, { documents }: Tally): Placed {
  const place = `document ${documents + 1}`;
  return { document: locating(place, () => parseDocument(given, `${documents}`)), place };
}

function whyNone({ documents }: Tally): string {
  if (documents === 0) return "No text was found. Give .txt, .md, .story, .csv, .tsv or .jsonl files that hold some.";
  const need = "A passage needs two names, one of which its summary or another sentence repeats.";
  return `No question could be made. ${need} Names are found by their capitals; for other text, give ${option("entitiesColumn")}.`;
}
