// The rows of the paper's table 1, and this project's own. Nothing heavy is imported here, because --help prints these.

import type { ReaderSettings } from "../defaults.js";

/** Accuracies on CNN QA, from 0 to 1, after training on its 380,298 questions. */
export interface Published {
  readonly valid: number;
  readonly test: number;
}

export interface System {
  readonly settings: Pick<ReaderSettings, "variant" | "network">;
  readonly published?: Published;
  /** Whether it starts from word vectors. */
  readonly vectors?: boolean;
  /** For an ensemble: the row whose model is its first member. The others differ in their seed. */
  readonly ensembleOf?: string;
}

export const SYSTEMS = {
  basic: { settings: { variant: "basic" }, published: { valid: 0.585, test: 0.612 } },
  byway: { settings: { variant: "byway" }, published: { valid: 0.664, test: 0.67 } },
  "max-pooling": { settings: { variant: "max-pooling" }, published: { valid: 0.674, test: 0.683 } },
  full: { settings: { variant: "full" }, published: { valid: 0.675, test: 0.689 } },
  "full-vectors": { settings: { variant: "full" }, vectors: true, published: { valid: 0.681, test: 0.698 } },
  "deep-lstm": { settings: { variant: "deep-lstm" }, published: { valid: 0.55, test: 0.57 } },
  attentive: { settings: { variant: "attentive" }, published: { valid: 0.616, test: 0.63 } },
  impatient: { settings: { variant: "impatient" }, published: { valid: 0.618, test: 0.638 } },
  memory: { settings: { variant: "memory" }, published: { valid: 0.635, test: 0.684 } },
  "memory-ensemble": {
    settings: { variant: "memory" },
    ensembleOf: "memory",
    published: { valid: 0.662, test: 0.694 },
  },
  features: { settings: { variant: "matched", network: false } },
  matched: { settings: { variant: "matched" } },
} as const satisfies Record<string, System>;

export type SystemName = keyof typeof SYSTEMS;
export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];

/** As in the published ensemble. */
export const DEFAULT_MEMBERS = 11;
