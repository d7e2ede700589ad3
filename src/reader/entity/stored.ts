// The entity reader's part of a model file. Its options name the parts of a variant, and need not name the variant.

import { z } from "zod";
import { InputError, validate } from "../../io/input.js";
import type { ModelFile } from "../../io/model-file.js";
import { DAMAGED } from "../../io/safetensors.js";
import type { ModelSettings } from "../defaults.js";
import type { WordTable } from "../match/words.js";
import { type SlotDescription, WITH_SLOTS } from "../slots.js";
import { ENTITY_VARIANT_NAMES, ENTITY_VARIANTS, type EntityVariant, type Parts } from "./variants.js";

export interface EntityDescription extends SlotDescription {
  /** With match features. */
  readonly wordTable?: WordTable;
}

const IDF = "idf";

const partsSchema = z.object({
  byway: z.boolean(),
  maxPooling: z.boolean(),
  matchFeatures: z.boolean().default(false),
});

const matchingSchema = z.object({
  normalization: z.object({ suffixes: z.array(z.string()).max(100), letters: z.int().min(1) }),
});

export function partsOf({ variant }: ModelSettings): Parts {
  return ENTITY_VARIANTS[variant as EntityVariant];
}

export function store({ settings, wordTable }: EntityDescription): Pick<ModelFile, "options" | "weights"> {
  return {
    options: { ...partsOf(settings), normalization: wordTable?.normalization },
    weights: new Map(wordTable && [[IDF, { shape: [wordTable.idf.length], data: wordTable.idf }]]),
  };
}

export function restore(file: Required<ModelFile>, settings: ModelSettings): EntityDescription {
  const { byway, maxPooling, matchFeatures } = validate(partsSchema, file.options, DAMAGED);
  const variant = ENTITY_VARIANT_NAMES.find((name) => {
    const parts = ENTITY_VARIANTS[name];
    return parts.byway === byway && parts.maxPooling === maxPooling && parts.matchFeatures === matchFeatures;
  });
  const { network = true } = settings;
  if (!variant || !(network || matchFeatures)) throw new InputError(`its options name no variant. ${DAMAGED}`);
  const description = WITH_SLOTS.restore(file, { ...settings, network, variant });
  if (!matchFeatures) return description;

  const idf = file.weights.get(IDF)?.data.slice(); // floats that cannot shrink are quicker to read
  if (idf?.length !== file.vocabulary.length || idf.some((value) => value < 0)) {
    throw new InputError(`expected a tensor "${IDF}" of ${file.vocabulary.length} numbers from 0 up. ${DAMAGED}`);
  }
  return { ...description, wordTable: { ...validate(matchingSchema, file.options, DAMAGED), idf } };
}
