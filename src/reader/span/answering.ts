import { type AskedQuestion, askedIn, type SpanSet } from "../../data/questions/load.js";
import { throwIfAborted } from "../../errors.js";
import { InputError, located } from "../../io/input.js";
import { pipeline } from "../../runtime/pipeline.js";
import type { Span } from "../../text/words.js";
import type { ThresholdOption } from "../ask/reply.js";
import type { AnswerOptions } from "../cloze/answering.js";
import type { Familiarity } from "../cloze/familiarity.js";
import { DEFAULT_ANSWERING_BATCH } from "../defaults.js";
import { type PreparedText, prepared } from "../search/prepared-text.js";
import { type Finding, findingOf, isAnswered, MOST_PASSAGES, worthReading } from "./finding.js";
import { familiarityWith } from "./language.js";
import { type PassageReader, type Reading, read } from "./reading.js";
import { matchOf } from "./scoring.js";

/** `name` is `context.slice(start, end)`. */
export interface SpanCandidate extends Span {
  readonly name: string;
  readonly probability: number;
}

export interface SpanAnswer {
  readonly id: string | number;
  /** The most probable candidate, or null if the reader abstains. */
  readonly answer: string | null;
  /** The chance that the context has no answer. */
  readonly noAnswer: number;
  /** The most probable first, also when `answer` is null. */
  readonly candidates: readonly SpanCandidate[];
}

export interface DetailedSpanAnswer extends SpanAnswer {
  readonly question: string;
  /** The right answers: none if the question has no answer, and null if the data does not say. */
  readonly expected: readonly string[] | null;
  /** Whether `answer` matches one exactly, and its F1. Null if the data does not say. */
  readonly correct: boolean | null;
  readonly f1: number | null;
}

export interface Answered {
  readonly question: AskedQuestion;
  readonly answer: SpanAnswer;
}

/** For sizing a batch before its texts are tokenised. */
const [CHARACTERS_A_TOKEN, TOKENS_A_PASSAGE] = [5, 200];

const SAMPLE = { contexts: 200, characters: 1000 };

/** Yields every question in the data's order, a batch at a time. Several readers answer as one. */
export async function* answerSpans(
  readers: readonly PassageReader[],
  set: SpanSet,
  { batch = DEFAULT_ANSWERING_BATCH, threshold, signal, onProgress }: AnswerOptions & ThresholdOption,
): AsyncGenerator<Answered[]> {
  const questions = askedIn(set);
  const lastAsked = new Map<string, AskedQuestion>();
  for (const question of questions) lastAsked.set(question.context, question);
  const texts = new Map<string, Promise<PreparedText>>();
  const textOf = (question: AskedQuestion): Promise<PreparedText> => {
    const { context } = question;
    const text = texts.get(context) ?? prepared(context, signal);
    if (question === lastAsked.get(context)) texts.delete(context);
    else texts.set(context, text);
    return text;
  };
  const answerAll = async (some: readonly AskedQuestion[]): Promise<Answered[]> => {
    try {
      const own = await Promise.all(some.map(textOf));
      const searches = some.map(({ question }, at) => ({
        question,
        passages: worthReading(own[at].search(question, MOST_PASSAGES)),
      }));
      const conclude = (readings: Reading[], at: number): Answered => ({
        question: some[at],
        answer: answerOf(some[at].id, findingOf(readings), threshold),
      });
      return await read(readers, searches, conclude, signal);
    } catch (error) {
      // Each alone, so that the complaint names the question at fault.
      if (error instanceof InputError && some.length > 1) for (const question of some) await answerAll([question]);
      throw located("INVALID_DATA", `${set.name} (id ${some[0].id})`, error);
    }
  };
  let done = 0;
  for await (const some of pipeline(batchesOf(questions, batch, readers[0].batchTokens), answerAll, readers[0].lanes)) {
    throwIfAborted(signal);
    done += some.length;
    onProgress?.({ done, total: questions.length });
    yield some;
  }
}

function answerOf(id: SpanAnswer["id"], finding: Finding, threshold?: number): SpanAnswer {
  const { noAnswer } = finding;
  const candidates = finding.candidates.map(({ name, share, mentions }) => {
    const { start, end, reading } = mentions[0];
    const offset = reading.passage.start;
    return { name, probability: share * (1 - noAnswer), start: offset + start, end: offset + end };
  });
  const best = candidates.at(0);
  const answer = best && isAnswered(finding, best.probability, threshold) ? best.name : null;
  return { id, answer, noAnswer, candidates };
}

function* batchesOf(
  questions: readonly AskedQuestion[],
  mostQuestions: number,
  mostTokens: number,
): Generator<AskedQuestion[]> {
  let [batch, tokens]: [AskedQuestion[], number] = [[], 0];
  for (const asked of questions) {
    const own = Math.min(asked.context.length / CHARACTERS_A_TOKEN, MOST_PASSAGES * TOKENS_A_PASSAGE);
    const cost = own + asked.question.length / CHARACTERS_A_TOKEN;
    if (batch.length === mostQuestions || (batch.length > 0 && tokens + cost > mostTokens)) {
      yield batch;
      [batch, tokens] = [[], 0];
    }
    batch.push(asked);
    tokens += cost;
  }
  if (batch.length > 0) yield batch;
}

export function withDetails({ question: { question, answers, labelled }, answer }: Answered): DetailedSpanAnswer {
  const expected = labelled ? [...new Set(answers.map(({ text }) => text))] : null;
  const match = expected && matchOf(answer.answer, expected);
  return { ...answer, question, expected, correct: match && match.exact === 1, f1: match?.f1 ?? null };
}

/** It goes by the start of a few hundred contexts from all over the set, which is enough to tell a language. */
export function familiarityOfSpans(reader: PassageReader, { passages, misplacedQuestions = [] }: SpanSet): Familiarity {
  const asked = [
    ...passages.map(({ context, questions: [{ question }] }) => ({ context, question })),
    ...misplacedQuestions,
  ];
  const stride = Math.ceil(asked.length / SAMPLE.contexts);
  const sample = asked.filter((_, at) => at % stride === 0).flatMap(({ context, question }) => [context, question]);
  return familiarityWith(sample.map((text) => reader.wordsOf(text.slice(0, SAMPLE.characters))));
}
