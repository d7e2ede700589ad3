// What the commands of dynctx-train share.

import { constants } from "node:os";
import { DEFAULT_CHECKPOINT_MINUTES, OPTIMIZERS, type OptimizerName } from "../training/defaults.js";
import type { RunOptions } from "../training/fit.js";
import { choice, number, path } from "./options.js";
import { counted, note, report } from "./output.js";

export const RUN_OPTIONS = {
  out: { ...path("The model file to write; a checkpoint, log and curve go beside it"), demandOption: true },
  force: { type: "boolean", describe: "Replace these files if they exist" },
  resume: { type: "boolean", describe: "Go on from the checkpoint, if there is one" },
  "checkpoint-minutes": number("The time between checkpoints within an epoch", DEFAULT_CHECKPOINT_MINUTES),
} as const;

/** The options that mean the same for both models, described with one model's defaults. */
export function learningOptions(
  defaults: { optimizer: OptimizerName; rateDecay: number; clip: number; seed: number },
  rates: Record<OptimizerName, number>,
) {
  return {
    optimizer: choice("The update rule", OPTIMIZERS, defaults.optimizer),
    rate: number("The learning rate", OPTIMIZERS.map((optimizer) => `${rates[optimizer]} for ${optimizer}`).join(", ")),
    "rate-decay": number("Multiplies the rate after each epoch", defaults.rateDecay),
    clip: number("The gradient's largest norm; 0 is off", defaults.clip),
    seed: number("One seed gives one model, bit for bit", defaults.seed),
  };
}

const STOPPING_SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Ctrl-C and SIGTERM abort the work's signal, so that it can save and stop; a second one ends the process at once. */
export function stoppable<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const release = (): void => {
    for (const name of STOPPING_SIGNALS) process.off(name, stop);
  };
  const stop = (name: NodeJS.Signals): void => {
    // A terminal's Ctrl-C reaches npx too, which passes it on: the two come together, and count as one.
    setTimeout(release, 500).unref();
    process.exitCode = 128 + constants.signals[name];
    controller.abort(name);
  };
  for (const name of STOPPING_SIGNALS) process.on(name, stop);
  return work(controller.signal).finally(release);
}

/** Reports a run as it goes. */
export async function runTraining<Report>(
  { out, json }: { readonly out: string; readonly json?: boolean },
  describe: (report: Report) => string,
  train: (options: RunOptions<Report>) => Promise<{ readonly bestEpoch: number }>,
): Promise<void> {
  const { withProgress } = await import("./progress.js");
  const { bestEpoch } = await stoppable((signal) =>
    withProgress((progress) =>
      train({
        signal,
        onResume: ({ epoch, done }) =>
          note(`Resuming after ${counted(epoch - 1, "epoch")}${done > 0 ? ` and ${counted(done, "example")}` : ""}.`),
        onProgress: (now) =>
          progress.update(`${now.epoch > 0 ? `epoch ${now.epoch}` : "practice"}, loss ${now.loss.toFixed(3)}`, now),
        onEpoch: (epoch) => report(json ? JSON.stringify(epoch) : describe(epoch)),
      }),
    ),
  );
  note(`${out} holds the model of epoch ${bestEpoch}.`);
}
