// What the score, similarity and correlate commands share.

import type { Interval } from "../index.js";
import { BLEU_TOKENIZERS, DEFAULTS } from "../metrics/defaults.js";
import { isOutOfHundred, METHOD_NAMES, METHODS, type Method } from "../metrics/methods.js";
import { choice, number, path } from "./options.js";

const NEED_MODEL = METHOD_NAMES.filter((name) => METHODS[name].encoder === "needed").join(" and ");

export const METHOD_OPTIONS = {
  method: {
    ...choice(`The score; only ${NEED_MODEL} need a model`, METHOD_NAMES),
    defaultDescription: `${DEFAULTS.method}, or aligned with a model or source`,
  },
  tokenizer: {
    ...choice("How BLEU finds words", BLEU_TOKENIZERS),
    defaultDescription: "13a, or zh or char for text without spaces",
  },
  "ter-asian": { type: "boolean", describe: "Let TER part Chinese and Japanese characters" },
  model: path("A translator from the sentences' language, whose encoder to use"),
} as const;

export const RESAMPLING_OPTIONS = {
  resamples: number("Draws for intervals and tests; 0 is off", DEFAULTS.resamples),
  seed: number("Fixes every random draw", DEFAULTS.seed),
};

/** Some scores run to 100 and the others to 1, so both get four digits. */
export function decimalsOf(method: Method = DEFAULTS.method): number {
  return isOutOfHundred(method) ? 2 : 4;
}

export function formatInterval([low, high]: Interval, decimals: number): string {
  return `${low.toFixed(decimals)} to ${high.toFixed(decimals)}`;
}
