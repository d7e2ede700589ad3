import { access } from "node:fs/promises";
import { DynctxError, option } from "../errors.js";
import { withOutputs } from "../io/outputs.js";
import { checkNotInputs, trainingInputs } from "../io/overwriting.js";
import { optionError } from "../options.js";
import { DEFAULT_CHECKPOINT_MINUTES } from "./defaults.js";

export interface RunFileOptions {
  /** A model file, written after each epoch that is the best so far. A checkpoint, log and curve go beside it. */
  readonly out?: string;
  /** Lets them replace existing files. */
  readonly force?: boolean;
  /** Goes on from the checkpoint beside `out`, or starts if there is none yet. */
  readonly resume?: boolean;
  /** The time between checkpoints within an epoch. */
  readonly checkpointMinutes?: number;
}

export interface RunFiles {
  readonly model: string;
  readonly checkpoint: string;
  readonly log: string;
  readonly curve: string;
  /** Whether to go on from the checkpoint. */
  readonly resuming: boolean;
  readonly checkpointSeconds: number;
}

/** Checks and locks a run's outputs before `work` starts. Without `out`, a run has none. */
export async function withRunFiles<Result>(
  options: RunFileOptions,
  work: (files?: RunFiles) => Promise<Result>,
): Promise<Result> {
  const { out, force, resume = false, checkpointMinutes = DEFAULT_CHECKPOINT_MINUTES } = options;
  if (out === undefined && resume) throw optionError("resume", `it needs ${option("out")}, which names the run.`);
  if (out === undefined) return work();
  const stem = out.replace(/\.safetensors$/i, "");
  const paths = { model: out, checkpoint: `${stem}.checkpoint`, log: `${stem}.log.jsonl`, curve: `${stem}.curve.svg` };
  await checkNotInputs(Object.values(paths), [], trainingInputs(options));
  return withOutputs(Object.values(paths), { force: true }, async () => {
    const existing: string[] = [];
    for (const path of Object.values(paths)) if (await exists(path)) existing.push(path);
    const saved = existing.includes(paths.checkpoint);
    if (existing.length > 0 && !force && !(saved && resume)) {
      const goOn = saved ? `${option("resume", true)} to go on or ` : "";
      const remedy = `Choose another name, or pass ${goOn}${option("force", true)} to replace it.`;
      const lack = resume ? `, but there is no ${paths.checkpoint} to resume from` : "";
      throw new DynctxError("FILE", `${existing[0]} exists${lack}. ${remedy}`);
    }
    return work({ ...paths, resuming: saved && resume, checkpointSeconds: 60 * checkpointMinutes });
  });
}

export function exists(path: string): Promise<boolean> {
  return access(path).then(
    () => true,
    () => false,
  );
}
