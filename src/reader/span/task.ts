import * as nn from "../../nn/index.js";
import type { Random } from "../../random.js";
import { countUp } from "../../runtime/groups.js";
import type { Task } from "../../training/loop.js";
import type { ReaderSettings } from "../defaults.js";
import type { ReaderModel } from "../model.js";
import { batchOf, type SpanBatch } from "./batch.js";
import { type Labelled, Variations } from "./examples.js";
import type { SpanNetwork } from "./network.js";

export interface TrainingBatch extends SpanBatch {
  /** Each inquiry's right choices, as the start and as the end. */
  readonly answers: Record<"starts" | "ends", Int32Array>;
  /** The given questions in it, and the epochs that come before it: 1.5 is the middle of the second. */
  readonly given: number;
  readonly progress: number;
}

/** The span reader as the training loop sees it. */
export function spanTask(
  { parameters, network }: ReaderModel,
  spans: SpanNetwork,
  labelled: readonly Labelled[],
  { batch: size, dropout, unanswerable = 0, epochs }: ReaderSettings,
  random: Random,
): Task<TrainingBatch> {
  const { vocabulary } = spans;
  const variations = new Variations(vocabulary.words, random);
  const build = (given: readonly Labelled[], progress: number): TrainingBatch => {
    const examples = given.flatMap((one) => variations.of(one, unanswerable, progress / epochs));
    examples.sort((a, b) => b.paragraph.words.length - a.paragraph.words.length);
    const starts = Int32Array.from(examples, ({ answer }) => (answer ? answer.first + 1 : 0));
    const ends = Int32Array.from(examples, ({ answer }) => (answer ? answer.last + 1 : 0));
    return {
      ...batchOf(examples, vocabulary, random.uint32()),
      answers: { starts, ends },
      given: given.length,
      progress,
    };
  };
  return {
    parameters,
    random,
    update: network.update,
    *batches(epoch) {
      const order = random.shuffle(countUp(labelled.length));
      for (let first = 0; first < order.length; first += size) {
        yield () =>
          build(
            Array.from(order.subarray(first, first + size), (at) => labelled[at]),
            epoch - 1 + first / order.length,
          );
      }
    },
    loss(tape, batch) {
      const scores = spans.score(tape, batch, dropout);
      const right = (["starts", "ends"] as const).map((side) =>
        nn.gather(
          scores[side],
          batch.answers[side].map((choice, at) => batch.choices.offsets[at] + choice),
        ),
      );
      return nn.scale(nn.mean(nn.concatRows(right)), -1);
    },
    tally: ({ given }, loss) => ({ sum: loss * given, examples: given }),
    rateFactor: ({ progress }) => network.rateFactor?.(progress) ?? 1,
  };
}
