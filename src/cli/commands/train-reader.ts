import type { EpochReport, TrainingPlan } from "../../index.js";
import { DEFAULT_RATES, DEFAULTS, MOST_PRACTICE } from "../../reader/defaults.js";
import { ENTITY_DEFAULTS } from "../../reader/entity/variants.js";
import { VARIANT_NAMES } from "../../reader/registry.js";
import { percent } from "../../report/markup.js";
import { choice, command, DEVICE_OPTIONS, JSON_OPTION, number, path, VECTORS_OPTION } from "../options.js";
import { counted, note, noteCounts, noteCoverage, noteDevice } from "../output.js";
import { learningOptions, RUN_OPTIONS, runTraining } from "../training.js";

const FILES = {
  train: { ...path("Questions: a file, a folder or an archive"), demandOption: true },
  valid: path("Questions that choose the epoch to keep"),
  ...RUN_OPTIONS,
  init: path("Go on from this model's weights, options and vocabulary"),
  vectors: VECTORS_OPTION,
} as const;

const SETTINGS = {
  preset: choice("The settings of the variant's paper; other options override them", ["paper"]),
  variant: choice("The model; the defaults below are those of the first five", VARIANT_NAMES, DEFAULTS.variant),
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

export const trainReader = command({
  command: "reader",
  describe: "Train a reader on fill-in-the-blank questions",
  builder: (parser) =>
    parser
      .options({ ...FILES, ...SETTINGS, ...DEVICE_OPTIONS, ...JSON_OPTION })
      .group(Object.keys(FILES), "Files:")
      .group(Object.keys(SETTINGS), "Training:"),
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
  if (validUnanswerable) {
    note(`Counted as wrong: ${counted(validUnanswerable, "validation question")} whose answer is not in the passage.`);
  }
}

function describe({ epoch, loss, validLoss, validAccuracy, trainQuestionsPerSecond, kept }: EpochReport): string {
  const itsLoss = validLoss === null ? "" : ` (loss ${validLoss.toFixed(4)})`;
  const validation = validAccuracy === null ? "" : `, validation ${percent(validAccuracy)}${itsLoss}`;
  const speed = `${counted(trainQuestionsPerSecond, "question")} a second`;
  return `Epoch ${epoch}: loss ${loss.toFixed(4)}${validation}, ${speed}${kept ? ", saved" : ""}`;
}
