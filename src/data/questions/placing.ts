// Finds an answer in its context, when its offset is in another unit, a little off, or not given.

import { UNSPACED } from "../scripts.js";
import type { GivenAnswer } from "./records.js";

export interface SpanAnswer {
  text: string;
  /** In UTF-16 units. The context has `text` there. */
  start: number;
}

/** Each side of an occurrence, in characters: about half a sentence. */
const SURROUNDINGS = 80;
const SPACED = String.raw`(?![${UNSPACED}])[\p{L}\p{M}\p{N}]`;
const WORD = new RegExp(`[${UNSPACED}]|(?:${SPACED})+`, "gu");
const INSIDE_WORD = new RegExp(`(?<=${SPACED})${SPACED}`, "uy");
const SURROGATE = /[\ud800-\udbff]/;

export function placeAnswer(context: string, question: string, given: GivenAnswer): SpanAnswer | undefined {
  const text = given.text.trim();
  if (given.offset === undefined) {
    const found = occurrences(context, text);
    return found.length > 1 ? mostLike(question, context, found) : found[0];
  }
  const stated = given.offset + given.text.length - given.text.trimStart().length;
  const start = unitsIn(context, stated);
  if (context.startsWith(text, start)) return { text, start };
  if (context.startsWith(text, stated)) return { text, start: stated };
  return best(occurrences(context, text), (found) => -Math.abs(found.start - start));
}

function unitsIn(text: string, codePoints: number): number {
  if (!SURROGATE.test(text)) return codePoints;
  let units = 0;
  for (let seen = 0; seen < codePoints && units < text.length; seen++)
    units += (text.codePointAt(units) as number) > 0xffff ? 2 : 1;
  return units;
}

/** As written if it can be, or else with other spaces, letter case and typography; and as whole words if it can be. */
function occurrences(context: string, text: string): SpanAnswer[] {
  const isWhole = (found: SpanAnswer): boolean =>
    !isInsideWord(context, found.start) && !isInsideWord(context, found.start + found.text.length);
  const exact: SpanAnswer[] = [];
  for (let start = context.indexOf(text); start >= 0; start = context.indexOf(text, start + 1))
    exact.push({ text, start });
  if (exact.some(isWhole)) return exact.filter(isWhole);
  const loose = looseOccurrences(context, text);
  if (loose.some(isWhole)) return loose.filter(isWhole);
  return exact.length > 0 ? exact : loose;
}

/** V8 refuses to compile a much longer pattern. */
const LONGEST_PATTERN = 5000;
/** What a word processor or a web page puts in place of each other. */
const ALIKE = [/\s+/g, /['‘’]/g, /["“”]/g, /[-–—]/g];

function looseOccurrences(context: string, text: string): SpanAnswer[] {
  if (text.length > LONGEST_PATTERN) return [];
  const loosely = (form: string): string =>
    ALIKE.reduce(
      (pattern, alike) => pattern.replace(alike, alike.source),
      text.normalize(form).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
    );
  const pattern = new RegExp([...new Set(["NFD", "NFC"].map(loosely))].join("|"), "gi");
  return Array.from(context.matchAll(pattern), (match) => ({ text: match[0], start: match.index }));
}

function isInsideWord(text: string, at: number): boolean {
  INSIDE_WORD.lastIndex = at;
  return INSIDE_WORD.test(text);
}

function mostLike(question: string, context: string, found: readonly SpanAnswer[]): SpanAnswer | undefined {
  const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(WORD));
  const asked = [...wordsOf(question)];
  return best(found, ({ text, start }) => {
    let shared = 0;
    // Nearer words count twice, which tells apart two occurrences in one sentence.
    for (const reach of [SURROUNDINGS, SURROUNDINGS / 2]) {
      const around = wordsOf(context.slice(Math.max(0, start - reach), start + text.length + reach));
      shared += asked.filter((word) => around.has(word)).length;
    }
    return shared;
  });
}

/** The first of those that score highest. */
function best(found: readonly SpanAnswer[], score: (answer: SpanAnswer) => number): SpanAnswer | undefined {
  const scores = found.map(score);
  return found[scores.indexOf(scores.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY))];
}
