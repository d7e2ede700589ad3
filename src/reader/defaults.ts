// Nothing heavy is imported here, because --help prints these.

import type { OptimizerName } from "../training/defaults.js";
import type { LoopSettings } from "../training/loop.js";
import type { EntitySettings } from "./entity/variants.js";
import type { Variant } from "./registry.js";
import type { SpanSettings } from "./span/defaults.js";

export interface ReaderSettings extends LoopSettings, Partial<EntitySettings>, Partial<SpanSettings> {
  readonly variant: Variant;
  readonly patience: number;
  /** Passes over questions made from the passages, before the first epoch. By default the data's size decides. */
  readonly practice?: number;
  /** The size of every vector. */
  readonly dim: number;
  /** The share of the word embeddings' elements that training zeroes. */
  readonly dropout: number;
  /** Rarer words become `<unk>`. */
  readonly minCount: number;
  readonly seed: number;
  /** Whether each passage draws a new permutation of the entity slots in training. */
  readonly shuffleEntities: boolean;
}

/** A model always knows its shape, and may know how it was trained. */
export type ModelSettings = Pick<ReaderSettings, "variant" | "dim"> & Partial<ReaderSettings>;

/** An architecture may depart from these. */
export const DEFAULTS: Omit<ReaderSettings, "rate"> = {
  variant: "matched",
  dim: 64,
  epochs: 30,
  patience: 3,
  batch: 50,
  optimizer: "adam",
  rateDecay: 1,
  dropout: 0.3,
  clip: 10,
  minCount: 5,
  seed: 1,
  shuffleEntities: true,
};

export const DEFAULT_RATES: Record<OptimizerName, number> = { adam: 1e-3, rmsprop: 1e-4, sgd: 0.1, muon: 3e-3 };
export const MOST_PRACTICE = 12;
export const DEFAULT_ANSWERING_BATCH = 256;
