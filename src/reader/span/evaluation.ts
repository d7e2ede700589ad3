import type { SpanQuestion, SpanSet } from "../../data/questions/load.js";
import { invalidData } from "../../io/input.js";
import type { ThresholdOption } from "../ask/reply.js";
import { signTest } from "../cloze/analysis.js";
import type { AnswerOptions } from "../cloze/answering.js";
import { answerSpans, type DetailedSpanAnswer, withDetails } from "./answering.js";
import type { PassageReader } from "./reading.js";
import { matchOf } from "./scoring.js";

/** As SQuAD defines them, from 0 to 1. */
export interface SpanScore {
  readonly exactMatch: number;
  readonly f1: number;
}

/** Its scores are the other reader's. */
export interface SpanComparison extends SpanScore {
  /** How many questions only one of the two matches exactly. */
  readonly onlyThis: number;
  readonly onlyOther: number;
  /** McNemar's exact test on those. */
  readonly pValue: number;
}

/** Its own scores are `bestCandidate`'s, or `withAbstentions`' if the data has questions without an answer. */
export interface SpanEvaluation extends SpanScore {
  readonly bestCandidate: SpanScore;
  readonly withAbstentions: SpanScore;
  /** The share of the questions on which the reader abstained. */
  readonly abstained: number;
  readonly questions: number;
  /** Those of them that have no answer. */
  readonly unanswerable: number;
  /** Questions that were left out, since their answer is not in their context. */
  readonly misplaced: number;
  /** If they were asked for: the answers that do not match exactly, in the data's order. */
  readonly errors?: readonly DetailedSpanAnswer[];
  /** If there was a reader to compare with. */
  readonly comparison?: SpanComparison;
  /** Counts building batches, but not loading. */
  readonly questionsPerSecond: number;
}

type Options = AnswerOptions & ThresholdOption & { readonly errors?: boolean };
type Match = ReturnType<typeof matchOf>;

/** Several readers answer as one. */
export async function evaluateSpans(
  readers: readonly PassageReader[],
  set: SpanSet,
  options: Options,
  other?: PassageReader,
): Promise<SpanEvaluation> {
  const questions = questionsToMark(set);
  const unanswerable = questions.filter(({ answers }) => answers.length === 0).length;
  const counted = unanswerable > 0 ? "given" : "best";

  const start = performance.now();
  const own = await mark(readers, set, options);
  const questionsPerSecond = (1000 * questions.length) / (performance.now() - start);
  return {
    ...meanOf(own[counted]),
    bestCandidate: meanOf(own.best),
    withAbstentions: meanOf(own.given),
    abstained: own.abstained / questions.length,
    questions: questions.length,
    unanswerable,
    misplaced: set.misplaced,
    ...(options.errors && { errors: own.errors }),
    ...(other && { comparison: compare(own[counted], (await mark([other], set, options))[counted]) }),
    questionsPerSecond,
  };
}

/** Refuses a set that cannot be scored. */
export function questionsToMark(set: SpanSet): SpanQuestion[] {
  const questions = set.passages.flatMap((passage) => passage.questions);
  if (questions.length === 0)
    throw invalidData(`No answer in ${set.name} is in its context. Copy each answer from there, word for word.`);
  const unlabelled = questions.find(({ labelled }) => !labelled);
  if (unlabelled)
    throw invalidData(`${set.name}: question "${unlabelled.id}" has no answer to compare with. Give it one.`);
  return questions;
}

async function mark(readers: readonly PassageReader[], set: SpanSet, options: Options) {
  const [best, given, errors]: [Match[], Match[], DetailedSpanAnswer[]] = [[], [], []];
  let abstained = 0;
  for await (const batch of answerSpans(readers, { ...set, misplacedQuestions: [] }, options)) {
    for (const answered of batch) {
      const { answer, candidates } = answered.answer;
      const expected = answered.question.answers.map(({ text }) => text);
      const ofBest = matchOf(candidates.at(0)?.name ?? null, expected);
      const ofAnswer = answer === null ? matchOf(null, expected) : ofBest;
      best.push(ofBest);
      given.push(ofAnswer);
      if (answer === null) abstained++;
      if (options.errors && !ofAnswer.exact) errors.push(withDetails(answered));
    }
  }
  return { best, given, errors, abstained };
}

function meanOf(matches: readonly Match[]): SpanScore {
  const mean = (key: keyof Match): number => matches.reduce((sum, match) => sum + match[key], 0) / matches.length;
  return { exactMatch: mean("exact"), f1: mean("f1") };
}

function compare(own: readonly Match[], other: readonly Match[]): SpanComparison {
  const onlyThis = own.filter(({ exact }, at) => exact > other[at].exact).length;
  const onlyOther = own.filter(({ exact }, at) => exact < other[at].exact).length;
  return { ...meanOf(other), onlyThis, onlyOther, pValue: signTest(onlyThis, onlyOther) };
}
