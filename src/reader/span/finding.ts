// From what the passages say to one answer, or none.

import type { Span } from "../../text/words.js";
import type { RankedPassage } from "../search/prepared-text.js";
import { CALIBRATION, weighPassages, weighSpans } from "./calibration.js";
import { uncut, unmarked } from "./decode.js";
import { isUnknownLanguage } from "./language.js";
import { type PassageReader, type Reading, read } from "./reading.js";

/** Of a longer text, the best by BM25. */
export const MOST_PASSAGES = 16;
/** A passage whose BM25 is further below the best hardly ever wins, whatever the network reads in it. */
const SEARCH_MARGIN = 6;
/** Beyond the first few, candidates are listed down to this share. */
const LISTED = { always: 5, least: 0.001 };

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

export async function find(
  readers: readonly PassageReader[],
  passages: readonly RankedPassage[],
  question: string,
  signal?: AbortSignal,
): Promise<Finding> {
  const readings = await read(readers, worthReading(passages), question, signal);
  if (readings.length === 0) return { readings, shares: [], noAnswer: 1, unknownLanguage: false, candidates: [] };
  const { noAnswer, shares } = weighPassages(readings, CALIBRATION);
  const mentions = readings.flatMap((reading, at) =>
    weighSpans(reading, CALIBRATION).map((share, span) => {
      const { start, end } = reading.spans[span];
      return { start, end, reading, share: share * shares[at] };
    }),
  );
  const candidates = merged(mentions);
  const { words } = candidates[0].mentions[0].reading.tokens;
  return {
    readings,
    shares,
    noAnswer,
    unknownLanguage: isUnknownLanguage(words),
    candidates,
  };
}

/** Whether the best candidate, at this probability, is the answer. */
export function isAnswered({ noAnswer, unknownLanguage }: Finding, probability: number, threshold?: number): boolean {
  if (threshold === 0) return true;
  return !unknownLanguage && (threshold === undefined ? noAnswer <= 0.5 : probability >= threshold);
}

/** Spans that say the same are one candidate, wherever they stand. */
function merged(mentions: Mention[]): Found[] {
  const byKey = new Map<string, { name: string; share: number; mentions: Mention[] }>();
  for (const span of mentions.sort((a, b) => b.share - a.share)) {
    const { reading, share } = span;
    if (byKey.size >= LISTED.always && share < LISTED.least) break;
    const { start, end } = uncut(reading.passage.text, unmarked(reading.passage.text, span));
    const name = reading.passage.text.slice(start, end);
    const key = keyOf(name);
    const found = byKey.get(key) ?? { name, share: 0, mentions: [] };
    byKey.set(key, found);
    found.share += share;
    found.mentions.push({ start, end, reading, share });
  }
  return [...byKey.values()].sort((a, b) => b.share - a.share);
}

/** Neither case, nor an article before an answer, nor quotation marks or a stop around it make it another. */
export function keyOf(answer: string): string {
  return answer
    .toLowerCase()
    .replace(/\s\s+|[^\S ]/g, " ")
    .replace(/^["“‘'(]*(?:(?:the|an?) )?["“‘']*|["”’'.,;:)]{1,4}$/g, "");
}
