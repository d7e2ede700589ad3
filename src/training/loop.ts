import { DynctxError, option, throwIfAborted } from "../errors.js";
import { compact } from "../nn/columns.js";
import type { Parameters } from "../nn/parameters.js";
import { Tape } from "../nn/tape.js";
import { type OptimizerName, type UpdateOptions, Updater } from "../nn/updater.js";
import type { Variable } from "../nn/variable.js";
import type { Random } from "../random.js";
import { pipeline } from "../runtime/pipeline.js";
import { mapInTurns } from "../turns.js";

export interface LoopSettings {
  readonly optimizer: OptimizerName;
  /** The largest norm of the whole gradient; 0 is off. */
  readonly clip: number;
  /** Examples a batch. */
  readonly batch: number;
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
  batches(epoch: number): Iterable<() => Batch>;
  /** Records the forward pass. */
  loss(tape: Tape, batch: Batch): Variable;
  /** What a batch with this loss adds to the epoch's summed loss, and to its examples. */
  tally(batch: Batch, loss: number): { sum: number; examples: number };
  /** Where this kind of model departs from the optimiser's defaults. */
  readonly update?: Pick<UpdateOptions, "weightDecay" | "betas">;
  /** Multiplies the rate for one batch. */
  rateFactor?(batch: Batch, epoch: number): number;
  /** Gives a score, alone or with a loss. Without it, the last epoch is the best. */
  validate?(signal?: AbortSignal): Promise<number | Validation>;
}

export interface Validation {
  /** Higher is better. */
  readonly score: number;
  /** For a task whose score is not its loss. */
  readonly validLoss?: number;
  /** For a task whose score gives partial credit: the share of answers that are wholly right. */
  readonly exactMatch?: number;
}

export interface EpochProgress {
  readonly epoch: number;
  readonly examples: number;
  /** The mean over the epoch so far. */
  readonly loss: number;
}

export interface EpochResult extends EpochProgress, Partial<Validation> {
  /** Counts building batches, but not validating or saving. */
  readonly seconds: number;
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
  readonly optimizer: Updater;
  /** The epochs that have ended. */
  results: readonly EpochResult[] = [];
  /** Absent between epochs. */
  place?: Place;

  constructor(
    readonly task: Task<Batch>,
    private readonly settings: LoopSettings,
  ) {
    const { optimizer: rule, clip, batch } = settings;
    // RMSProp's usual epsilon belongs to the summed loss, and the loss here is the mean.
    const epsilon = rule === "rmsprop" ? 1e-8 / batch ** 2 : undefined;
    this.optimizer = new Updater(task.parameters, { rule, clip, epsilon, ...task.update });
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
    const all = await mapInTurns(this.task.batches(this.epoch), (build) => build);
    if (batches > 0) random.state = now;
    return all.slice(batches);
  }

  private async step(batch: Batch, rate: number): Promise<{ sum: number; examples: number }> {
    const { task } = this;
    const [[loss]] = await task.parameters.device.run((step) => {
      const loss = compact(task.loss(new Tape(step, task.random), batch));
      this.optimizer.update(loss, rate * (task.rateFactor?.(batch, this.epoch) ?? 1));
      return [loss.value];
    });
    return task.tally(batch, loss);
  }

  private endEpoch({ examples, sum, seconds }: Place, validation?: number | Validation): EpochResult {
    const { score, validLoss, exactMatch }: Partial<Validation> =
      typeof validation === "object" ? validation : { score: validation };
    if (!Number.isFinite((score ?? 0) + (validLoss ?? 0))) throw diverged("the validation score", this.epoch);
    const best = this.results.findLast(({ kept }) => kept)?.score ?? Number.NEGATIVE_INFINITY;
    const kept = score === undefined || score > best;
    const result = { epoch: this.epoch, examples, loss: sum / examples, seconds, score, validLoss, exactMatch, kept };
    [this.results, this.place] = [[...this.results, result], undefined];
    return result;
  }
}

export function diverged(what: string, epoch: number): DynctxError {
  return new DynctxError(
    "DIVERGED",
    `Training stopped in epoch ${epoch}: ${what} is not finite. Lower ${option("rate")} or ${option("clip")}.`,
  );
}
