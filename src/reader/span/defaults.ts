// Nothing heavy is imported here, because --help prints these.

export interface SpanSettings {
  /** Whether a token learns what the other mentions of its entity have read. */
  readonly maxPooling: boolean;
  /** For each question, the chance that an epoch also makes one without an answer from it. */
  readonly unanswerable: number;
}

export const SPAN_DEFAULTS = {
  dim: 64,
  epochs: 3,
  patience: 0,
  batch: 32,
  optimizer: "muon",
  dropout: 0.1,
  clip: 5,
  maxPooling: true,
  unanswerable: 0.25,
  matchRateFactor: 1,
} as const;
