// What a full stop does where it stands. Words and sentences are both cut by this one judgement.

import { ABBREVIATIONS, FUNCTION_WORDS, LEADING_ABBREVIATIONS, NUMBERING_ABBREVIATIONS } from "./english.js";

/** A `leading` abbreviation, such as "Mr." or "e.g.", never ends a sentence, and any other `abbreviation` may. */
export type StopRole = "inside a word" | "leading" | "abbreviation" | "stop";

const LONGEST_WORD = 24;
const CASED = String.raw`\p{Lu}\p{Ll}\p{M}\d`;
const LAST_WORD = new RegExp(`[${CASED}]+(?:\\.[${CASED}]+)*$`, "u");
const STARTS_WORD = new RegExp(`^[${CASED}]`, "u");
/** "I" is more often the next sentence's subject. */
const NUMBER = /^\s?(?:\d|(?!I\b)[IVX]+\b)/;
const INITIALS = /^(?:\p{Lu}\p{M}*|(?:\p{L}\.)+\p{L}|[A-Z][a-z]?\.[A-Z][a-z]?)$/u;

export function roleOfStop(text: string, at: number): StopRole {
  const word = wordBefore(text, at);
  if (!word) return "stop";
  const after = text.slice(at + 1, at + LONGEST_WORD);
  if (after[0] === ".") return "stop";
  const key = word.toLowerCase();
  if (NUMBERING_ABBREVIATIONS.has(key) && NUMBER.test(after)) return "leading";
  if (STARTS_WORD.test(after) && !/^\p{Lu}\p{Ll}+[ ,'’]/u.test(after)) {
    return LEADING_ABBREVIATIONS.has(key) && /^\p{Lu}\p{Ll}/u.test(after) ? "leading" : "inside a word";
  }
  if (LEADING_ABBREVIATIONS.has(key)) return "leading";
  if (ABBREVIATIONS.has(key) || (INITIALS.test(word) && word !== "I")) return "abbreviation";
  if (word === "al" && /\bet\.?\s+al$/.test(text.slice(Math.max(0, at - 8), at))) return "abbreviation";
  if (!STARTS_WORD.test(after)) return "stop";
  // The space after a sentence is often forgotten: "he left.Anna stayed", but "System.Console writes".
  const isForgotten = /^\p{Ll}+$/u.test(word) || FUNCTION_WORDS.has(after.split(/[ ,'’]/, 1)[0].toLowerCase());
  return isForgotten ? "stop" : "inside a word";
}

/** The letters and digits that end at `at`, with any full stops between them. */
export function wordBefore(text: string, at: number): string {
  let start = at;
  while (at - start < LONGEST_WORD && text.charCodeAt(start - 1) > 32) start--;
  return LAST_WORD.exec(text.slice(start, at))?.[0] ?? "";
}
