import type { Familiarity } from "../cloze/familiarity.js";
import { BLANK_ROW, UNKNOWN_ROW, type Word } from "./words.js";

/**
 * Function words of widely written languages in the Latin alphabet, less those that are English or stand in names. A
 * large vocabulary has them all, at the ranks of ordinary words, so that not knowing words is no test.
 */
const OTHER_FUNCTION_WORDS = new Set(
  `les et un une des est sont dans pour sur avec qui que ses au aux il elle ce été ont
  los las en una es fue por con para se su lo como más um uma foi na não ao
  che gli è della alle sono nel und ist ein eine einen das dem mit im zu auf nicht sich wurde für er sie
  het een zijn niet voor op ik och att är og på av som jest nie się że je oli bir yang dan`.split(/\s+/),
);
/** The rarities of about the 200th word and the 3,000th. */
const [COMMON, RARE] = [0.46, 0.7];
const WEAK = 0.25;
/** The votes that a text starts with, so that one stray word does not decide. */
const PRIOR_VOTES = 1.5;
const CLEAR_LEAD = 12;

export function isUnknownLanguage(words: readonly Word[]): boolean {
  let votes = PRIOR_VOTES;
  for (let at = 0; at < words.length && votes < CLEAR_LEAD; at++) votes += voteOf(words[at]);
  return votes < 0;
}

/** For the model's own language or against it. Names, numbers and marks say nothing, and unknown words may be jargon. */
function voteOf({ isPlain, spelling, rarity, row }: Word): number {
  if (!isPlain) return 0;
  if (rarity < COMMON) return spelling.length > 2 || !isAscii(spelling) ? 1 : WEAK; // many languages have "a" and "in"
  if (OTHER_FUNCTION_WORDS.has(spelling)) return -3;
  if (rarity > RARE && !isAscii(spelling)) return -1;
  return row === UNKNOWN_ROW ? -2 * WEAK : WEAK;
}

function isAscii(spelling: string): boolean {
  return /^[\w'’]+$/.test(spelling);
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
