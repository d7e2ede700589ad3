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

/** A question with its context, whether or not its answers are found there. */
export interface AskedQuestion extends Omit<SpanQuestion, "answers"> {
  context: string;
  answers: readonly Pick<SpanAnswer, "text">[];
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
  /** How many more questions there are, none of whose answers is in their context. They can only be answered. */
  misplaced: number;
  /** Those questions, each with the `place` of the next one in `passages`. */
  misplacedQuestions?: readonly AskedQuestion[];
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

/** In the order of the input. */
export function askedIn({ passages, misplacedQuestions = [] }: SpanSet): AskedQuestion[] {
  const placed = passages.flatMap(({ context, questions }) =>
    questions.map(({ id, question, answers, labelled, place }) => ({
      id,
      question,
      answers,
      labelled,
      place,
      context,
    })),
  );
  return [...misplacedQuestions, ...placed].sort((a, b) => a.place - b.place);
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
  private readonly misplaced: AskedQuestion[] = [];
  private questionCount = 0;

  constructor(private readonly signal?: AbortSignal) {}

  async read(name: string, entries: AsyncIterable<Entry>): Promise<void> {
    const [untitled, before] = [Symbol(name), this.total];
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
    if (this.total === before) throw invalidData(`No questions in ${name}.`);
  }

  finish(name: string): SpanSet {
    const { passages, questionCount, misplaced } = this;
    const set = { name, passages: [...passages.values()], questionCount, misplaced: misplaced.length };
    return misplaced.length > 0 ? { ...set, misplacedQuestions: misplaced } : set;
  }

  private get total(): number {
    return this.questionCount + this.misplaced.length;
  }

  private add({ id, context, question, answers: given }: GivenQuestion, title: string | symbol): void {
    const which = id === undefined ? "" : ` (id ${id})`;
    if (!/\S/.test(context)) throw new InputError(`the context is empty${which}. Fill it in, or remove the question.`);
    if (!/\S/.test(question)) throw new InputError(`the question is empty${which}. Fill it in, or remove it.`);
    const answers = given?.flatMap((answer) => placeAnswer(context, question, answer) ?? []) ?? [];
    const asked = { id: id ?? this.total + 1, question, answers, labelled: !!given, place: this.questionCount };
    if (given?.length && answers.length === 0) {
      this.misplaced.push({ ...asked, context, answers: given.map(({ text }) => ({ text: text.trim() })) });
      return;
    }
    let passage = this.passages.get(context);
    if (!passage) {
      if (!this.articles.has(title)) this.articles.set(title, this.articles.size);
      passage = { context, article: this.articles.get(title) as number, questions: [] };
      this.passages.set(context, passage);
    }
    passage.questions.push(asked);
    this.questionCount++;
  }
}
