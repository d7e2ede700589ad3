// BLEU and TER count words, which some scripts do not set apart.

import type { BleuTokenizer } from "./bleu.js";

const SAMPLED_LINES = 200;
const OTHER = ["Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"].map((name) => `\\p{sc=${name}}`);
const UNSPACED = `[\\p{sc=Han}${OTHER.join("")}]`;
const RUN = new RegExp(`${UNSPACED}+( (?=${UNSPACED}))?`, "gu");

/** Enough of a text, from all over it, to tell how it is written. */
export function sampleOf(lines: readonly (string | null)[]): string {
  const step = Math.ceil(lines.length / SAMPLED_LINES);
  return lines
    .filter((_, at) => at % step === 0)
    .map((line) => line?.slice(0, 1000))
    .join("\n");
}

/** `zh` for Chinese, `char` for Japanese, Thai and the like, and `13a` for any text whose words have spaces between. */
export function tokenizerFor(lines: readonly (string | null)[]): Extract<BleuTokenizer, "13a" | "zh" | "char"> {
  const sample = sampleOf(lines);
  const runs = sample.match(RUN)?.join("") ?? "";
  const unspaced = runs.replaceAll(" ", "");
  // A few quoted names do not make a text Chinese. One that was segmented has a space every few characters.
  const isSegmented = runs.length - unspaced.length > unspaced.length / 8;
  if (unspaced.length <= sample.length / 10 || isSegmented) return "13a";
  return unspaced.replace(/\p{sc=Han}/gu, "").length > unspaced.length / 20 ? "char" : "zh";
}
