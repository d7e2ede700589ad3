import { throwIfAborted, unlessAborted } from "../../errors.js";
import { peek } from "../../io/bytes.js";
import { InputError, invalidData, isIterable, located } from "../../io/input.js";
import type { TableOptions } from "../../io/quoting.js";
import { giveTurn, isOverdue } from "../../turns.js";
import { jsonItems } from "./json-items.js";
import { bytesFromStart, recordsFromStart } from "./look-ahead.js";
import { placeAnswer, type SpanAnswer } from "./placing.js";
import { type GivenQuestion, questionsIn, type SpanRecord } from "./records.js";
import { QUESTION_TABLE, questionOfRow } from "./tables.js";
import { HEAD_BYTES, isPaths, startsJson, taskOf } from "./task.js";

export { type SpanAnswer, taskOf };

export interface SpanQuestion {
  /** As given, or else its number in the input, from 1. */
  id: string | number;
  question: string;
  answers: readonly SpanAnswer[];
  /** A labelled question without answers has none, as in SQuAD 2.0. */
  labelled: boolean;
  /** Its position among the set's questions, in the order of the input, from 0. */
  place: number;
}

/** A context with all its questions. */
export interface SpanPassage {
  context: string;
  /** Numbers the title, or the file where there are no titles, from 0. */
  article: number;
  questions: readonly SpanQuestion[];
}

export interface SpanSet {
  name: string;
  passages: readonly SpanPassage[];
  questionCount: number;
  /** How many questions were left out, since none of their answers is in their context. */
  misplaced: number;
}

/** A path, several paths of any mix of formats, or records in memory. */
export type SpanSource = string | readonly string[] | Iterable<SpanRecord> | AsyncIterable<SpanRecord>;

interface Entry {
  readonly questions: Iterable<GivenQuestion>;
  readonly place: string;
}

export async function loadSpanQuestions(
  source: SpanSource,
  { signal, quoting }: TableOptions & { readonly signal?: AbortSignal } = {},
): Promise<SpanSet> {
  if (!isIterable(source)) throw invalidData("Give the questions as a path, several paths, or a list of records.");
  const paths = typeof source === "string" ? [source] : isPaths(source) ? source : undefined;
  const parts = paths?.map((path) => ({ name: path, entries: inFile(path, quoting) })) ?? [
    { name: "the records", entries: inMemory(source as Iterable<unknown>) },
  ];
  const builder = new SetBuilder(signal);
  for (const { name, entries } of parts) await unlessAborted(builder.read(name, entries), signal);
  return builder.finish(parts.map(({ name }) => name).join(", "));
}

async function* inFile(path: string, quoting: TableOptions["quoting"]): AsyncGenerator<Entry> {
  const { head, chunks } = await peek(bytesFromStart(path), HEAD_BYTES);
  if (!startsJson(head.toString("utf8", 0, HEAD_BYTES))) {
    const { readRows } = await import("../../io/table.js");
    for await (const { row, line } of readRows(path, QUESTION_TABLE, { quoting, input: chunks }))
      yield { questions: questionOfRow(row), place: `${path}:${line}` };
    return;
  }
  for await (const items of jsonItems(path, chunks))
    for (const { value, place } of items) yield { questions: questionsIn(value), place };
}

async function* inMemory(records: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<Entry> {
  let count = 0;
  for await (const record of recordsFromStart(records))
    yield { questions: questionsIn(record), place: `record ${++count}` };
}

class SetBuilder {
  private readonly passages = new Map<string, SpanPassage & { questions: SpanQuestion[] }>();
  private readonly articles = new Map<string | symbol, number>();
  private questionCount = 0;
  private misplaced = 0;

  constructor(private readonly signal?: AbortSignal) {}

  async read(name: string, entries: AsyncIterable<Entry>): Promise<void> {
    const [untitled, before] = [Symbol(name), this.questionCount + this.misplaced];
    for await (const { questions, place } of entries) {
      try {
        for (const given of questions) {
          this.add(given, given.title ?? untitled);
          if (isOverdue()) await giveTurn();
          throwIfAborted(this.signal);
        }
      } catch (error) {
        throw located("INVALID_DATA", place, error);
      }
    }
    if (this.questionCount + this.misplaced === before) throw invalidData(`No questions in ${name}.`);
  }

  finish(name: string): SpanSet {
    const { questionCount, misplaced } = this;
    if (questionCount === 0)
      throw invalidData(`No answer in ${name} is in its context. Copy each answer from there, word for word.`);
    return { name, passages: [...this.passages.values()], questionCount, misplaced };
  }

  private add({ id, context, question, answers: given }: GivenQuestion, title: string | symbol): void {
    const which = id === undefined ? "" : ` (id ${id})`;
    if (!/\S/.test(context)) throw new InputError(`the context is empty${which}. Fill it in, or remove the question.`);
    if (!/\S/.test(question)) throw new InputError(`the question is empty${which}. Fill it in, or remove it.`);
    const answers = given?.flatMap((answer) => placeAnswer(context, question, answer) ?? []) ?? [];
    if (given?.length && answers.length === 0) {
      this.misplaced++;
      return;
    }
    let passage = this.passages.get(context);
    if (!passage) {
      if (!this.articles.has(title)) this.articles.set(title, this.articles.size);
      passage = { context, article: this.articles.get(title) as number, questions: [] };
      this.passages.set(context, passage);
    }
    const place = this.questionCount++;
    passage.questions.push({ id: id ?? place + this.misplaced + 1, question, answers, labelled: !!given, place });
  }
}
