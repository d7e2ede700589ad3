// Trains and tests one system after another. Each is an ordinary run in one folder, which is all that resuming needs.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type ClozeSet, type ClozeSource, loadForTraining, loadQuestions } from "../../data/cloze/load.js";
import { vectorSize } from "../../data/vectors/file.js";
import { option } from "../../errors.js";
import { fileError } from "../../io/files.js";
import { anyData, callback } from "../../option-types.js";
import { checkOptions, only, optionError } from "../../options.js";
import type { DeviceOptions } from "../../runtime/choose-device.js";
import type { TrainingProgress } from "../../training/fit.js";
import { TRAINING_OPTIONS } from "../../training/options.js";
import { COMMON_SETTINGS, dimSchema } from "../../training/settings.js";
import type { Evaluation } from "../cloze/evaluation.js";
import { DEFAULTS } from "../defaults.js";
import type { Reader } from "../reader.js";
import { type TrainOptions, trainReader } from "../train.js";
import { DEFAULT_MEMBERS, type Published, SYSTEM_NAMES, SYSTEMS, type System, type SystemName } from "./systems.js";

type Shared = "vectors" | "preset" | "dim" | "epochs" | "seed" | "resume" | "force" | "signal";

export interface CompareOptions extends Pick<TrainOptions, Shared | "checkpointMinutes">, DeviceOptions {
  readonly train: ClozeSource;
  readonly valid?: ClozeSource;
  /** By default, the test split of `train`. */
  readonly test?: ClozeSource;
  /** A folder for every run's files. */
  readonly out: string;
  /** By default all, though `full-vectors` needs `vectors`. */
  readonly only?: readonly SystemName[];
  /** Of the ensemble. */
  readonly members?: number;
  readonly onProgress?: (progress: TrainingProgress & { readonly run: string }) => void;
  readonly onRow?: (row: SystemResult) => void;
}

export interface SystemResult {
  readonly system: SystemName;
  readonly published: Published | null;
  /** Null without validation, and for an ensemble whose members each set their own passages aside. */
  readonly validAccuracy: number | null;
  readonly test: Evaluation;
  /** For an ensemble these two are sums. The seconds leave out practice, validation and saving. */
  readonly epochs: number;
  readonly trainSeconds: number;
}

const { train, valid, vectors, init, onStart, onResume, onEpoch, onProgress, out, ...RUN_OPTIONS } = TRAINING_OPTIONS;
const FOR_EVERY_RUN = {
  ...RUN_OPTIONS,
  preset: z.literal("paper").optional(),
  dim: dimSchema.optional(),
  epochs: z.int().min(1).optional(),
};
const COMPARE_OPTIONS = {
  ...{ ...FOR_EVERY_RUN, train, valid, vectors, onProgress },
  test: anyData,
  out: z.string("name a folder for the models"),
  only: z.array(z.enum(SYSTEM_NAMES)).min(1).optional(),
  members: z.int().min(1).optional(),
  seed: COMMON_SETTINGS.seed.optional(),
  onRow: callback,
};

interface Run {
  readonly reader: Reader;
  readonly validAccuracy: number | null;
  readonly epochs: number;
  readonly seconds: number;
}

/** The paper's table 1 on any cloze questions. */
export async function compareReaders(options: CompareOptions): Promise<SystemResult[]> {
  checkOptions(COMPARE_OPTIONS, options);
  const { vectors, signal, out } = options;
  if (vectors === undefined && options.only?.includes("full-vectors")) {
    throw optionError("only", `full-vectors needs ${option("vectors")}.`);
  }
  const start = vectors === undefined ? undefined : { vectors, dim: await vectorSize(vectors) };
  const test = await loadTest(options);
  const { set, valid } = await loadForTraining(options.train, options.valid, signal);
  await mkdir(out, { recursive: true }).catch((error) => Promise.reject(fileError("write", out, error)));

  const table = new Table(options, { train: set, valid, test }, start);
  const results: SystemResult[] = [];
  for (const name of SYSTEM_NAMES) {
    if (options.only?.includes(name) === false || ("vectors" in SYSTEMS[name] && !start)) continue;
    const result = await table.row(name);
    results.push(result);
    options.onRow?.(result);
  }
  return results;
}

async function loadTest({ train, test, signal }: CompareOptions): Promise<ClozeSet> {
  const source = test ?? (typeof train === "string" ? train : undefined);
  const set = source === undefined ? undefined : await loadQuestions(source, { split: "test", signal });
  if (!set || (test === undefined && set.split !== "test")) {
    throw optionError("test", `${option("train")} is no download with a test split. Name the test questions.`);
  }
  set.checkLabelled();
  return set;
}

class Table {
  /** A run that two rows need is resumed, at its end, for the second. */
  private readonly finished = new Set<string>();

  constructor(
    private readonly options: CompareOptions,
    private readonly data: { readonly train: ClozeSet; readonly valid?: ClozeSet; readonly test: ClozeSet },
    private readonly fromVectors?: Pick<TrainOptions, "vectors" | "dim">,
  ) {}

  async row(name: SystemName): Promise<SystemResult> {
    const system: System = SYSTEMS[name];
    const { members = DEFAULT_MEMBERS, signal } = this.options;
    const runs: Run[] = [];
    try {
      while (runs.length < (system.ensembleOf ? members : 1)) {
        runs.push(await this.train(system.ensembleOf ?? name, system, runs.length));
      }
      const [reader, ...ensemble] = runs.map((run) => run.reader);
      const { valid, test } = this.data;
      const together = async () => (valid ? (await reader.evaluate(valid, { ensemble, signal })).accuracy : null);
      return {
        system: name,
        published: system.published ?? null,
        validAccuracy: ensemble.length > 0 ? await together() : runs[0].validAccuracy,
        test: await reader.evaluate(test, { ensemble, signal }),
        epochs: runs.reduce((sum, { epochs }) => sum + epochs, 0),
        trainSeconds: runs.reduce((sum, { seconds }) => sum + seconds, 0),
      };
    } finally {
      await Promise.all(runs.map(({ reader }) => reader.dispose()));
    }
  }

  private async train(name: string, system: System, member: number): Promise<Run> {
    const { options, data } = this;
    const run = member > 0 ? `${name}-${member + 1}` : name;
    let questions = 0;
    const { reader, epochs, bestEpoch } = await trainReader({
      ...only(FOR_EVERY_RUN, options),
      ...system.settings,
      ...(system.vectors && this.fromVectors),
      ...(this.finished.has(run) && { resume: true }),
      train: data.train,
      valid: data.valid,
      seed: ((options.seed ?? DEFAULTS.seed) + member) >>> 0,
      out: join(options.out, `${run}.safetensors`),
      onStart(plan) {
        questions = plan.questions;
      },
      onProgress: (progress) => options.onProgress?.({ ...progress, run }),
    });
    this.finished.add(run);
    const seconds = epochs.reduce((sum, epoch) => sum + questions / epoch.trainQuestionsPerSecond, 0);
    return { reader, validAccuracy: epochs[bestEpoch - 1].validAccuracy, epochs: epochs.length, seconds };
  }
}
