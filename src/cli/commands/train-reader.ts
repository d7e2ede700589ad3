import type { EpochReport, TrainingPlan } from "../../index.js";
import { DEFAULT_RATES, DEFAULTS, MOST_PRACTICE } from "../../reader/defaults.js";
import { ENTITY_DEFAULTS } from "../../reader/entity/variants.js";
import { VARIANT_NAMES } from "../../reader/registry.js";
import { ADAPTING_DEFAULTS, ADAPTING_RATES, EPOCHS, SPAN_DEFAULTS, SPAN_RATES } from "../../reader/span/defaults.js";
import { percent } from "../../report/markup.js";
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
import { counted, note, noteCounts, noteCoverage, noteDevice } from "../output.js";
import { learningOptions, RUN_OPTIONS, runTraining } from "../training.js";

const FILES = {
  train: {
    ...path("Questions: a file, a folder or an archive; with span answers, one file or several"),
    array: true,
    demandOption: true,
  },
  valid: { ...path("Questions that choose the epoch to keep"), array: true },
  ...QUOTING_OPTION,
  ...RUN_OPTIONS,
  init: path("Go on from this model's weights and vocabulary, or from built-in"),
  vectors: VECTORS_OPTION,
} as const;

const SETTINGS = {
  preset: choice("The settings of the variant's paper; other options override them", ["paper"]),
  variant: {
    ...choice("The model; the defaults below are those of the first five", VARIANT_NAMES),
    defaultDescription: `${DEFAULTS.variant}, or span for span answers`,
  },
  network: {
    type: "boolean",
    describe: "--no-network leaves matched its match features alone",
    defaultDescription: "true",
  },
  dim: number("The size of every vector", DEFAULTS.dim),
  epochs: number("Passes over the questions", `until validation stops improving, at most ${DEFAULTS.epochs}`),
  patience: number(
    "Stop after this many epochs without a better one; 0 is off",
    `${DEFAULTS.patience}, or 0 with --epochs`,
  ),
  practice: number(
    "Passes over questions made from the passages, before the first epoch",
    `up to ${MOST_PRACTICE} for matched`,
  ),
  batch: number("Questions a batch", DEFAULTS.batch),
  ...learningOptions(DEFAULTS, DEFAULT_RATES),
  "match-rate-factor": number("The match features learn at this many times --rate", ENTITY_DEFAULTS.matchRateFactor),
  dropout: number("Dropout on word embeddings", DEFAULTS.dropout),
  "min-count": number("Rarer words become <unk>", DEFAULTS.minCount),
  "shuffle-entities": {
    type: "boolean",
    describe: "Permute each passage's entity slots; --no-shuffle-entities does not",
    defaultDescription: "true",
  },
} as const;

const SPAN_SETTINGS = {
  "max-pooling": {
    type: "boolean",
    describe: "Let a token learn from the other mentions of its entity; --no-max-pooling does not",
    defaultDescription: "true",
  },
  unanswerable: number("The chance that a question also makes one without an answer", SPAN_DEFAULTS.unanswerable),
} as const;

const SPAN_NOTE = [
  `The variant span has its own defaults: --optimizer ${SPAN_DEFAULTS.optimizer} --rate ${SPAN_RATES.muon}`,
  `--batch ${SPAN_DEFAULTS.batch} --dropout ${SPAN_DEFAULTS.dropout} --clip ${SPAN_DEFAULTS.clip} --patience 0, and`,
  `${EPOCHS.fresh.least} to ${EPOCHS.fresh.most} epochs, by the number of questions.`,
  `With --init they are --rate ${ADAPTING_RATES.muon} --batch ${ADAPTING_DEFAULTS.batch}, and`,
  `${EPOCHS.adapting.least} to ${EPOCHS.adapting.most} epochs.`,
].join(" ");

export const trainReader = command({
  command: "reader",
  describe: "Train a reader on questions with span answers, or with a blank",
  greedy: true,
  gathers: true,
  builder: (parser) =>
    parser
      .options({ ...FILES, ...SETTINGS, ...SPAN_SETTINGS, ...DEVICE_OPTIONS, ...JSON_OPTION })
      .group(Object.keys(FILES), "Files:")
      .group(Object.keys(SETTINGS), "Training:")
      .group(Object.keys(SPAN_SETTINGS), "The variant span:")
      .epilogue(SPAN_NOTE),
  async handler({ json, ...args }) {
    const library = await import("../../index.js");
    await runTraining({ ...args, json }, describe, (run) =>
      library.trainReader({ ...args, ...run, onStart: notePlan }),
    );
  },
});

function notePlan({
  device,
  settings,
  data,
  vectors,
  questions,
  vocabularySize,
  unanswerable,
  validUnanswerable,
  validLeftOut,
  setAside,
}: TrainingPlan): void {
  noteDevice(device);
  data.forEach(noteCounts);
  if (vectors) noteCoverage(vectors);
  const model = `${settings.variant}, d = ${settings.dim}, ${counted(vocabularySize, "token")} in the vocabulary`;
  const epochs = counted(settings.epochs, "epoch");
  const stopsEarly = settings.patience > 0 && validUnanswerable !== undefined;
  const duration = stopsEarly ? `until validation stops improving, for at most ${epochs}` : `for ${epochs}`;
  if (setAside) {
    const share = `${counted(setAside.passages, "passage")} with ${counted(setAside.questions, "question")}`;
    note(`Set aside for validation: ${share}. Pass --valid or --epochs to train on them all.`);
  }
  note(`Training on ${counted(questions, "question")} ${duration} (${model}).`);
  if (settings.practice)
    note(`First it practises on questions made from the passages, ${counted(settings.practice, "time")} over.`);
  if (unanswerable)
    note(`Left out: ${counted(unanswerable, "question")} whose answer is missing or not in the passage.`);
  if (validLeftOut)
    note(`Left out: ${counted(validLeftOut, "validation question")} whose answer is not in the passage.`);
  if (validUnanswerable) {
    note(`Counted as wrong: ${counted(validUnanswerable, "validation question")} whose answer is not in the passage.`);
  }
}

function describe(report: EpochReport): string {
  const { epoch, loss, validLoss, validAccuracy, validExactMatch, trainQuestionsPerSecond, kept } = report;
  const itsLoss = validLoss === null ? "" : ` (loss ${validLoss.toFixed(4)})`;
  const exact = typeof validExactMatch === "number" ? ` F1 and ${percent(validExactMatch)} exact match` : "";
  const validation = validAccuracy === null ? "" : `, validation ${percent(validAccuracy)}${exact}${itsLoss}`;
  const speed = `${counted(trainQuestionsPerSecond, "question")} a second`;
  return `Epoch ${epoch}: loss ${loss.toFixed(4)}${validation}, ${speed}${kept ? ", saved" : ""}`;
}
