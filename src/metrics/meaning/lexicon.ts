// What `meaning` knows of words: their vectors, frequencies and spellings.

import { UNSPACED } from "../../data/scripts.js";
import { numberIn } from "./numbers.js";
import type { WordRanks } from "./ranks.js";
import { readBuiltInVectors, type WordVectors } from "./vectors.js";

/** A word, a number, a mark, or a character of a script without spaces. */
export interface Term {
  readonly spelling: string;
  /** Whether it has a vector. */
  readonly isKnown: boolean;
  /** Where that starts in the table. */
  readonly start: number;
  readonly norm: number;
  /** Hashes of its letter trigrams, in rising order. Those at its ends have a space. */
  readonly trigrams: readonly number[];
  /** A bit for each trigram, which tells at once that most words share none. */
  readonly trigramBits: number;
  /** From near 0 for "the" to 1 for a rare word. */
  readonly weight: number;
  readonly number: string | undefined;
}

const LETTER = String.raw`(?:[a-z]|[^\P{L}${UNSPACED}]|\p{M})`;
const TERM = new RegExp(
  [
    String.raw`${LETTER}{1,60}(?!'t\b)`,
    `n?'(?:[tsmd]|re|ve|ll)(?!${LETTER})`,
    String.raw`(?:(?<![^\s(])-)?\p{Nd}{1,60}(?:[.,]\p{Nd}{1,60}){0,10}`,
    String.raw`[\p{sc=Katakana}ー]{1,60}`,
    String.raw`[^\s\p{Cc}\p{Cf}]\p{M}{0,8}`,
  ].join("|"),
  "gu",
);
const HAN = /^\p{sc=Han}/u;

/** Words that have nothing to do with each other come up to about this cosine. */
const CHANCE_COSINE = 0.15;
/** In any language, short words are common ones. A Chinese character says as much as four letters. */
const [LEAST_RARITY, RARITY_OF_LETTER, LETTERS_IN_HAN] = [0.1, 0.15, 4];
/** Beyond it the cache starts afresh, so that a server's memory stays bounded. */
const MOST_CACHED = 200_000;

let builtIn: Promise<Lexicon> | undefined;

/** Read once in a process. */
export function builtInLexicon(): Promise<Lexicon> {
  builtIn ??= readBuiltInVectors().then(
    (vectors) => new Lexicon(vectors),
    (error) => {
      builtIn = undefined;
      throw error;
    },
  );
  return builtIn;
}

export class Lexicon {
  readonly version: string;
  private readonly words: WordRanks;
  private readonly levels: Int8Array;
  private readonly size: number;
  private readonly cache = new Map<string, Term>();

  constructor({ words, levels, version }: WordVectors) {
    this.version = version;
    this.words = words;
    this.levels = levels;
    this.size = levels.length / words.count;
  }

  /** The text is in lower case. */
  termsOf(text: string): Term[] {
    const terms: Term[] = [];
    for (const spelling of text.match(TERM) ?? []) terms.push(this.cache.get(spelling) ?? this.learn(` ${spelling} `));
    return terms;
  }

  /** From 0 to 1, by vectors or by spelling, whichever says more. Two numbers are the same or nothing alike. */
  likeness(one: Term, other: Term): number {
    if (one.number !== undefined && other.number !== undefined) return one.number === other.number ? 1 : 0;
    const bySpelling = one.trigramBits & other.trigramBits ? dice(one.trigrams, other.trigrams) : 0;
    if (!one.isKnown || !other.isKnown) return bySpelling;
    const cosine = Math.min(this.dot(one.start, other.start) / (one.norm * other.norm), 1);
    return Math.max(bySpelling, (cosine - CHANCE_COSINE) / (1 - CHANCE_COSINE));
  }

  /** The word comes between spaces, as a string of its own: a slice of its line would keep that alive. */
  private learn(spaced: string): Term {
    const spelling = spaced.slice(1, -1);
    const rank = this.words.rankOf(spelling);
    const start = (rank ?? 0) * this.size;
    const norm = rank === undefined ? 0 : Math.sqrt(this.dot(start, start));
    const letters = HAN.test(spelling) ? LETTERS_IN_HAN : spelling.length;
    const byRank = rank === undefined ? 1 : Math.log1p(rank) / Math.log(this.words.count);
    const trigrams = trigramsOf(spaced);
    const term = {
      spelling,
      isKnown: norm > 0,
      start,
      norm,
      trigrams,
      trigramBits: trigrams.reduce((bits, hash) => bits | (1 << (hash % 30)), 0),
      weight: Math.min(byRank, LEAST_RARITY + RARITY_OF_LETTER * letters) ** 2,
      number: numberIn(spelling),
    };
    if (this.cache.size >= MOST_CACHED) this.cache.clear();
    this.cache.set(spelling, term);
    return term;
  }

  private dot(one: number, other: number): number {
    const { levels, size } = this;
    let sum = 0;
    for (let at = 0; at < size; at++) sum += levels[one + at] * levels[other + at];
    return sum;
  }
}

function trigramsOf(text: string): number[] {
  const hashes: number[] = [];
  for (let at = 2; at < text.length; at++) {
    const hash = Math.imul(text.charCodeAt(at - 2), 0x85ebca6b) + Math.imul(text.charCodeAt(at - 1), 0x9e3779b1);
    hashes.push((hash + text.charCodeAt(at)) & 0x3fffffff);
  }
  return hashes.sort((one, other) => one - other);
}

/** Dice's coefficient of two sorted lists. */
function dice(one: readonly number[], other: readonly number[]): number {
  let shared = 0;
  for (let left = 0, right = 0; left < one.length && right < other.length; ) {
    const order = one[left] - other[right];
    if (order === 0) shared++;
    if (order <= 0) left++;
    if (order >= 0) right++;
  }
  return (2 * shared) / (one.length + other.length);
}
