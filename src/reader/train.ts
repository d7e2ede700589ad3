import { type ClozeSource, loadForTraining, type SetCounts } from "../data/cloze/load.js";
import type { VectorCoverage } from "../data/vectors/vectors.js";
import { DynctxError } from "../errors.js";
import { probe } from "../nn/probe.js";
import { checkOptions } from "../options.js";
import { Random } from "../random.js";
import { chooseDevice, type DeviceChoice, type DeviceOptions, forInference } from "../runtime/choose-device.js";
import { fit, type Recipe, type RunOptions } from "../training/fit.js";
import type { Identity } from "../training/identity.js";
import type { EpochResult, Validation } from "../training/loop.js";
import { TRAINING_OPTIONS } from "../training/options.js";
import { checkStart, type StartOptions } from "../training/start.js";
import type { Created } from "./architecture.js";
import { countQuestions, type Examples, setAside } from "./cloze/batching.js";
import { mark } from "./cloze/evaluation.js";
import { defaultPractice, practise } from "./cloze/practice.js";
import { answerable, contentsOf, readerTask, type TrainingBatch } from "./cloze/task.js";
import type { ReaderSettings } from "./defaults.js";
import { ReaderModel } from "./model.js";
import { Reader } from "./reader.js";
import { architectureOf } from "./registry.js";
import { resolveSettings, type SettingsOptions, settingsOptions } from "./settings.js";
import { learntOf, readReader, type StoredReader, writeReader } from "./stored.js";

export interface TrainOptions extends SettingsOptions, StartOptions, DeviceOptions, RunOptions<EpochReport> {
  readonly train: ClozeSource;
  /** Chooses the epoch that is kept. Without it, passages are set aside; with `epochs` or a preset, the last is kept. */
  readonly valid?: ClozeSource;
  readonly onStart?: (plan: TrainingPlan) => void;
}

export interface TrainingPlan {
  readonly settings: ReaderSettings;
  readonly device: DeviceChoice;
  readonly vocabularySize: number;
  /** What was loaded: the training questions, and then any validation ones. */
  readonly data: readonly SetCounts[];
  readonly vectors?: VectorCoverage;
  /** What was taken from the training data to validate on. */
  readonly setAside?: { readonly passages: number; readonly questions: number };
  /** The questions of an epoch. */
  readonly questions: number;
  /** Training questions that are left out, because their answer is missing or not in the passage. */
  readonly unanswerable: number;
  /** Validation questions that count as wrong, because their answer is not in the passage. */
  readonly validUnanswerable?: number;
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
  readonly set: Examples;
  readonly valid?: Examples;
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
  const chosen = await resolveSettings(options, initial?.description.settings);
  const architecture = await architectureOf(chosen);
  const device = await chooseDevice(options, "training", probe);
  await checkStart(options);
  await architecture.check?.(chosen, options.vectors);
  const { set, valid, counts } = await loadData(options, resumed?.setAside ?? chosen.patience > 0, chosen.seed);
  const practice = chosen.practice ?? (architecture.practises?.(chosen) ? defaultPractice(set) : 0);
  const settings = { ...chosen, practice };
  const created: Created = initial
    ? { description: { ...initial.description, settings } }
    : await architecture.create(settings, set, options.vectors);
  const plan = {
    settings,
    device,
    vocabularySize: created.description.vocabulary.tokens.length,
    vectors: created.vectors?.coverage,
    ...counts,
  };
  return { plan, created, set, valid, initial };
}

type Counts = Pick<TrainingPlan, "data" | "setAside" | "questions" | "unanswerable" | "validUnanswerable">;

async function loadData(
  options: TrainOptions,
  maySetAside: boolean,
  seed: number,
): Promise<Pick<Job, "set" | "valid"> & { counts: Counts }> {
  const { set, valid } = await loadForTraining(options.train, options.valid, options.signal);
  const usable = answerable(set);
  const questions = countQuestions(usable);
  if (questions === 0) {
    const remedy = 'Training needs questions whose "answer" is an entity of their passage, such as "@entity7".';
    throw new DynctxError("INVALID_DATA", `Nothing to learn from in ${set.name}. ${remedy}`);
  }
  const counts = {
    data: valid ? [set.counts, valid.counts] : [set.counts],
    questions,
    unanswerable: set.questionCount - questions,
    validUnanswerable: valid && valid.questionCount - countQuestions(answerable(valid)),
  };
  const { rest, drawn } = setAside(!valid && maySetAside ? usable : [], new Random(seed));
  if (drawn.length === 0) return { set, valid, counts };
  const taken = { passages: drawn.length, questions: countQuestions(drawn) };
  return {
    set: { lexicon: set.lexicon, passages: rest },
    valid: { lexicon: set.lexicon, passages: drawn },
    counts: { ...counts, setAside: taken, questions: questions - taken.questions, validUnanswerable: 0 },
  };
}

function recipeFor(job: Job, options: TrainOptions): Recipe<TrainingBatch, Reader, EpochReport> {
  const { plan, created, set, valid, initial } = job;
  const { description } = created;
  const { settings } = plan;
  return {
    kind: "reader",
    settings,
    device: plan.device,
    total: plan.questions,
    inputs: {
      train: contentsOf(set),
      valid: valid && contentsOf(valid),
      init: initial?.description.vocabulary.tokens,
      vectors: created.vectors?.contents,
    },
    setAside: plan.setAside !== undefined,
    announce: () => options.onStart?.(plan),
    async task(device) {
      const random = new Random(settings.seed);
      const model = await ReaderModel.on(device, description, true);
      const task = await readerTask(model, set, settings.batch, random);
      return {
        ...task,
        async initialize() {
          const weights = initial?.weights ?? (await model.parameters.randomWeights(random));
          created.initialize?.(weights);
          await model.parameters.take(weights, initial?.path);
          await practise(task, settings, options);
        },
        validate: valid && ((signal) => validate(model, valid, signal)),
      };
    },
    write: (path, weights) => writeReader(path, { description, weights }),
    open: async (weights) =>
      Reader.open({ description, weights: await learntOf(description, weights) }, forInference(plan.device, options)),
    report: reportOf,
    scoreAxis: { title: "Validation accuracy (%)", factor: 100 },
  };
}

async function validate(model: ReaderModel, valid: Examples, signal?: AbortSignal): Promise<Validation> {
  const { right, loss } = await mark([model], valid, { signal });
  return { score: right.size / countQuestions(valid.passages), validLoss: loss ?? undefined };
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
