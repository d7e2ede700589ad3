// From what the passages say to one answer, or none.

import type { Span } from "../../text/words.js";
import type { RankedPassage } from "../search/prepared-text.js";
import { CALIBRATION, weighPassages, weighSpans } from "./calibration.js";
import { uncut, unmarked } from "./decode.js";
import type { Reading } from "./reading.js";

/** Of a longer text, the best by BM25. */
export const MOST_PASSAGES = 16;
/** A passage whose BM25 is further below the best hardly ever wins, whatever the network reads in it. */
const SEARCH_MARGIN = 6;
/** Beyond the first few, candidates are listed down to this share. */
const LISTED = { always: 5, least: 0.001 };
const TRIMMINGS = /^["“‘'(]*(?:(?:the|an?) )?["“‘']*|["”’'.,;:)]{1,4}$/g;
/** Plain words with nothing to trim, as most answers are. */
const TIDY = /^(?!(?:the|an?) )\w+(?: \w+)*$/;

/** A span of a passage's text. Every `share` is a probability given that the text has an answer. */
export interface Mention extends Span {
  readonly reading: Reading;
  readonly share: number;
}

export interface Found {
  readonly name: string;
  readonly share: number;
  /** The best first. */
  readonly mentions: readonly Mention[];
}

export interface Finding {
  readonly readings: readonly Reading[];
  readonly shares: readonly number[];
  readonly noAnswer: number;
  readonly unknownLanguage: boolean;
  /** The best first. There are none only if the text has no token. */
  readonly candidates: readonly Found[];
}

/** Of ranked passages, those to read: one or two if the question's words point to them, and many if they do not. */
export function worthReading(ranked: readonly RankedPassage[]): RankedPassage[] {
  return ranked.slice(0, MOST_PASSAGES).filter(({ score }) => score >= ranked[0].score - SEARCH_MARGIN);
}

export function findingOf(readings: readonly Reading[]): Finding {
  if (readings.length === 0) return { readings, shares: [], noAnswer: 1, unknownLanguage: false, candidates: [] };
  const { noAnswer, shares } = weighPassages(readings, CALIBRATION);
  const mentions: Mention[] = [];
  readings.forEach((reading, at) => {
    const own = weighSpans(reading, CALIBRATION);
    for (let span = 0; span < own.length; span++) {
      const { start, end } = reading.spans[span];
      mentions.push({ start, end, reading, share: own[span] * shares[at] });
    }
  });
  const candidates = merged(bestFirst(mentions));
  const { unknownLanguage } = candidates[0].mentions[0].reading;
  return { readings, shares, noAnswer, unknownLanguage, candidates };
}

/** Whether the best candidate, at this probability, is the answer. */
export function isAnswered({ noAnswer, unknownLanguage }: Finding, probability: number, threshold?: number): boolean {
  if (threshold === 0) return true;
  return !unknownLanguage && (threshold === undefined ? noAnswer <= 0.5 : probability >= threshold);
}

/** Spans that say the same are one candidate, wherever they stand. */
function merged(mentions: readonly Mention[]): Found[] {
  const [keys, candidates]: [string[], { name: string; share: number; mentions: Mention[] }[]] = [[], []];
  for (const span of mentions) {
    const { reading, share } = span;
    if (keys.length >= LISTED.always && share < LISTED.least) break;
    const { text } = reading.passage;
    const whole = uncut(text, unmarked(text, span));
    const mention = whole === span ? span : { start: whole.start, end: whole.end, reading, share };
    const name = text.slice(whole.start, whole.end);
    const key = keyOf(name);
    const known = keys.indexOf(key);
    if (known >= 0) {
      candidates[known].share += share;
      candidates[known].mentions.push(mention);
    } else {
      keys.push(key);
      candidates.push({ name, share, mentions: [mention] });
    }
  }
  return bestFirst(candidates);
}

/** Most lists are in order already, and seeing that is far cheaper than sorting. */
function bestFirst<Item extends { readonly share: number }>(items: Item[]): Item[] {
  const inOrder = items.every((item, at) => at === 0 || items[at - 1].share >= item.share);
  return inOrder ? items : items.sort((a, b) => b.share - a.share);
}

/** Neither case, nor an article before an answer, nor quotation marks or a stop around it make it another. */
export function keyOf(answer: string): string {
  const lower = answer.toLowerCase();
  return TIDY.test(lower) ? lower : lower.replace(/\s\s+|[^\S ]/g, " ").replace(TRIMMINGS, "");
}
