import type { ClozeSet } from "../../data/cloze/load.js";
import { candidateCount, type Passage, type Question } from "../../data/cloze/passage.js";
import { countUp } from "../../runtime/groups.js";
import { mapInTurns } from "../../turns.js";
import type { ReaderModel } from "../model.js";
import {
  byMentions,
  type Comparison,
  compare,
  type MentionBand,
  mentionCounts,
  mentionsOfAnswers,
} from "./analysis.js";
import { type AnswerOptions, type DetailedAnswer, type Scored, score, toDetailedAnswer } from "./answering.js";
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
  /** The mean cross-entropy of the other questions, or null if there are none. */
  readonly loss: number | null;
  readonly byMentions: readonly MentionBand[];
  /** If they were asked for: the wrong answers, in the data's order. */
  readonly errors?: readonly DetailedAnswer[];
  /** If there was a reader to compare with. */
  readonly comparison?: Comparison;
  /** Counts building batches, but not loading. */
  readonly questionsPerSecond: number;
}

interface Marks {
  readonly right: ReadonlySet<Question>;
  readonly loss: number | null;
}

/** The most that one question adds to a loss. A reader that rules the answer out would make the mean say nothing. */
const LARGEST_LOSS = 30;

/** Several models answer as one, by the mean of their probabilities. */
export async function evaluate(
  models: readonly ReaderModel[],
  set: ClozeSet,
  options: AnswerOptions & { readonly errors?: boolean },
  other?: ReaderModel,
): Promise<Evaluation> {
  set.checkLabelled();
  const wrong: Scored[] = [];
  const start = performance.now();
  const { right, loss } = await mark(models, set, options, options.errors ? wrong : undefined);
  const [questions, correct] = [set.questionCount, right.size];
  const questionsPerSecond = (1000 * questions) / (performance.now() - start);
  const mentions = await mentionsOfAnswers(set.passages);
  const bands = byMentions(mentions, right);
  wrong.sort((a, b) => a.question.place - b.question.place);
  return {
    accuracy: correct / questions,
    interval: wilsonInterval(correct, questions),
    baselines: baselinesOf(set.passages),
    questions,
    correct,
    unanswerable: bands.find(({ least }) => least === 0)?.questions ?? 0,
    loss,
    byMentions: bands,
    ...(options.errors && { errors: await mapInTurns(wrong, (one) => toDetailedAnswer(one, set.lexicon)) }),
    ...(other && { comparison: compare(mentions, right, (await mark([other], set, options)).right) }),
    questionsPerSecond,
  };
}

/** Adds the questions that the models get wrong to `wrong`. */
export async function mark(
  models: readonly ReaderModel[],
  set: Examples,
  options: AnswerOptions,
  wrong?: Scored[],
): Promise<Marks> {
  const [first, ...others] = models;
  const streams = others.map((model) => score(model, set, { ...options, onProgress: undefined }, models));
  const right = new Set<Question>();
  let [sum, answerable] = [0, 0];
  for await (const batch of score(first, set, options, models)) {
    const opinions = await Promise.all(streams.map(async (stream) => (await stream.next()).value as Scored[]));
    batch.forEach((own, at) => {
      const scored = others.length > 0 ? averaged([own, ...opinions.map((one) => one[at])]) : own;
      const { question, logProbabilities: votes } = scored;
      if (question.answer >= 0 && firstOfBest(votes) === question.answer) right.add(question);
      else wrong?.push(scored);
      if (question.answer < 0) return;
      sum += Math.min(-votes[question.answer], LARGEST_LOSS);
      answerable++;
    });
  }
  return { right, loss: answerable > 0 ? sum / answerable : null };
}

function firstOfBest(votes: Float32Array): number {
  let best = 0;
  for (let at = 1; at < votes.length; at++) if (votes[at] > votes[best]) best = at;
  return Number.isNaN(votes[best]) ? -1 : best;
}

function averaged(opinions: readonly Scored[]): Scored {
  const total = (candidate: number): number =>
    opinions.reduce((sum, { logProbabilities }) => sum + Math.exp(logProbabilities[candidate]), 0);
  const logProbabilities = opinions[0].logProbabilities.map((_, at) => Math.log(total(at) / opinions.length));
  return { ...opinions[0], logProbabilities };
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
    const counts = mentionCounts(passage);
    for (const question of passage.questions) {
      if (question.answer < 0) continue;
      const ranks = question.candidates ?? countUp(candidateCount(passage, question));
      const best = mostMentioned(ranks, counts, () => true);
      const unnamed = mostMentioned(ranks, counts, (rank) => !question.tokens.includes(~rank));
      if (best === ranks[question.answer]) plain++;
      if ((unnamed ?? best) === ranks[question.answer]) exclusive++;
    }
  }
  const questions = countQuestions(passages);
  return { mostFrequent: plain / questions, mostFrequentNotInQuestion: exclusive / questions };
}

/** Among equals, the one that is mentioned first. */
function mostMentioned(
  ranks: Int32Array,
  counts: ArrayLike<number>,
  allows: (rank: number) => boolean,
): number | undefined {
  let best: number | undefined;
  for (const rank of ranks) {
    const leads = best === undefined || counts[rank] > counts[best] || (counts[rank] === counts[best] && rank < best);
    if (leads && allows(rank)) best = rank;
  }
  return best;
}
