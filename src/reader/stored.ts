import { z } from "zod";
import { Vocabulary } from "../data/cloze/vocabulary.js";
import { InputError, validate } from "../io/input.js";
import { readModelFile, writeModelFile } from "../io/model-file.js";
import { DAMAGED } from "../io/safetensors.js";
import type { Weights } from "../io/weights.js";
import { dimSchema } from "../training/settings.js";
import { VARIANT_NAMES, VARIANTS } from "./defaults.js";
import type { WordTable } from "./match/words.js";
import { type ModelSettings, settingsSchema } from "./settings.js";

/** All of a reader that training does not change. */
export interface ReaderDescription {
  readonly settings: ModelSettings;
  readonly vocabulary: Vocabulary;
  /** With match features. */
  readonly wordTable?: WordTable;
}

/** A reader on the host. */
export interface StoredReader extends ReaderDescription {
  readonly weights: Weights;
  /** The file that it came from, for messages. */
  readonly path?: string;
}

const IDF = "idf";

const optionsSchema = settingsSchema.omit({ variant: true }).extend({
  dim: dimSchema,
  byway: z.boolean(),
  maxPooling: z.boolean(),
  matchFeatures: z.boolean().default(false),
  network: z.boolean().default(true),
});

const matchingSchema = z.object({
  normalization: z.object({ suffixes: z.array(z.string()).max(100), letters: z.int().min(1) }),
});

/** Leaves the weights behind, so that their memory can be freed. */
export function descriptionOf({ settings, vocabulary, wordTable }: ReaderDescription): ReaderDescription {
  return { settings, vocabulary, wordTable };
}

export function readReader(path: string): Promise<StoredReader> {
  return readModelFile(path, "reader", ({ options, vocabulary, weights }) => {
    const { byway, maxPooling, matchFeatures, ...settings } = validate(optionsSchema, options, DAMAGED);
    const variant = VARIANT_NAMES.find((name) => {
      const parts = VARIANTS[name];
      return parts.byway === byway && parts.maxPooling === maxPooling && parts.matchFeatures === matchFeatures;
    });
    if (!variant || !(settings.network || matchFeatures))
      throw new InputError(`its options name no variant. ${DAMAGED}`);
    const stored = { settings: { ...settings, variant }, vocabulary: new Vocabulary(vocabulary), weights, path };
    if (!matchFeatures) return stored;

    const idf = weights.get(IDF)?.data.slice(); // floats that cannot shrink are quicker to read
    if (idf?.length !== vocabulary.length || idf.some((value) => value < 0)) {
      throw new InputError(`expected a tensor "${IDF}" of ${vocabulary.length} numbers from 0 up. ${DAMAGED}`);
    }
    const wordTable = { ...validate(matchingSchema, options, DAMAGED), idf };
    return { ...stored, wordTable, weights: learntOf(weights) };
  });
}

export function writeReader(path: string, { settings, vocabulary, wordTable, weights }: StoredReader): Promise<void> {
  const options = { ...settings, ...VARIANTS[settings.variant], normalization: wordTable?.normalization };
  const tensors = new Map(weights);
  if (wordTable) tensors.set(IDF, { shape: [wordTable.idf.length], data: wordTable.idf });
  return writeModelFile(path, { kind: "reader", options, vocabulary: vocabulary.tokens, weights: tensors });
}

/** A model file's tensors without the one that is counted. */
export function learntOf(weights: Weights): Weights {
  return new Map([...weights].filter(([name]) => name !== IDF));
}
