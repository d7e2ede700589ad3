import type { Passage } from "../../data/cloze/passage.js";
import { crossEntropy } from "../../nn/losses.js";
import type { Random } from "../../random.js";
import type { Contents } from "../../training/identity.js";
import type { Task } from "../../training/loop.js";
import type { ReaderSettings } from "../defaults.js";
import type { Batch, ReaderModel } from "../model.js";
import { type Examples, splitIntoBatches, withQuestions } from "./batching.js";

/** The passages with only the questions that can be learnt from: those whose answer is a candidate. */
export function answerable({ passages }: Examples): Passage[] {
  return passages
    .map((passage) => withQuestions(passage, ({ answer }) => answer >= 0))
    .filter(({ questions }) => questions.length > 0);
}

export interface ReaderTask extends Task<Batch> {
  /** Those with a question that can be learnt from. */
  readonly passages: readonly Passage[];
  batchOf(group: readonly Passage[]): Batch;
}

/** The reader as the training loop sees it. */
export async function readerTask(
  model: ReaderModel,
  set: Examples,
  settings: Pick<ReaderSettings, "batch" | "dropout" | "shuffleEntities">,
  random: Random,
): Promise<ReaderTask> {
  const passages = answerable(set);
  const reading = await model.readingOf(set.lexicon);
  const options = { training: true, shuffle: settings.shuffleEntities ? random : undefined };
  const batchOf = (group: readonly Passage[]): Batch => model.batchOf(group, reading, options);
  return {
    passages,
    batchOf,
    parameters: model.parameters,
    random,
    *batches() {
      for (const group of splitIntoBatches(random.shuffle([...passages]), settings.batch)) {
        yield () => batchOf(group);
      }
    },
    loss(tape, batch) {
      const { scores } = model.score(tape, batch, settings.dropout);
      return crossEntropy(scores, batch.answers, { sequences: batch.candidates });
    },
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
