// A whole training run, the same for every kind of model: epochs, checkpoints, aborts, and the files that it leaves.

import { AbortError, DynctxError, hasCode, option, unlessAborted } from "../errors.js";
import { writeAtomically } from "../io/files.js";
import { readModelFile } from "../io/model-file.js";
import { discard, firstNonFinite, type Weights } from "../io/weights.js";
import { optionError } from "../options.js";
import { type DeviceChoice, withDevice } from "../runtime/choose-device.js";
import type { Device } from "../runtime/device.js";
import { readIdentity, restoreCheckpoint, saveCheckpoint } from "./checkpoint.js";
import { learningCurve, type ScoreAxis } from "./curve.js";
import { type Contents, type Identity, identify } from "./identity.js";
import { diverged, type EpochResult, Loop, type LoopSettings, type Task } from "./loop.js";
import { checkOwnModel, checksumAt } from "./own-model.js";
import { type RunFileOptions, type RunFiles, withRunFiles } from "./run-files.js";

/** What a kind of model brings to a run. */
export interface Recipe<Batch, Model, Report extends object> {
  /** As its model files name it. */
  readonly kind: string;
  readonly settings: LoopSettings;
  readonly device: DeviceChoice;
  /** The examples of an epoch, as progress counts them. */
  readonly total: number;
  /** By option name. A run resumes only on the same ones. */
  readonly inputs: Record<string, Contents | undefined>;
  /** Whether the validation data was taken from the training data. */
  readonly setAside?: boolean;
  announce?(): void;
  /** Declares the network. `initialize` gives it its first weights, unless a checkpoint does. */
  task(device: Device): Promise<Task<Batch> & { initialize(): Promise<void> }>;
  write(path: string, weights: Weights): Promise<void>;
  /** A model to use, on a device of its own. */
  open(weights: Weights): Promise<Model>;
  report(result: EpochResult): Report;
  readonly scoreAxis: ScoreAxis;
}

export interface TrainingProgress {
  readonly epoch: number;
  readonly done: number;
  readonly total: number;
  /** The mean over the epoch so far. */
  readonly loss: number;
}

export interface RunOptions<Report> extends RunFileOptions {
  /** Stops within a few batches. With `out`, a checkpoint is saved first. */
  readonly signal?: AbortSignal;
  /** Called when a checkpoint has been read, with the place that the run goes on from. */
  readonly onResume?: (place: Omit<TrainingProgress, "loss">) => void;
  /** Called after every batch. */
  readonly onProgress?: (progress: TrainingProgress) => void;
  /** Called when an epoch has been validated and saved. */
  readonly onEpoch?: (report: Report) => void;
}

export interface Fitted<Model, Report> {
  /** The best epoch's. */
  readonly model: Model;
  readonly bestEpoch: number;
  /** All of them, from before a resume too. */
  readonly epochs: readonly Report[];
}

/** Training stopped at a loss that is not finite. */
export class DivergedError<Model = unknown> extends DynctxError {
  constructor(
    message: string,
    /** The best model before that, if an epoch had ended. */
    readonly model?: Model,
  ) {
    super("DIVERGED", message);
  }
}

/** Checks and locks the outputs, then lets `loadRecipe` load the data, and trains. */
export function fit<Batch, Model, Report extends object>(
  loadRecipe: (resumed?: Identity) => Promise<Recipe<Batch, Model, Report>>,
  options: RunOptions<Report>,
): Promise<Fitted<Model, Report>> {
  return withRunFiles(options, async (files) => {
    const resumed = files?.resuming ? await readIdentity(files.checkpoint) : undefined;
    return follow(await unlessAborted(loadRecipe(resumed), options.signal), options, files);
  });
}

async function follow<Batch, Model, Report extends object>(
  recipe: Recipe<Batch, Model, Report>,
  options: RunOptions<Report>,
  files?: RunFiles,
): Promise<Fitted<Model, Report>> {
  recipe.announce?.();
  const run = new Run(recipe, options, files);
  try {
    const results = await withDevice(recipe.device, (device) => run.on(device));
    const { epoch, weights } = run.best as Best;
    return { model: await recipe.open(weights), bestEpoch: epoch, epochs: results.map(recipe.report) };
  } catch (error) {
    if (!hasCode(error, "DIVERGED")) throw error;
    if (!run.best) throw new DivergedError(`${error.message} No epoch had ended, so no model was kept.`);
    const kept = `The model of epoch ${run.best.epoch} is kept${files ? ` in ${files.model}` : ""}.`;
    throw new DivergedError(`${error.message} ${kept}`, await recipe.open(run.best.weights));
  }
}

