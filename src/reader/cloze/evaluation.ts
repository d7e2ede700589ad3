import type { ClozeSet } from "../../data/cloze/load.js";
import { candidateCount, type Passage, type Question } from "../../data/cloze/passage.js";
import { countUp } from "../../runtime/groups.js";
import type { ReaderModel } from "../model.js";
import { type AnswerOptions, type Scored, score } from "./answering.js";
import { countQuestions, type Examples } from "./batching.js";

/** The accuracies of picking the candidate with the most mentions; a tie goes to the first mentioned. */
export interface Baselines {
  readonly mostFrequent: number;
  /** Passes over the entities that the question names, unless it names them all. */
  readonly mostFrequentNotInQuestion: number;
}

export interface Evaluation {
  /** From 0 to 1. */
  readonly accuracy: number;
  /** Wilson's 95% interval for the accuracy. */
  readonly interval: readonly [low: number, high: number];
  readonly baselines: Baselines;
  readonly questions: number;
  readonly correct: number;
  /** Questions whose answer is not among the candidates in the passage. They count as wrong. */
  readonly unanswerable: number;
  /** Counts building batches, but not loading. */
  readonly questionsPerSecond: number;
}

/** Several models answer as one, by the mean of their probabilities. */
export async function evaluate(
  models: readonly ReaderModel[],
  set: ClozeSet,
  options: AnswerOptions,
): Promise<Evaluation> {
  set.checkLabelled();
  const start = performance.now();
  const correct = await countCorrect(models, set, options);
  const questions = set.questionCount;
  const questionsPerSecond = (1000 * questions) / (performance.now() - start);
  return {
    accuracy: correct / questions,
    interval: wilsonInterval(correct, questions),
    baselines: baselinesOf(set.passages),
    questions,
    correct,
    unanswerable: set.passages.reduce(
      (sum, { questions }) => sum + questions.filter(({ answer }) => answer < 0).length,
      0,
    ),
    questionsPerSecond,
  };
}

export async function countCorrect(
  models: readonly ReaderModel[],
  set: Examples,
  options: AnswerOptions,
): Promise<number> {
  const [first, ...others] = models;
  const streams = others.map((model) => score(model, set, { ...options, onProgress: undefined }, models));
  let correct = 0;
  for await (const batch of score(first, set, options, models)) {
    const opinions = await Promise.all(streams.map(async (stream) => (await stream.next()).value as Scored[]));
    batch.forEach(({ question, logProbabilities }, at) => {
      const votes = others.length > 0 ? summed([batch, ...opinions].map((one) => one[at])) : logProbabilities;
      if (question.answer >= 0 && votes.indexOf(Math.max(...votes)) === question.answer) correct++;
    });
  }
  return correct;
}

function summed(opinions: readonly Scored[]): Float32Array {
  return opinions[0].logProbabilities.map((_, candidate) =>
    opinions.reduce((sum, { logProbabilities }) => sum + Math.exp(logProbabilities[candidate]), 0),
  );
}

function wilsonInterval(correct: number, total: number): [number, number] {
  const z = 1.959964;
  const centre = correct + z ** 2 / 2;
  const reach = z * Math.sqrt((correct * (total - correct)) / total + z ** 2 / 4);
  return [Math.max(0, (centre - reach) / (total + z ** 2)), Math.min(1, (centre + reach) / (total + z ** 2))];
}

function baselinesOf(passages: readonly Passage[]): Baselines {
  let [plain, exclusive] = [0, 0];
  for (const passage of passages) {
    const counts = new Int32Array(passage.entities.length);
    for (const token of passage.tokens) if (token < 0) counts[~token]++;
    for (const question of passage.questions) {
      if (question.answer < 0) continue;
      const ranks = question.candidates ?? countUp(candidateCount(passage, question));
      const best = (among: Int32Array): number =>
        among.reduce((a, b) => (counts[b] > counts[a] || (counts[b] === counts[a] && b < a) ? b : a));
      const unnamed = unnamedIn(question, ranks);
      if (best(ranks) === ranks[question.answer]) plain++;
      if (best(unnamed.length > 0 ? unnamed : ranks) === ranks[question.answer]) exclusive++;
    }
  }
  const questions = countQuestions(passages);
  return { mostFrequent: plain / questions, mostFrequentNotInQuestion: exclusive / questions };
}

function unnamedIn({ tokens }: Question, ranks: Int32Array): Int32Array {
  const named = new Set(tokens.filter((token) => token < 0));
  return ranks.filter((rank) => !named.has(~rank));
}
