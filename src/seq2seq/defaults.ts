// Nothing heavy is imported here, because --help prints these.

import type { TokenizerSettings } from "../text/tokenizer.js";
import type { OptimizerName } from "../training/defaults.js";
import type { LoopSettings } from "../training/loop.js";

export const ATTENTIONS = ["general", "dot", "additive", "none"] as const;
export const CELLS = ["lstm", "rnn"] as const;
export const TOKENIZERS = ["subword", "word", "space"] as const;
export const VALID_METRICS = ["loss", "bleu", "chrf"] as const;
export const MOST_LAYERS = 8;

export interface Architecture {
  /** The size of every vector. */
  readonly dim: number;
  /** Of the encoder, and of the decoder. */
  readonly layers: number;
  /** How a decoder state scores an encoder state. With "none" the last encoder state is the only context. */
  readonly attention: (typeof ATTENTIONS)[number];
  /** Whether the context comes from the state before, and enters the recurrence. */
  readonly feedContext: boolean;
  readonly cell: (typeof CELLS)[number];
  /** Whether a second encoder reads the source from its end, and adds its states to the first one's. */
  readonly bidirectional: boolean;
  /** Whether the target embedding is a multiple of the output layer's matrix. */
  readonly tied: boolean;
}

export interface TranslatorSettings extends Architecture, TokenizerSettings, LoopSettings {
  /** Whether numbers, placeholders, tags and the like go through slots, and no-break spaces are learnt. */
  readonly protect: boolean;
  /** What chooses the epoch that is kept. */
  readonly validMetric: (typeof VALID_METRICS)[number];
  /** The share of the elements of the embeddings, and of the output layer's input, that training zeroes. */
  readonly dropout: number;
  /** The share of each target that is spread over the whole vocabulary. */
  readonly labelSmoothing: number;
  /** The last share of training, over which the rate falls in a line to zero. */
  readonly cooldown: number;
  /** Whether the first weights and the rates are those of head-start.ts, or plain. */
  readonly headStart: boolean;
  readonly seed: number;
}

export const DEFAULTS: Omit<TranslatorSettings, "rate"> = {
  dim: 256,
  layers: 1,
  attention: "general",
  feedContext: false,
  cell: "lstm",
  bidirectional: true,
  tied: true,
  tokenizer: "subword",
  subwords: 4000,
  minCount: 2,
  protect: true,
  epochs: 8,
  patience: 0,
  validMetric: "loss",
  batch: 128,
  optimizer: "muon",
  rateDecay: 1,
  cooldown: 0.8,
  dropout: 0.3,
  labelSmoothing: 0.1,
  headStart: true,
  clip: 5,
  seed: 1,
};

export const DEFAULT_RATES: Record<OptimizerName, number> = { adam: 3e-3, rmsprop: 1e-4, sgd: 1, muon: 6e-3 };
export const DEFAULT_BEAM = 5;
export const PICTURED_SENTENCES = 20;

export const PAPER_PRESET: Partial<TranslatorSettings> = {
  attention: "dot",
  bidirectional: false,
  tied: false,
  tokenizer: "word",
  minCount: 1,
  protect: false,
  epochs: 10,
  batch: 64,
  optimizer: "adam",
  cooldown: 0,
  dropout: 0.2,
  labelSmoothing: 0,
  headStart: false,
};
