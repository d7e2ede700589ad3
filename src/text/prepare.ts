import { z } from "zod";
import type { ClozeRecord } from "../data/cloze/record.js";
import { isSpanRecord } from "../data/questions/records.js";
import { holdsLabelledQuestions } from "../data/questions/task.js";
import { DynctxError, option, throwIfAborted, untilAborted } from "../errors.js";
import { invalidData, isIterable, located, locating } from "../io/input.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { callback, SIGNAL_OPTION } from "../option-types.js";
import { checkArgument, checkOptions } from "../options.js";
import { giveTurn, inTurns, isOverdue } from "../turns.js";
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

/** In a document's place, the path of a file of a folder that could hold questions. */
const TABLE_OR_JSON = /^(.*\.(?:[ct]sv|jsonl|ndjson)(?:\.gz)?):\d+$/is;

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
    if (typeof input === "string") await checkNotLabelled(input, options);
    let checked = input;
    const documents =
      typeof input === "string" ? documentsIn(input, options, () => tally.skippedFiles++) : [inMemory(input, tally)];
    for await (const { document, place } of untilAborted(documents, options.signal)) {
      const [, file] = TABLE_OR_JSON.exec(place) ?? [];
      if (file && file !== checked) await checkNotLabelled(file, options);
      checked = file;
      if (isOverdue()) await giveTurn();
      throwIfAborted(options.signal);
      const records = await inTurns(recordsOf(document), options.signal).catch((error: unknown) => {
        throw located("INVALID_DATA", place, error);
      });
      tally.documents++;
      if (records.length === 0) tally.unused++;
      tally.passages += records.length;
      for (const { questions } of records) tally.questions += questions.length;
      options.onProgress?.({ ...tally });
      for (const record of records) {
        yield record;
        if (isOverdue()) await giveTurn();
      }
    }
  }
  if (tally.questions === 0) throw new DynctxError("INVALID_DATA", whyNone(tally));
}

/** Making questions from its texts would drop those that people wrote. Naming a summary shows that this is meant. */
async function checkNotLabelled(path: string, { summaryColumn }: ColumnOptions): Promise<void> {
  if (summaryColumn || !(await holdsLabelledQuestions(path))) return;
  throw invalidData(
    `${path} already holds questions with their answers. Training takes this file as it is, without preparing.`,
  );
}

function inMemory(given: TextDocument, { documents }: Tally): Placed {
  const place = `document ${documents + 1}`;
  if (isSpanRecord(given) && ["question", "qas", "paragraphs"].some((key) => key in given))
    throw invalidData(`${place} is already a question. Training takes such records as they are, without preparing.`);
  return { document: locating(place, () => parseDocument(given, `${documents}`)), place };
}

function whyNone({ documents }: Tally): string {
  if (documents === 0) return "No text was found. Give .txt, .md, .story, .csv, .tsv or .jsonl files that hold some.";
  const need = "A passage needs two names, one of which its summary or another sentence repeats.";
  return `No question could be made. ${need} Names are found by their capitals; for other text, give ${option("entitiesColumn")}.`;
}
