// Nothing heavy is imported here, because --help prints these.

export interface SpanSettings {
  /** Whether a token learns what the other mentions of its entity have read. */
  readonly maxPooling: boolean;
  /** For each question, the chance that an epoch also makes one without an answer from it. */
  readonly unanswerable: number;
}

export const SPAN_DEFAULTS = {
  dim: 64,
  patience: 0,
  batch: 32,
  optimizer: "muon",
  dropout: 0.1,
  clip: 5,
  maxPooling: true,
  unanswerable: 0.25,
  matchRateFactor: 1,
} as const;
export const SPAN_RATES = { muon: 6e-3, adam: 3e-3 };

/** For a run that goes on from a model, where they differ. */
export const ADAPTING_DEFAULTS = { batch: 16, matchRateFactor: 5 } as const;
export const ADAPTING_RATES = { muon: 1e-3, adam: 5e-4 };

/** A run takes as many epochs as it needs to see `examples` questions, within these bounds. */
export const EPOCHS = {
  fresh: { least: 3, most: 30, examples: 30_000 },
  adapting: { least: 2, most: 10, examples: 4000 },
};
