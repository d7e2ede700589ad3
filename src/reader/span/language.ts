import type { Familiarity } from "../cloze/familiarity.js";
import { BLANK_ROW, UNKNOWN_ROW, type Word } from "./words.js";

/** The mean rarity of a text's words in the model's own language, and the least in another. */
const RARITY = { own: 0.45, foreign: 0.68 };
/** A text starts out with this many ordinary words, so that a few rare ones do not decide. */
const PRIOR_WORDS = 2;

/**
 * A large vocabulary has the common words of other languages too, but as rare ones. Names, numbers and marks say
 * nothing of the language.
 */
export function isUnknownLanguage(...texts: readonly (readonly Word[])[]): boolean {
  let [sum, count] = [PRIOR_WORDS * RARITY.own, PRIOR_WORDS];
  for (const words of texts) {
    for (const word of words) {
      if (!word.isPlain || isSpecial(word)) continue;
      sum += word.rarity;
      count++;
    }
  }
  return sum / count > RARITY.foreign;
}

export function familiarityWith(texts: Iterable<readonly Word[]>): Familiarity {
  let [count, unknown] = [0, 0];
  for (const words of texts) {
    for (const word of words) {
      if (!isSpecial(word)) count++;
      if (word.row === UNKNOWN_ROW) unknown++;
    }
  }
  return { unknownShare: unknown / Math.max(count, 1), mostlyUnknown: 2 * unknown > count };
}

function isSpecial({ row }: Word): boolean {
  return row !== UNKNOWN_ROW && row <= BLANK_ROW;
}
