import { z } from "zod";
import type { ClozeSource } from "../data/cloze/load.js";
import type { SpanSource } from "../data/questions/load.js";
import type { VectorCoverage } from "../data/vectors/vectors.js";
import type { TableOptions } from "../io/quoting.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { probe } from "../nn/probe.js";
import { checkOptions, optionError } from "../options.js";
import { Random } from "../random.js";
import { chooseDevice, type DeviceChoice, type DeviceOptions, forInference } from "../runtime/choose-device.js";
import { fit, type Recipe, type RunOptions } from "../training/fit.js";
import type { Identity } from "../training/identity.js";
import type { EpochResult } from "../training/loop.js";
import { TRAINING_OPTIONS } from "../training/options.js";
import { checkStart, type StartOptions } from "../training/start.js";
import type { Created } from "./architecture.js";
import { clozeCourse } from "./cloze/course.js";
import type { Course, DataCounts } from "./course.js";
import type { ReaderSettings } from "./defaults.js";
import { ReaderModel } from "./model.js";
import { Reader } from "./reader.js";
import { architectureOf } from "./registry.js";
import { resolveSettings, type SettingsOptions, settingsOptions } from "./settings.js";
import { sourcesOf } from "./sources.js";
import { spanCourse } from "./span/course.js";
import { builtInPath, learntOf, readReader, type StoredReader, writeReader } from "./stored.js";

export interface TrainOptions
  extends SettingsOptions,
    StartOptions,
    DeviceOptions,
    TableOptions,
    RunOptions<EpochReport> {
  /** A model file to go on from, or "built-in". */
  readonly init?: string;
  /** Questions with span answers may come from several files. */
  readonly train: ClozeSource | SpanSource;
  /** Chooses the epoch that is kept. Without it, passages are set aside; with `epochs` or a preset, the last is kept. */
  readonly valid?: ClozeSource | SpanSource;
  /** Trains on the long contexts of span data whole, at any cost in memory, where they would be cut into windows. */
  readonly wholeContexts?: boolean;
  readonly onStart?: (plan: TrainingPlan) => void;
}

export interface TrainingPlan extends DataCounts {
  readonly settings: ReaderSettings;
  readonly device: DeviceChoice;
  readonly vocabularySize: number;
  readonly vectors?: VectorCoverage;
}

export interface EpochReport {
  readonly epoch: number;
  readonly loss: number;
  /** The mean cross-entropy of the validation questions, or null without them and on span data. */
  readonly validLoss: number | null;
  /** What chooses the epoch, from 0 to 1, or null without `valid`. On span data it is F1. */
  readonly validAccuracy: number | null;
  /** On span data only. */
  readonly validF1?: number | null;
  readonly validExactMatch?: number | null;
  /** Counts building batches, but not loading, validating or saving. */
  readonly trainQuestionsPerSecond: number;
  /** Whether this is the best epoch so far. */
  readonly kept: boolean;
}

export interface Training {
  /** The best epoch's model. */
  readonly reader: Reader;
  readonly bestEpoch: number;
  readonly epochs: readonly EpochReport[];
}

interface Job {
  readonly plan: TrainingPlan;
  readonly created: Created;
  readonly course: Course;
  readonly initial?: StoredReader;
}

export async function trainReader(options: TrainOptions): Promise<Training> {
  checkOptions(
    { ...TRAINING_OPTIONS, ...TABLE_OPTIONS, wholeContexts: z.boolean().optional(), ...(await settingsOptions()) },
    options,
  );
  const { model, ...outcome } = await fit(
    async (resumed) => recipeFor(await loadJob(options, resumed), options),
    options,
  );
  return { reader: model, ...outcome };
}

/** Everything that can be found wrong before the work starts, the quickest checks first. */
async function loadJob(options: TrainOptions, resumed?: Identity): Promise<Job> {
  const { init } = options;
  const initial = init === undefined ? undefined : await readReader(init === "built-in" ? builtInPath() : init);
  const sources = await sourcesOf(options);
  const variant = options.variant ?? (sources.task === "span" && !initial ? "span" : undefined);
  const chosen = await resolveSettings({ ...options, variant }, initial?.description.settings);
  if (sources.task === "span") checkForSpans(chosen, options);
  const architecture = await architectureOf(chosen);
  const device = await chooseDevice(options, "training", probe);
  await checkStart(options);
  await architecture.check?.(chosen, options.vectors);
  const maySetAside = resumed?.setAside ?? chosen.patience > 0;
  const course = await (sources.task === "span"
    ? spanCourse(sources, maySetAside, chosen.seed)
    : clozeCourse(sources, maySetAside, chosen.seed));
  const settings = {
    ...chosen,
    practice: chosen.practice ?? (architecture.practises?.(chosen) ? course.practice : 0),
    epochs: options.epochs ?? architecture.epochsFor?.(course.counts.questions, initial !== undefined) ?? chosen.epochs,
  };
  const created: Created = initial
    ? { description: { ...initial.description, settings } }
    : await course.create(architecture, settings, options.vectors);
  const plan = {
    settings,
    device,
    vocabularySize: created.description.vocabulary.tokens.length,
    vectors: created.vectors?.coverage,
    ...course.counts,
  };
  return { plan, created, course, initial };
}

function checkForSpans({ variant, practice }: ReaderSettings, { init }: TrainOptions): void {
  const mismatch = "only fills blanks, and these questions have span answers.";
  if (variant !== "span" && init !== undefined) {
    throw optionError("init", `its variant, ${variant}, ${mismatch} Give a span reader, or leave it out.`);
  }
  if (variant !== "span") throw optionError("variant", `${variant} ${mismatch} Leave it out.`);
  if (practice) throw optionError("practice", "it is for cloze questions, and these have span answers. Leave it out.");
}

function recipeFor(job: Job, options: TrainOptions): Recipe<unknown, Reader, EpochReport> {
  const { plan, created, course, initial } = job;
  const { description } = created;
  const { settings } = plan;
  return {
    kind: "reader",
    settings,
    device: plan.device,
    total: plan.questions,
    inputs: {
      ...course.contents,
      init: initial?.description.vocabulary.tokens,
      vectors: created.vectors?.contents,
    },
    setAside: plan.setAside !== undefined,
    announce: () => options.onStart?.(plan),
    async task(device) {
      const random = new Random(settings.seed);
      const model = await ReaderModel.on(device, description, true);
      const task = await course.task(model, settings, random);
      return {
        ...task,
        async initialize() {
          const weights = initial?.weights ?? (await model.parameters.randomWeights(random));
          created.initialize?.(weights);
          await model.parameters.take(weights, initial?.path);
          await task.practise?.(options);
        },
      };
    },
    write: (path, weights) => writeReader(path, { description, weights }),
    open: async (weights) =>
      Reader.open({ description, weights: await learntOf(description, weights) }, forInference(plan.device, options)),
    report: (result) => ({ ...reportOf(result), ...(plan.task === "span" && spanFiguresOf(result)) }),
    scoreAxis: { title: `Validation ${plan.task === "span" ? "F1" : "accuracy"} (%)`, factor: 100 },
  };
}

function reportOf({ epoch, loss, score, validLoss, examples, seconds, kept }: EpochResult): EpochReport {
  return {
    epoch,
    loss,
    validLoss: validLoss ?? null,
    validAccuracy: score ?? null,
    trainQuestionsPerSecond: examples / seconds,
    kept,
  };
}

function spanFiguresOf({ score, exactMatch }: EpochResult): Pick<EpochReport, "validF1" | "validExactMatch"> {
  return { validF1: score ?? null, validExactMatch: exactMatch ?? null };
}
