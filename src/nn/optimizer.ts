import { z } from "zod";
import { DynctxError } from "../errors.js";
import { Random } from "../random.js";
import { misuse } from "../runtime/misuse.js";
import { kindOf, optionsOf, SHARE } from "./checks.js";
import { compact } from "./columns.js";
import { Model } from "./model.js";
import { Tape } from "./tape.js";
import { type UpdateOptions, Updater } from "./updater.js";
import type { Variable } from "./variable.js";

export interface OptimizerOptions extends UpdateOptions {
  readonly rate: number;
  /** For dropout's masks: 1. */
  readonly seed?: number;
}

const OPTIONS = {
  rule: z.enum(["sgd", "adam", "rmsprop", "muon"]),
  rate: z.number().min(0),
  clip: z.number().min(0).optional(),
  weightDecay: z.number().min(0).optional(),
  betas: z.tuple([SHARE, SHARE]).optional(),
  epsilon: z.number().positive().optional(),
  seed: z.uint32().default(1),
};

/** Trains a model's weights. Declare all its layers first. */
export class Optimizer {
  /** It may be changed between steps. */
  rate: number;
  private readonly updater: Updater;
  private readonly random: Random;

  constructor(
    private readonly model: Model,
    options: OptimizerOptions,
  ) {
    if (!(model instanceof Model)) throw misuse("Optimizer", "a Model", kindOf(model));
    if (!model.trainable) throw misuse("Optimizer", "a model that learns", "a frozen one");
    const { rate, seed, ...rest } = optionsOf("Optimizer", OPTIONS, options);
    this.rate = rate;
    this.random = new Random(seed);
    this.updater = new Updater(model, rest);
  }

  /**
   * Records `record`'s ops, their gradients and one update, and queues them at once. It resolves to the loss. Steps
   * run in the order of the calls, so the next may be recorded before this one has ended.
   */
  async step(record: (tape: Tape) => Variable): Promise<number> {
    const { model } = this;
    const { rate } = optionsOf("step", { rate: OPTIONS.rate }, { rate: this.rate });
    model.checkDevice("step");
    let undo = (): void => {};
    const queued = model.device.run((step) => {
      const tape = new Tape(step, this.random);
      model.checkUsable("step", tape);
      const loss = tape.checkOwn("step", tape.record("step", record));
      if (!model.isUsedOn(tape)) throw misuse("step", "a loss from the layers of its model", "one that uses none");
      const { value } = compact(loss);
      undo = this.updater.update(loss, rate);
      return [value];
    });
    const [[loss]] = await queued.catch((error) => {
      undo();
      throw error;
    });
    if (Number.isFinite(loss)) return loss;
    const remedy = "Load or initialise the weights again, and check the inputs or lower the rate.";
    throw new DynctxError("DIVERGED", `step: expected a finite loss, got ${loss}. ${remedy}`);
  }
}
