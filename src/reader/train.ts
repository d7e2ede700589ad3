import type { ClozeSource } from "../data/cloze/load.js";
import { type SpanSource, taskOf } from "../data/questions/load.js";
import type { VectorCoverage } from "../data/vectors/vectors.js";
import { probe } from "../nn/probe.js";
import { checkOptions } from "../options.js";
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
import { spanCourse } from "./span/course.js";
import { learntOf, readReader, type StoredReader, writeReader } from "./stored.js";

export interface TrainOptions extends SettingsOptions, StartOptions, DeviceOptions, RunOptions<EpochReport> {
  readonly train: ClozeSource | SpanSource;
  /** Chooses the epoch that is kept. Without it, passages are set aside; with `epochs` or a preset, the last is kept. */
  readonly valid?: ClozeSource | SpanSource;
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
  /** The mean cross-entropy of the validation questions, or null without them. */
  readonly validLoss: number | null;
  /** From 0 to 1, or null without `valid`. */
  readonly validAccuracy: number | null;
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
  checkOptions({ ...TRAINING_OPTIONS, ...(await settingsOptions()) }, options);
  const { model, ...outcome } = await fit(
    async (resumed) => recipeFor(await loadJob(options, resumed), options),
    options,
  );
  return { reader: model, ...outcome };
}

/** Everything that can be found wrong before the work starts, the quickest checks first. */
async function loadJob(options: TrainOptions, resumed?: Identity): Promise<Job> {
  const initial = options.init === undefined ? undefined : await readReader(options.init);
  const hasSpans = (await taskOf(options.train as SpanSource)) === "span";
  const variant = options.variant ?? (hasSpans && !initial ? "span" : undefined);
  const chosen = await resolveSettings({ ...options, variant }, initial?.description.settings);
  const architecture = await architectureOf(chosen);
  const device = await chooseDevice(options, "training", probe);
  await checkStart(options);
  await architecture.check?.(chosen, options.vectors);
  const course = hasSpans
    ? await spanCourse(options as Parameters<typeof spanCourse>[0])
    : await clozeCourse(
        options as Parameters<typeof clozeCourse>[0],
        resumed?.setAside ?? chosen.patience > 0,
        chosen.seed,
      );
  const practice = chosen.practice ?? (architecture.practises?.(chosen) ? course.practice : 0);
  const settings = { ...chosen, practice };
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
    report: reportOf,
    scoreAxis: { title: `Validation ${course.measure} (%)`, factor: 100 },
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
