import type { Familiarity } from "../cloze/familiarity.js";
import { BLANK_ROW, UNKNOWN_ROW, type Word } from "./words.js";

/** From about the 3,000th word on. */
const RARE = 0.7;
const SHORT = 3;
/** A long word says less, since a language's own are often rare. */
const LONG_WEIGHT = 0.25;
/** A text starts out with this many common words, so that one rare word does not decide. */
const PRIOR_WORDS = 1;
const MOST_RARE_SHARE = 0.4;

/**
 * A language's short words are its commonest. A large vocabulary has those of other languages too, but as rare ones.
 * Names, numbers and marks say nothing, nor does a long unknown word in plain letters, which may well be jargon.
 */
export function isUnknownLanguage(words: readonly Word[]): boolean {
  let [rare, all] = [0, PRIOR_WORDS];
  for (const { isPlain, spelling, rarity, row } of words) {
    if (!isPlain) continue;
    const isAlien = row === UNKNOWN_ROW && /[^a-z'’\d]/i.test(spelling);
    const weight = isAlien || spelling.length <= SHORT ? 1 : row === UNKNOWN_ROW ? 0 : LONG_WEIGHT;
    all += weight;
    if (rarity > RARE) rare += weight;
  }
  return rare > MOST_RARE_SHARE * all;
}

export function familiarityWith(texts: Iterable<readonly Word[]>): Familiarity {
  let [count, unknown] = [0, 0];
  for (const words of texts) {
    for (const { row } of words) {
      if (row === UNKNOWN_ROW) unknown++;
      if (row === UNKNOWN_ROW || row > BLANK_ROW) count++;
    }
  }
  return { unknownShare: unknown / Math.max(count, 1), mostlyUnknown: 2 * unknown > count };
}
