import { loadPairs, type PairSource, type Pairs } from "../data/parallel/pairs.js";
import { contentsOfVectors, loadVectors, type VectorCoverage, type WordVectors } from "../data/vectors/vectors.js";
import { DynctxError } from "../errors.js";
import { LIMITS } from "../io/limits.js";
import type { TableOptions } from "../io/quoting.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { probe } from "../nn/probe.js";
import { checkOptions } from "../options.js";
import { Random } from "../random.js";
import { chooseDevice, type DeviceChoice, type DeviceOptions, forInference } from "../runtime/choose-device.js";
import { Tokenizer } from "../text/tokenizer.js";
import { fit, type Recipe, type RunOptions } from "../training/fit.js";
import type { Contents } from "../training/identity.js";
import { TRAINING_OPTIONS } from "../training/options.js";
import { checkStart, type StartOptions } from "../training/start.js";
import { giveTurn, isOverdue } from "../turns.js";
import type { EncodedPair } from "./batch.js";
import type { TranslatorSettings } from "./defaults.js";
import { TranslatorModel } from "./model.js";
import { resolveSettings, SETTINGS_OPTIONS, type SettingsOptions } from "./settings.js";
import { type Languages, readTranslator, type StoredTranslator, vocabularyOf, writeTranslator } from "./stored.js";
import { meanLoss, type TrainingBatch, translatorTask } from "./task.js";
import { Translator } from "./translator.js";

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

export interface TranslatorEpochReport {
  readonly epoch: number;
  /** The mean over target tokens, with dropout and label smoothing. */
  readonly loss: number;
  /** The cross-entropy per target token, or null without `valid`. */
  readonly validLoss: number | null;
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
  readonly valid?: readonly EncodedPair[];
  readonly initial?: StoredTranslator;
  readonly vectors?: WordVectors;
}

export async function trainTranslator(options: TranslatorTrainOptions): Promise<TranslatorTraining> {
  checkOptions({ ...TRAINING_OPTIONS, ...TABLE_OPTIONS, ...SETTINGS_OPTIONS }, options);
  const { model, ...outcome } = await fit(async () => recipeFor(await loadJob(options), options), options);
  return { translator: model, ...outcome };
}

/** Everything that can be found wrong before the work starts, the quickest checks first. */
async function loadJob(options: TranslatorTrainOptions): Promise<Job> {
  const initial = options.init === undefined ? undefined : await readTranslator(options.init);
  const settings = resolveSettings(options, initial?.settings);
  const device = await chooseDevice(options, "training", probe);
  await checkStart(options, settings.dim);
  const validText = options.valid === undefined ? undefined : await loadPairs(options.valid, options);
  const text = await loadPairs(options.train, options);
  const languages = initial?.languages ?? {
    source: await Tokenizer.learn(text.sources, settings),
    target: await Tokenizer.learn(text.targets, settings),
  };
  const [pairs, valid] = [await usable(text, languages), validText && (await usable(validText, languages))];
  const words = vocabularyOf(languages).map((token) => token.trim());
  const vectors = options.vectors === undefined ? undefined : await loadVectors(options.vectors, words, settings.dim);
  const plan = {
    settings,
    device,
    vocabularySizes: { source: languages.source.tokens.length, target: languages.target.tokens.length },
    vectors: vectors?.coverage,
    pairs: pairs.length,
    unusable: text.sources.length - pairs.length,
    validUnusable: validText && valid && validText.sources.length - valid.length,
  };
  return { plan, languages, pairs, valid, initial, vectors };
}

async function usable({ name, sources, targets }: Pairs, { source, target }: Languages): Promise<EncodedPair[]> {
  const pairs: EncodedPair[] = [];
  for (const [at, text] of sources.entries()) {
    const pair = [source.encode(text), target.encode(targets[at])] as const;
    if (pair.every(({ length }) => length > 0 && length <= LIMITS.translatedTokens)) pairs.push(pair);
    if (isOverdue()) await giveTurn();
  }
  if (pairs.length > 0) return pairs;
  const remedy = `Give one sentence a line, of 1 to ${LIMITS.translatedTokens} tokens on each side.`;
  throw new DynctxError("INVALID_DATA", `No usable pair in ${name}. ${remedy}`);
}

function recipeFor(
  job: Job,
  options: TranslatorTrainOptions,
): Recipe<TrainingBatch, Translator, TranslatorEpochReport> {
  const { plan, languages, pairs, valid, initial, vectors } = job;
  const { settings } = plan;
  return {
    kind: "seq2seq",
    settings,
    device: plan.device,
    total: plan.pairs,
    inputs: {
      train: contentsOf(pairs, languages),
      valid: valid && contentsOf(valid, languages),
      vectors: vectors && contentsOfVectors(vectors),
    },
    announce: () => options.onStart?.(plan),
    async task(device) {
      const random = new Random(settings.seed);
      const model = new TranslatorModel(device, settings, languages, true);
      return {
        ...translatorTask(model, pairs, settings, random),
        initialize: () => (initial ? model.load(initial) : model.initialize(random, pairs, vectors)),
        validate: valid && (async (signal) => -(await meanLoss(model, valid, settings.batch, signal))),
      };
    },
    write: (path, weights) => writeTranslator(path, { settings, languages, weights }),
    open: (weights) => Translator.open({ settings, languages, weights }, forInference(plan.device, options)),
    scoreAxis: { title: "Validation loss", factor: -1 },
    report: ({ epoch, loss, score, examples, seconds, kept }) => ({
      epoch,
      loss,
      validLoss: score === undefined ? null : -score,
      trainPairsPerSecond: examples / seconds,
      kept,
    }),
  };
}

function* contentsOf(pairs: readonly EncodedPair[], languages: Languages): Contents {
  yield* vocabularyOf(languages);
  for (const pair of pairs) yield pair.join(" ");
}
