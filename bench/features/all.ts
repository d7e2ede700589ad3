import { ASKING_FEATURES } from "./asking.js";
import type { Feature } from "./feature.js";
import { LAYER_FEATURES } from "./layers.js";
import { LOADING_FEATURES } from "./loading.js";
import { QUOTED_FEATURES } from "./quoted.js";
import { READER_FEATURES } from "./reader.js";
import { SCORING_FEATURES } from "./scoring.js";
import { SPAN_FEATURES } from "./span.js";
import { TRANSLATOR_FEATURES, TRANSLATOR_TRAINING } from "./translator.js";

export const FEATURES: readonly Feature[] = [
  ...READER_FEATURES,
  ...SPAN_FEATURES,
  ...ASKING_FEATURES,
  ...QUOTED_FEATURES,
  ...TRANSLATOR_FEATURES,
  ...LAYER_FEATURES,
  ...SCORING_FEATURES,
  ...LOADING_FEATURES,
];

/** Those that also run on a GPU, beside the reader's `ROWS`. */
export const GPU_FEATURES: readonly Feature[] = [...SPAN_FEATURES, ...TRANSLATOR_TRAINING];