/** Threads never change a result. Nor do patience and the number of epochs, unless the rate follows a schedule. */
async function identityOf<Batch>(recipe: Recipe<Batch, unknown, object>, task: Task<Batch>): Promise<Identity> {
  const { kind, settings, device, inputs, setAside } = recipe;
  const epochs = task.rateFactor && settings.epochs;
  const options = {
    kind,
    ...settings,
    epochs,
    patience: undefined,
    device: device.backend,
    precision: device.precision,
  };
  return { ...(await identify(options, inputs)), setAside };
}

interface Best {
  readonly epoch: number;
  readonly weights: Weights;
}

class Run<Batch, Report extends object> {
  best?: Best;
  private identified?: Promise<Identity>;

  constructor(
    private readonly recipe: Recipe<Batch, unknown, Report>,
    private readonly options: RunOptions<Report>,
    private readonly files?: RunFiles,
  ) {}

  async on(device: Device): Promise<readonly EpochResult[]> {
    const { recipe, files } = this;
    const task = await recipe.task(device);
    const loop = new Loop(task, recipe.settings);
    await (files?.resuming ? this.resume(loop, files) : task.initialize());
    if (recipe.settings.epochs === 0) {
      await this.save(loop);
      await this.publish(loop, { epoch: 0, kept: true });
    }
    while (!loop.finished) {
      const result = await this.advance(loop);
      // The checkpoint comes first, because the other files can be made again from it.
      await this.save(loop);
      if (!result) continue;
      await this.publish(loop, result);
      this.options.onEpoch?.(recipe.report(result));
    }
    return loop.results;
  }

  private identity({ task }: Loop<Batch>): Promise<Identity> {
    this.identified ??= identityOf(this.recipe, task);
    return this.identified;
  }

  private async save(loop: Loop<Batch>): Promise<void> {
    if (!this.files) return;
    const run = { identity: await this.identity(loop), model: await checksumAt(this.files.model) };
    await saveCheckpoint(this.files.checkpoint, loop, run);
  }

  private async advance(loop: Loop<Batch>): Promise<EpochResult | undefined> {
    const { files, recipe } = this;
    const { signal, onProgress } = this.options;
    try {
      return await loop.advance(files?.checkpointSeconds ?? Number.POSITIVE_INFINITY, {
        signal,
        onProgress: ({ epoch, examples, loss }) => onProgress?.({ epoch, done: examples, total: recipe.total, loss }),
      });
    } catch (error) {
      if (!files || !signal || !hasCode(error, "ABORTED")) throw error;
      await this.save(loop);
      const saved = `Training stopped in epoch ${loop.epoch}, and is saved in ${files.checkpoint}.`;
      throw new AbortError(signal, `${saved} Add ${option("resume", true)} to go on.`);
    }
  }

  /** Keeps the model of the epoch that has just ended if it is the best, and rewrites the log and the curve. */
  private async publish(
    { task, optimizer, results }: Loop<Batch>,
    { epoch, kept }: Pick<EpochResult, "epoch" | "kept">,
  ): Promise<void> {
    const { files, recipe } = this;
    if (kept) {
      // Unless the earlier best may still be needed, it makes room for this one.
      if (this.best && (await optimizer.isBounded())) discard(this.best.weights);
      // No loss has yet been computed from the epoch's last update.
      const weights = await task.parameters.read();
      const broken = await firstNonFinite(weights);
      if (broken) throw diverged(`"${broken}"`, epoch);
      this.best = { epoch, weights };
      if (files) await recipe.write(files.model, weights);
    }
    if (!files) return;
    const lines = results.map((result) => `${JSON.stringify(recipe.report(result))}\n`);
    await writeAtomically(files.log, lines.join(""));
    await writeAtomically(files.curve, learningCurve(results, recipe.scoreAxis));
  }

  private async resume(loop: Loop<Batch>, files: RunFiles): Promise<void> {
    const { kind, settings, total } = this.recipe;
    const run = await restoreCheckpoint(files.checkpoint, loop, await this.identity(loop));
    const { results, place } = loop;
    const begun = results.length + (place?.batches ? 1 : 0);
    if (begun > settings.epochs) throw optionError("epochs", `the run in ${files.checkpoint} has reached ${begun}.`);
    await checkOwnModel(files, kind, run, () => loop.task.parameters.read());
    this.options.onResume?.({ epoch: loop.epoch, done: place?.examples ?? 0, total });

    // The run may have been killed between an epoch's checkpoint and its other files.
    if (!place && results.length > 0) await this.publish(loop, results[results.length - 1]);
    const epoch = results.findLast(({ kept }) => kept)?.epoch;
    if (!epoch || this.best) return;
    this.best = { epoch, weights: await readModelFile(files.model, kind, ({ weights }) => weights) };
    await this.recipe.write(files.model, this.best.weights); // its options may now have more epochs
  }
}
