// The shapes in which the field writes span questions down. A schema would cost more than parsing does.

import { InputError } from "../../io/input.js";

type OneOrMany<Value> = Value | readonly Value[];

interface AnswerRecord {
  readonly text: OneOrMany<string>;
  /** In code points, as Python counts. */
  readonly answer_start?: OneOrMany<number | null>;
}

interface QuestionRecord {
  readonly id?: string | number | null;
  readonly question: string;
  /** An empty list says that there is no answer. */
  readonly answers?: OneOrMany<string | AnswerRecord> | null;
  readonly answer?: string | null;
  readonly answer_start?: number | null;
  readonly is_impossible?: boolean;
}

type ParagraphRecord = { readonly context: string } & (QuestionRecord | { readonly qas: readonly QuestionRecord[] });

/** A row of Hugging Face's datasets, or a paragraph or an article of SQuAD's. */
export type SpanRecord = { readonly title?: string | null } & (
  | ParagraphRecord
  | { readonly paragraphs: readonly ParagraphRecord[] }
);

export interface GivenAnswer {
  readonly text: string;
  /** In code points. */
  readonly offset?: number;
}

/** A question as any format gives it, before its answers are found in the context. */
export interface GivenQuestion {
  readonly id?: string | number;
  readonly title?: string;
  readonly context: string;
  readonly question: string;
  /** Left out if the question is not labelled. */
  readonly answers?: readonly GivenAnswer[];
}

type Fields = Readonly<Record<string, unknown>>;

const FORM = 'Write each record as {"context": "…", "question": "…", "answers": {"text": ["…"]}}, or as SQuAD does.';
export const MIXED = "Cloze questions and questions with span answers cannot be mixed. Give one kind at a time.";

export function isSpanRecord(value: unknown): boolean {
  const has = (key: string): boolean => field(Object(value), key) !== undefined;
  return !isClozeRecord(value) && ["context", "paragraphs", "data"].some(has);
}

export function isClozeRecord(value: unknown): boolean {
  return ["passage", "questions"].every((key) => field(Object(value), key) !== undefined);
}

export function* questionsIn(value: unknown, outerTitle?: string): Generator<GivenQuestion> {
  const record = fieldsOf(value, "a record");
  const title = field(record, "title")?.toString() || outerTitle;
  const context = field(record, "context");
  if (context === undefined) {
    if (isClozeRecord(record)) throw new InputError(`this is a cloze question. ${MIXED}`);
    const parts = field(record, "paragraphs") ?? field(record, "data");
    if (!Array.isArray(parts)) throw new InputError(`"context" is missing. ${FORM}`);
    for (const part of parts) yield* questionsIn(part, title);
    return;
  }
  for (const item of listOf(field(record, "qas") ?? record)) {
    const asked = fieldsOf(item, "a question");
    const id = field(asked, "id");
    if (id !== undefined && typeof id !== "string" && typeof id !== "number") throw mistyped("id", "a string");
    const question = textOf(field(asked, "question"), "question");
    yield { id, title, context: textOf(context, "context"), question, answers: answersOf(asked) };
  }
}

export function answersOf(asked: Fields): GivenAnswer[] | undefined {
  if (asked.is_impossible === true) return [];
  const given = field(asked, "answers") ?? field(asked, "answer") ?? field(asked, "answer_text");
  if (given === undefined) return undefined;
  const answers: GivenAnswer[] = [];
  for (const item of listOf(given)) {
    const answer = typeof item === "object" ? fieldsOf(item, "an answer") : undefined;
    const offsets = listOf(field(answer ?? asked, "answer_start") ?? answer?.start);
    for (const [at, text] of listOf(answer ? field(answer, "text") : item).entries()) {
      const offset = offsets[at] ?? undefined;
      if (offset !== undefined && !Number.isInteger(Number(offset))) throw mistyped("answer_start", "a whole number");
      const written = typeof text === "number" ? `${text}` : textOf(text, "text");
      if (written.trim()) answers.push({ text: written, offset: Number(offset) >= 0 ? Number(offset) : undefined });
    }
  }
  return answers;
}

/** In any letter case. Null counts as left out. */
function field(record: Fields, key: string): unknown {
  if (key in record) return record[key] ?? undefined;
  for (const other in record) if (other.trim().toLowerCase() === key) return record[other] ?? undefined;
  return undefined;
}

function fieldsOf(value: unknown, what: string): Fields {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Fields;
  throw new InputError(`${what} is not an object. ${FORM}`);
}

function textOf(value: unknown, key: string): string {
  if (typeof value === "string") return value;
  throw value === undefined ? new InputError(`"${key}" is missing. ${FORM}`) : mistyped(key, "a string");
}

function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [value];
}

function mistyped(key: string, expected: string): InputError {
  return new InputError(`"${key}" is not ${expected}. ${FORM}`);
}
