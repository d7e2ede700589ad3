import type { Random } from "../random.js";
import { countUp } from "../runtime/groups.js";
import type { Task } from "../training/loop.js";
import { type Batch, type Bounds, batchOf, type EncodedPair, inBatches } from "./batch.js";
import type { TranslatorSettings } from "./defaults.js";
import type { TranslatorModel } from "./model.js";

export interface TrainingBatch extends Batch {
  /** The share of the epoch that comes before it. */
  readonly start: number;
}

/** Muon's steps do not shrink with the gradient, so its weights would keep growing. */
const MUON = { weightDecay: 0.15 };

/** Attention takes memory in the square of a pair's length, so long pairs come in smaller batches. */
export function boundsOf(batch: number): Bounds {
  return { sentences: batch, tokens: Math.max(8192, 64 * batch) };
}

/** The translator as the training loop sees it. Its loss is the mean over target tokens. */
export function translatorTask(
  { parameters, network }: TranslatorModel,
  pairs: readonly EncodedPair[],
  settings: TranslatorSettings,
  bounds: Bounds,
  random: Random,
): Task<TrainingBatch> {
  const { epochs, cooldown, dropout, labelSmoothing } = settings;
  const pairsPerToken = pairs.length / answersIn(pairs);
  return {
    parameters,
    random,
    update: settings.optimizer === "muon" ? MUON : undefined,
    *batches() {
      const order = random.shuffle(countUp(pairs.length));
      let done = 0;
      for (const group of inBatches(pairs, bounds, order)) {
        const start = done / pairs.length;
        yield () => ({ ...batchOf(Array.from(group, (at) => pairs[at])), start });
        done += group.length;
      }
    },
    loss: (tape, batch) => network.loss(tape, batch, { dropout, labelSmoothing }),
    tally: ({ origins, answers }, loss) => ({ sum: loss * answers.length * pairsPerToken, examples: origins.length }),
    rateFactor: ({ start }, epoch) => Math.min((1 - (epoch - 1 + start) / epochs) / cooldown, 1),
  };
}

export function answersIn(pairs: readonly EncodedPair[]): number {
  return pairs.reduce((sum, [, target]) => sum + target.length + 1, 0);
}
