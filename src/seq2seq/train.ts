import { loadPairs, type PairSource } from "../data/parallel/pairs.js";
import { contentsOfVectors, loadVectors, type VectorCoverage, type WordVectors } from "../data/vectors/vectors.js";
import { option } from "../errors.js";
import type { TableOptions } from "../io/quoting.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { probe } from "../nn/probe.js";
import { checkOptions, optionError } from "../options.js";
import { Random } from "../random.js";
import { chooseDevice, type DeviceChoice, type DeviceOptions, forInference } from "../runtime/choose-device.js";
import { fit, type Recipe, type RunOptions } from "../training/fit.js";
import type { Contents, Identity } from "../training/identity.js";
import { TRAINING_OPTIONS } from "../training/options.js";
import { checkStart, type StartOptions } from "../training/start.js";
import type { EncodedPair } from "./batch.js";
import { type Corpus, corpusOf, learnLanguages } from "./corpus.js";
import { DEFAULTS, type TranslatorSettings } from "./defaults.js";
import { TranslatorModel } from "./model.js";
import { FIRST_DEFAULTS, resolveSettings, SETTINGS_OPTIONS, type SettingsOptions, withoutImplied } from "./settings.js";
import { type Languages, readTranslator, type StoredTranslator, vocabularyOf, writeTranslator } from "./stored.js";
import { boundsOf, type TrainingBatch, translatorTask } from "./task.js";
import { Translator } from "./translator.js";
import { SCORE_AXES, type ValidationReport, validationReport, validator } from "./validation.js";

export interface TranslatorTrainOptions
  extends SettingsOptions,
    StartOptions,
    TableOptions,
    DeviceOptions,
    RunOptions<TranslatorEpochReport> {
  readonly train: PairSource;
  /** Chooses the epoch that is kept. Without it, the last one is. */
  readonly valid?: PairSource;
  readonly onStart?: (plan: TranslatorTrainingPlan) => void;
}

export interface TranslatorTrainingPlan {
  readonly settings: TranslatorSettings;
  readonly device: DeviceChoice;
  readonly vocabularySizes: { readonly source: number; readonly target: number };
  readonly vectors?: VectorCoverage;
  /** The pairs of an epoch. */
  readonly pairs: number;
  /** Training pairs that are left out, because a side is empty or past `LIMITS.translatedTokens`. */
  readonly unusable: number;
  readonly validUnusable?: number;
}

export interface TranslatorEpochReport extends ValidationReport {
  readonly epoch: number;
  /** The mean over target tokens, with dropout and label smoothing. */
  readonly loss: number;
  /** Counts building batches, but not loading, validating or saving. */
  readonly trainPairsPerSecond: number;
  /** Whether this is the best epoch so far. */
  readonly kept: boolean;
}

export interface TranslatorTraining {
  /** The best epoch's model. With no epochs, it is the untrained one. */
  readonly translator: Translator;
  readonly bestEpoch: number;
  readonly epochs: readonly TranslatorEpochReport[];
}

interface Job {
  readonly plan: TranslatorTrainingPlan;
  readonly languages: Languages;
  readonly pairs: readonly EncodedPair[];
  readonly valid?: Corpus;
  /** Whether it goes on with a run that version 0.1.0 began. */
  readonly isOldRun: boolean;
  readonly initial?: StoredTranslator;
  readonly vectors?: WordVectors;
}

export async function trainTranslator(options: TranslatorTrainOptions): Promise<TranslatorTraining> {
  checkOptions({ ...TRAINING_OPTIONS, ...TABLE_OPTIONS, ...SETTINGS_OPTIONS }, options);
  const { model, ...outcome } = await fit(
    async (resumed) => recipeFor(await loadJob(options, resumed), options),
    options,
  );
  return { translator: model, ...outcome };
}

/** Everything that can be found wrong before the work starts, the quickest checks first. */
async function loadJob(options: TranslatorTrainOptions, resumed?: Identity): Promise<Job> {
  const watching = options.patience ? "patience" : (options.validMetric ?? "loss") !== "loss" && "validMetric";
  if (watching && options.valid === undefined) throw optionError(watching, `it needs ${option("valid")}.`);
  const isOldRun = resumed !== undefined && !("layers" in resumed.options);
  const initial = options.init === undefined ? undefined : await readTranslator(options.init);
  // Word vectors need a target embedding to go into.
  const defaults = isOldRun ? FIRST_DEFAULTS : { ...DEFAULTS, tied: options.vectors === undefined };
  const settings = resolveSettings(options, initial?.settings, defaults);
  const device = await chooseDevice(options, "training", probe);
  await checkStart(options, settings.dim);
  const validText = options.valid === undefined ? undefined : await loadPairs(options.valid, options);
  const text = await loadPairs(options.train, options);
  const languages = initial?.languages ?? (await learnLanguages(text, settings));
  const { pairs } = await corpusOf(text, languages);
  const valid = validText && (await corpusOf(validText, languages));
  const words = vocabularyOf(languages).map((token) => token.trim());
  const vectors = options.vectors === undefined ? undefined : await loadVectors(options.vectors, words, settings.dim);
  const plan = {
    settings,
    device,
    vocabularySizes: { source: languages.source.tokens.length, target: languages.target.tokens.length },
    vectors: vectors?.coverage,
    pairs: pairs.length,
    unusable: text.sources.length - pairs.length,
    validUnusable: validText && valid && validText.sources.length - valid.pairs.length,
  };
  return { plan, languages, pairs, valid, isOldRun, initial, vectors };
}

function recipeFor(
  job: Job,
  options: TranslatorTrainOptions,
): Recipe<TrainingBatch, Translator, TranslatorEpochReport> {
  const { plan, languages, pairs, valid, isOldRun, initial, vectors } = job;
  const { settings } = plan;
  // A checkpoint counts batches, which that version bounded only in pairs.
  const bounds = isOldRun ? { sentences: settings.batch, tokens: Number.POSITIVE_INFINITY } : boundsOf(settings.batch);
  return {
    kind: "seq2seq",
    settings: isOldRun ? withoutImplied(settings) : settings,
    device: plan.device,
    total: plan.pairs,
    inputs: {
      train: contentsOf(pairs, languages),
      valid: valid && contentsOf(valid.pairs, languages),
      vectors: vectors && contentsOfVectors(vectors),
    },
    announce: () => options.onStart?.(plan),
    async task(device) {
      const random = new Random(settings.seed);
      const model = new TranslatorModel(device, settings, languages, true);
      return {
        ...translatorTask(model, pairs, settings, bounds, random),
        initialize: () => (initial ? model.load(initial) : model.initialize(random, pairs, vectors)),
        validate: valid && validator(model, valid, settings),
      };
    },
    write: (path, weights) => writeTranslator(path, { settings, languages, weights }),
    open: (weights) => Translator.open({ settings, languages, weights }, forInference(plan.device, options)),
    scoreAxis: SCORE_AXES[settings.validMetric],
    report: ({ epoch, loss, score, validLoss, examples, seconds, kept }) => ({
      epoch,
      loss,
      ...validationReport(settings.validMetric, { score, validLoss }),
      trainPairsPerSecond: examples / seconds,
      kept,
    }),
  };
}

function* contentsOf(pairs: readonly EncodedPair[], languages: Languages): Contents {
  yield* vocabularyOf(languages);
  for (const pair of pairs) yield pair.join(" ");
}
