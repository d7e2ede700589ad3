// What `meaning` measures of a translation and its reference. All of it lies between 0 and 1.

import { chrf } from "../../text/overlap/chrf.js";
import { alignedScore, type Side } from "../metric.js";
import { type Alignment, align } from "./alignment.js";
import type { Lexicon, Term } from "./lexicon.js";

/** Each is 1 for equal texts. */
export interface Agreements {
  /** Each word's best likeness on the other side, by its weight, as an F-score. */
  readonly words: number;
  /** The same, with half of each likeness from the neighbours. */
  readonly phrases: number;
  /** The same for words that keep their order, unweighted. */
  readonly order: number;
  /** chrF. */
  readonly characters: number;
}

/** Each is 0 for equal texts. Readers mind one wrong word however long the line is, so the first two are no shares. */
export interface Faults {
  /** Words that neither the lexicon nor the reference has, which are mostly untranslated or garbled. */
  readonly unknown: number;
  /** Words that are like none of the reference's. */
  readonly added: number;
  /** The share of the reference's length that is missing. */
  readonly short: number;
}

export interface Features {
  readonly agreements: Agreements;
  readonly faults: Faults;
  readonly changesNumber: boolean;
  readonly changesNegation: boolean;
}

const NEGATING_WORDS = `not no never cannot none nothing nobody neither nor without
  nicht kein keine keinem keinen keiner nie pas jamais non nunca não niet geen inte ikke ei değil не нет`;
const NEGATION = new RegExp(
  String.raw`(?<!\p{L})(?:${NEGATING_WORDS.split(/\s+/).join("|")})(?!\p{L})|n't|[不没沒]|な(?:い|かっ)|ません`,
  "gu",
);
const CHRF = chrf();

interface Sentence {
  readonly text: string;
  readonly terms: readonly Term[];
  readonly letters: number;
  readonly numbers: readonly string[];
  readonly negations: number;
}

/** Recall weighs `beta` times as much as precision. */
export function featuresAgainst(
  reference: string,
  lexicon: Lexicon,
  beta: number,
): (hypothesis: string) => Promise<Features> {
  const wanted = sentenceOf(reference, lexicon);
  const overlap = CHRF.against([wanted.text]);
  // An unknown word says little where the reference's own words are unknown, as they are in most languages.
  const knownShare = wanted.terms.filter(({ isKnown }) => isKnown).length / (wanted.terms.length || 1);
  return async (hypothesis) => {
    const given = sentenceOf(hypothesis, lexicon);
    const alignment = await align(given.terms, wanted.terms, lexicon);
    const { unknown, added } = strays(given.terms, alignment.given.alone);
    return {
      agreements: {
        ...byWords(given.terms, wanted.terms, alignment, beta),
        characters: CHRF.lineValue(overlap(given.text)) / 100,
      },
      faults: {
        unknown: Math.min(unknown, 1) * knownShare ** 2,
        added: 1 - Math.exp(-added),
        short: given.letters < wanted.letters ? 1 - given.letters / wanted.letters : 0,
      },
      changesNumber: hasOthers(given.numbers, wanted.numbers) && hasOthers(wanted.numbers, given.numbers),
      changesNegation: given.negations !== wanted.negations,
    };
  };
}

/** Typography changes no meaning. */
function sentenceOf(line: string, lexicon: Lexicon): Sentence {
  const text = line
    .normalize("NFKC")
    .replace(/[‘’`]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[–—−]/g, "-");
  const lower = text.toLowerCase();
  const terms = lexicon.termsOf(lower);
  const numbers: string[] = [];
  let letters = 0;
  for (const { spelling, number } of terms) {
    letters += spelling.length;
    if (number !== undefined) numbers.push(number);
  }
  return { text, terms, letters, numbers, negations: lower.match(NEGATION)?.length ?? 0 };
}

function byWords(given: readonly Term[], wanted: readonly Term[], alignment: Alignment, beta: number) {
  const by = (kind: "alone" | "inPhrase"): number =>
    alignedScore(weighted(given, alignment.given[kind]), weighted(wanted, alignment.wanted[kind]), beta);
  const inOrder = ({ length }: readonly Term[]): Side => ({ matched: alignment.inOrder, tokens: length });
  return { words: by("alone"), phrases: by("inPhrase"), order: alignedScore(inOrder(given), inOrder(wanted), beta) };
}

function weighted(terms: readonly Term[], likenesses: readonly number[]): Side {
  let [matched, tokens] = [0, 0];
  for (let at = 0; at < terms.length; at++) {
    matched += terms[at].weight * likenesses[at];
    tokens += terms[at].weight;
  }
  return { matched, tokens };
}

function strays(terms: readonly Term[], likenesses: readonly number[]): { unknown: number; added: number } {
  let [unknown, added] = [0, 0];
  for (let at = 0; at < terms.length; at++) {
    const unlikeness = 1 - likenesses[at];
    if (!terms[at].isKnown) unknown += unlikeness;
    // Squared, so that a synonym counts for little.
    added += terms[at].weight * unlikeness ** 2;
  }
  return { unknown, added };
}

/** Whether it has some number more often than the other list does. */
function hasOthers(numbers: readonly string[], others: readonly string[]): boolean {
  if (numbers.length === 0) return false;
  const spare = new Map<string, number>();
  for (const number of others) spare.set(number, (spare.get(number) ?? 0) + 1);
  return numbers.some((number) => {
    const left = spare.get(number) ?? 0;
    spare.set(number, left - 1);
    return left === 0;
  });
}
