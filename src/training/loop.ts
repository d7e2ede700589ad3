import { DynctxError, throwIfAborted } from "../errors.js";
import { Optimizer, type OptimizerOptions } from "../nn/optimizer.js";
import type { Parameters } from "../nn/parameters.js";
import { Tape } from "../nn/tape.js";
import type { Random } from "../random.js";
import { pipeline } from "../runtime/pipeline.js";
import type { Tensor } from "../runtime/tensor.js";
import { mapInTurns } from "../turns.js";

export interface LoopSettings extends OptimizerOptions {
  readonly epochs: number;
  /** Ends a run early, once this many epochs in a row have not been the best. Without it, or at 0, all epochs run. */
  readonly patience?: number;
  readonly rate: number;
  /** Multiplies the rate after each epoch. */
  readonly rateDecay: number;
}

/** All that the loop knows of a model and its data. For a run to resume exactly, it keeps no state but `random`. */
export interface Task<Batch> {
  readonly parameters: Parameters;
  readonly random: Random;
  /** Draws an epoch's order afresh. Each of the functions builds one batch. */
  batches(): Iterable<() => Batch>;
  /** Records the forward pass, and returns the tensor that `loss` reads. */
  forward(tape: Tape, batch: Batch): Tensor;
  /** The summed loss, and the number of examples that it is over. */
  loss(batch: Batch, output: Float32Array): { sum: number; examples: number };
  /** Multiplies the rate for one batch. */
  rateFactor?(batch: Batch, epoch: number): number;
  /** Higher is better. Without it, the last epoch is the best. */
  validate?(signal?: AbortSignal): Promise<number>;
}

export interface EpochProgress {
  readonly epoch: number;
  readonly examples: number;
  /** The mean over the epoch so far. */
  readonly loss: number;
}

export interface EpochResult extends EpochProgress {
  /** Counts building batches, but not validating or saving. */
  readonly seconds: number;
  readonly score?: number;
  /** Whether it is the best so far. */
  readonly kept: boolean;
}

/** How far an epoch has come. */
export interface Place {
  /** The random state that the epoch's order was drawn from. */
  readonly order: readonly number[];
  batches: number;
  examples: number;
  sum: number;
  seconds: number;
}

export interface Controls {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: EpochProgress) => void;
}

/** Trains a task a stretch at a time. Between its calls no step is running, so its state can be saved or replaced. */
export class Loop<Batch> {
  readonly optimizer: Optimizer;
  /** The epochs that have ended. */
  results: readonly EpochResult[] = [];
  /** Absent between epochs. */
  place?: Place;

  constructor(
    readonly task: Task<Batch>,
    private readonly settings: LoopSettings,
  ) {
    this.optimizer = new Optimizer(task.parameters, settings);
  }

  /** The epoch under way, or the next one. */
  get epoch(): number {
    return this.results.length + 1;
  }

  get finished(): boolean {
    const { epochs, patience } = this.settings;
    const sinceBest = this.results.length - 1 - this.results.findLastIndex(({ kept }) => kept);
    return this.epoch > epochs || sinceBest >= (patience || Number.POSITIVE_INFINITY);
  }

  /** Goes on to the epoch's end and returns its result, or pauses after about `seconds` and returns nothing. */
  async advance(seconds: number, { signal, onProgress }: Controls = {}): Promise<EpochResult | undefined> {
    const { epoch, task } = this;
    this.place ??= { order: task.random.state, batches: 0, examples: 0, sum: 0, seconds: 0 };
    const { place } = this;
    const start = performance.now();
    const batches = await this.remainingBatches(place);
    const end = place.batches + batches.length;
    function* untilPause(): Generator<Batch> {
      for (const build of batches) {
        if (signal?.aborted) return;
        yield build();
        if (performance.now() - start >= 1000 * seconds) return;
      }
    }

    const rate = this.settings.rate * this.settings.rateDecay ** (epoch - 1);
    for await (const { sum, examples } of pipeline(untilPause(), (batch) => this.step(batch, rate))) {
      if (!Number.isFinite(sum)) throw diverged("the loss", epoch);
      place.batches++;
      place.sum += sum;
      place.examples += examples;
      onProgress?.({ epoch, examples: place.examples, loss: place.sum / place.examples });
    }
    place.seconds += (performance.now() - start) / 1000;
    throwIfAborted(signal);
    return place.batches < end ? undefined : this.endEpoch(place, await task.validate?.(signal));
  }

  private async remainingBatches({ order, batches }: Place): Promise<(() => Batch)[]> {
    const { random } = this.task;
    const now = random.state;
    random.state = order;
    const all = await mapInTurns(this.task.batches(), (build) => build);
    if (batches > 0) random.state = now;
    return all.slice(batches);
  }

  private async step(batch: Batch, rate: number): Promise<{ sum: number; examples: number }> {
    const [output] = await this.task.parameters.device.run((step) => {
      const tape = new Tape(step, true);
      const result = this.task.forward(tape, batch);
      this.optimizer.update(tape, rate * (this.task.rateFactor?.(batch, this.epoch) ?? 1));
      return [result];
    });
    return this.task.loss(batch, output);
  }

  private endEpoch({ examples, sum, seconds }: Place, score?: number): EpochResult {
    if (!Number.isFinite(score ?? 0)) throw diverged("the validation score", this.epoch);
    const best = this.results.findLast(({ kept }) => kept)?.score ?? Number.NEGATIVE_INFINITY;
    const kept = score === undefined || score > best;
    const result = { epoch: this.epoch, examples, loss: sum / examples, seconds, score, kept };
    [this.results, this.place] = [[...this.results, result], undefined];
    return result;
  }
}

export function diverged(what: string, epoch: number): DynctxError {
  return new DynctxError(
    "DIVERGED",
    `Training stopped in epoch ${epoch}: ${what} is not finite. Lower --rate or --clip.`,
  );
}
