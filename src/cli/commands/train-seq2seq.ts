import type { PairSource, TranslatorEpochReport, TranslatorTrainingPlan } from "../../index.js";
import { LIMITS } from "../../io/limits.js";
import { optionError } from "../../options.js";
import { ATTENTIONS, CELLS, DEFAULT_RATES, DEFAULTS, TOKENIZERS, VALID_METRICS } from "../../seq2seq/defaults.js";
import {
  choice,
  command,
  DEVICE_OPTIONS,
  JSON_OPTION,
  number,
  path,
  QUOTING_OPTION,
  VECTORS_OPTION,
} from "../options.js";
import { counted, note, noteCoverage, noteDevice } from "../output.js";
import { learningOptions, RUN_OPTIONS, runTraining } from "../training.js";

const FILES = {
  train: { ...path("SOURCE TARGET, aligned by line; or one TSV or CSV file"), array: true, demandOption: true },
  valid: { ...path("Pairs that choose the epoch to keep, given likewise"), array: true },
  ...QUOTING_OPTION,
  ...RUN_OPTIONS,
  init: path("Go on from this model's weights, options and vocabularies"),
  vectors: VECTORS_OPTION,
} as const;

const MODEL = {
  preset: choice("The paper's settings; other options override them", ["paper"]),
  dim: number("The size of every vector", DEFAULTS.dim),
  layers: number("Layers of the encoder, and of the decoder", DEFAULTS.layers),
  attention: choice("How the decoder scores the encoder's states", ATTENTIONS, DEFAULTS.attention),
  "feed-context": { type: "boolean", describe: "Feed the context into the decoder's recurrence" },
  cell: choice("The recurrent cell", CELLS, DEFAULTS.cell),
  bidirectional: {
    type: "boolean",
    describe: "Read the source both ways; --no-bidirectional does not",
    defaultDescription: "true",
  },
  tied: {
    type: "boolean",
    describe: "Embed target words by the output layer's matrix; --no-tied does not",
    defaultDescription: "true, or false with --vectors",
  },
  tokenizer: choice("subword and word take raw text; space takes tokenised text", TOKENIZERS, DEFAULTS.tokenizer),
  subwords: number("Pieces to learn for each language, beyond characters", DEFAULTS.subwords),
  "min-count": number("Rarer words become <unk>; with subwords, rarer characters become bytes", DEFAULTS.minCount),
  protect: {
    type: "boolean",
    describe: "Carry numbers, placeholders, tags, URLs and emoji over unchanged; --no-protect takes them for words",
    defaultDescription: "true",
  },
} as const;

const TRAINING = {
  epochs: number("Passes over the pairs", DEFAULTS.epochs),
  "valid-metric": choice("What is measured on --valid, and chooses the epoch", VALID_METRICS, DEFAULTS.validMetric),
  patience: number("Stop after this many epochs without a better one; 0 is off", 0),
  batch: number("Pairs a batch", DEFAULTS.batch),
  ...learningOptions(DEFAULTS, DEFAULT_RATES),
  cooldown: number("The last share of training, over which the rate falls to zero", DEFAULTS.cooldown),
  dropout: number("Dropout on embeddings and before the output layer", DEFAULTS.dropout),
  "label-smoothing": number("The share of each target spread over all words", DEFAULTS.labelSmoothing),
  "head-start": {
    type: "boolean",
    describe: "Start from weights and rates that learn faster; --no-head-start does not",
    defaultDescription: "true",
  },
} as const;

export const trainSeq2seq = command({
  command: "seq2seq",
  describe: "Train the translator on sentence pairs",
  greedy: true,
  builder: (parser) =>
    parser
      .options({ ...FILES, ...MODEL, ...TRAINING, ...DEVICE_OPTIONS, ...JSON_OPTION })
      .group(Object.keys(FILES), "Files:")
      .group(Object.keys(MODEL), "Model:")
      .group(Object.keys(TRAINING), "Training:"),
  async handler({ json, ...args }) {
    const pairs = { train: pairSource("train", args.train), valid: args.valid && pairSource("valid", args.valid) };
    const { trainTranslator } = await import("../../index.js");
    await runTraining({ ...args, json }, describe, (run) =>
      trainTranslator({ ...args, ...pairs, ...run, onStart: notePlan }),
    );
  },
});

function pairSource(option: string, paths: readonly string[]): PairSource {
  if (paths.length === 1) return paths[0];
  if (paths.length === 2) return { source: paths[0], target: paths[1] };
  throw optionError(option, `expected SOURCE TARGET or one table, got ${paths.length} files.`);
}

function notePlan({
  device,
  settings,
  vocabularySizes,
  vectors,
  pairs,
  unusable,
  validUnusable,
}: TranslatorTrainingPlan): void {
  noteDevice(device);
  if (vectors) noteCoverage(vectors);
  const vocabularies = `vocabularies of ${vocabularySizes.source} and ${vocabularySizes.target}`;
  note(
    `Training on ${counted(pairs, "pair")} for ${counted(settings.epochs, "epoch")} (d = ${settings.dim}, ${vocabularies}).`,
  );
  const reason = `with a side that is empty or longer than ${counted(LIMITS.translatedTokens, "token")}`;
  if (unusable) note(`Left out: ${counted(unusable, "pair")} ${reason}.`);
  if (validUnusable) note(`Left out: ${counted(validUnusable, "validation pair")} ${reason}.`);
}

function describe(report: TranslatorEpochReport): string {
  const { epoch, loss, validLoss, validBleu, validChrf, trainPairsPerSecond, kept } = report;
  const figures = { validation: validLoss?.toFixed(4), BLEU: validBleu?.toFixed(2), chrF: validChrf?.toFixed(2) };
  const validation = Object.entries(figures)
    .map(([name, value]) => (value ? `, ${name} ${value}` : ""))
    .join("");
  const speed = `${counted(trainPairsPerSecond, "pair")} a second`;
  return `Epoch ${epoch}: loss ${loss.toFixed(4)}${validation}, ${speed}${kept ? ", saved" : ""}`;
}
