// Imports nothing, so that --help can show these at no cost.

export const DEFAULTS = { method: "meaning", resamples: 1000, seed: 1, significance: 0.05, threshold: 25 } as const;

/** As in chrF: people mind what a translation leaves out more than what it adds. */
export const TRANSLATION_BETA = 2;

export const BLEU_TOKENIZERS = ["13a", "intl", "zh", "char", "none"] as const;

/** What can be wrong with a line, whatever its score. */
export const CHECKS = ["empty", "numbers", "placeholders", "tags", "urls"] as const;
export type Check = (typeof CHECKS)[number];
