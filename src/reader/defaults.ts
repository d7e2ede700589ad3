// Nothing heavy is imported here, because --help prints these.

import type { OptimizerName } from "../training/defaults.js";
import type { LoopSettings } from "../training/loop.js";
import type { Architecture } from "./architectures/entity.js";

export const VARIANTS = {
  basic: { byway: false, maxPooling: false, matchFeatures: false },
  byway: { byway: true, maxPooling: false, matchFeatures: false },
  "max-pooling": { byway: false, maxPooling: true, matchFeatures: false },
  full: { byway: true, maxPooling: true, matchFeatures: false },
  matched: { byway: true, maxPooling: true, matchFeatures: true },
} as const satisfies Record<string, Architecture & { matchFeatures: boolean }>;

export type Variant = keyof typeof VARIANTS;
export const VARIANT_NAMES = Object.keys(VARIANTS) as Variant[];

export interface ReaderSettings extends LoopSettings {
  readonly variant: Variant;
  /** False leaves `matched` with its match features alone. */
  readonly network: boolean;
  readonly patience: number;
  /** The match features' layers learn at this many times `rate`. */
  readonly matchRateFactor: number;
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

export const DEFAULTS: Omit<ReaderSettings, "rate"> = {
  variant: "matched",
  network: true,
  dim: 64,
  epochs: 30,
  patience: 3,
  matchRateFactor: 5,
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

/** The authors clip the summed loss's gradient at 10, and the loss here is the mean. */
export function paperPreset(batch = 50): Partial<ReaderSettings> {
  return {
    variant: "full",
    dim: 300,
    epochs: 5,
    batch,
    optimizer: "rmsprop",
    rate: 1e-4,
    rateDecay: 0.5,
    dropout: 0.3,
    clip: 10 / batch,
    minCount: 1,
  };
}
