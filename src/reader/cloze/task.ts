import type { Passage } from "../../data/cloze/passage.js";
import { crossEntropy } from "../../nn/losses.js";
import type { Random } from "../../random.js";
import type { Contents } from "../../training/identity.js";
import type { Task } from "../../training/loop.js";
import type { Batch } from "../architecture.js";
import { batchOf, type ReaderModel } from "../model.js";
import { type Examples, splitIntoBatches, splitQuestions, withQuestions } from "./batching.js";

/** In rows. It is several news articles a question, so it ends only unusual batches. */
const BUDGET = { least: 1 << 16, aQuestion: 4096 };

/** The passages with only the questions that can be learnt from: those whose answer is a candidate. */
export function answerable({ passages }: Examples): Passage[] {
  return passages
    .map((passage) => withQuestions(passage, ({ answer }) => answer >= 0))
    .filter(({ questions }) => questions.length > 0);
}

export interface TrainingBatch extends Batch {
  /** The share of its epoch's batches that come before it. */
  readonly position: number;
}

export interface ReaderTask extends Task<TrainingBatch> {
  /** Those with a question that can be learnt from. */
  readonly passages: readonly Passage[];
  build(group: readonly Passage[], position?: number): TrainingBatch;
}

/** The reader as the training loop sees it. */
export async function readerTask(model: ReaderModel, set: Examples, size: number, random: Random): Promise<ReaderTask> {
  const { network } = model;
  const passages = answerable(set);
  const words = await model.wordsOf(set.lexicon);
  const most = network.trainingBudget ?? Math.max(BUDGET.least, BUDGET.aQuestion * size);
  const budget = Number.isFinite(most) ? { most, costOf: (passage: Passage) => network.costOf(passage) } : undefined;
  const pieces = budget ? [...splitQuestions(passages, budget)] : passages;
  const build = (group: readonly Passage[], position = 0): TrainingBatch => ({
    ...batchOf(group, network.inputOf(group, words, random)),
    position,
  });
  return {
    passages,
    build,
    parameters: model.parameters,
    random,
    batches: () =>
      [...splitIntoBatches(random.shuffle([...pieces]), size, budget)].map(
        (group, at, all) => () => build(group, at / all.length),
      ),
    loss: (tape, batch) =>
      network.loss?.(tape, batch) ??
      crossEntropy(network.predict(tape, batch).scores, batch.answers, { sequences: batch.candidates }),
    update: network.update,
    rateFactor: network.rateFactor && (({ position }, epoch) => network.rateFactor?.(epoch - 1 + position) ?? 1),
    tally: ({ answers }, loss) => ({ sum: loss * answers.length, examples: answers.length }),
  };
}

/** All of a set that training depends on. */
export function* contentsOf({ lexicon, passages }: Examples): Contents {
  yield* lexicon.spellings;
  for (const { tokens, questions } of passages) {
    yield tokens;
    for (const { tokens, candidates, answer } of questions) yield* [tokens, `${answer} among ${candidates}`];
  }
}
