import { throwIfAborted } from "../errors.js";
import { Tape } from "../nn/tape.js";
import type { Random } from "../random.js";
import { countUp } from "../runtime/groups.js";
import { pipeline } from "../runtime/pipeline.js";
import type { Task } from "../training/loop.js";
import { type Batch, batchOf, type EncodedPair } from "./batch.js";
import type { TranslatorSettings } from "./defaults.js";
import type { TranslatorModel } from "./model.js";

export interface TrainingBatch extends Batch {
  /** The share of the epoch that comes before it. */
  readonly start: number;
}

/** The translator as the training loop sees it. Its loss is the mean over target tokens. */
export function translatorTask(
  { parameters, network }: TranslatorModel,
  pairs: readonly EncodedPair[],
  settings: TranslatorSettings,
  random: Random,
): Task<TrainingBatch> {
  const { batch: size, epochs, cooldown, dropout, labelSmoothing } = settings;
  const pairsPerToken = pairs.length / answersIn(pairs);
  return {
    parameters,
    random,
    *batches() {
      const order = random.shuffle(countUp(pairs.length));
      for (let first = 0; first < pairs.length; first += size) {
        yield () => ({
          ...batchOf(Array.from(order.subarray(first, first + size), (at) => pairs[at])),
          start: first / pairs.length,
        });
      }
    },
    loss: (tape, batch) => network.loss(tape, batch, { dropout, labelSmoothing }),
    tally: ({ origins, answers }, loss) => ({ sum: loss * answers.length * pairsPerToken, examples: origins.length }),
    rateFactor: ({ start }, epoch) => Math.min((1 - (epoch - 1 + start) / epochs) / cooldown, 1),
  };
}

/** The cross-entropy per target token, without dropout or smoothing. */
export async function meanLoss(
  model: TranslatorModel,
  pairs: readonly EncodedPair[],
  size: number,
  signal?: AbortSignal,
): Promise<number> {
  const batches = pipeline(countUp(Math.ceil(pairs.length / size)), async (at) => {
    const batch = batchOf(pairs.slice(at * size, (at + 1) * size));
    const [[loss]] = await model.device.run((step) => [model.network.loss(new Tape(step), batch).value]);
    return loss * batch.answers.length;
  });
  let sum = 0;
  for await (const loss of batches) {
    throwIfAborted(signal);
    sum += loss;
  }
  return sum / answersIn(pairs);
}

function answersIn(pairs: readonly EncodedPair[]): number {
  return pairs.reduce((sum, [, target]) => sum + target.length + 1, 0);
}
