// What `meaning` knows of words: the built-in reader's vectors and frequencies, and their spellings.

import { createHash } from "node:crypto";
import { fold } from "../../data/tokens.js";
import { packageFile } from "../../io/package-files.js";
import type { SpanDescription } from "../../reader/span/stored.js";
import { tokenize } from "../../reader/span/tokens.js";
import type { SpanVocabulary } from "../../reader/span/vocabulary.js";
import type { Word } from "../../reader/span/words.js";
import { readReader } from "../../reader/stored.js";
import { numberIn } from "../numbers.js";

export interface Term {
  readonly folded: string;
  /** Whether it has a vector. */
  readonly isKnown: boolean;
  /** Where that starts in the table. */
  readonly start: number;
  readonly inverseNorm: number;
  /** Hashes of its letter trigrams, in rising order. Those at its ends have a space. */
  readonly trigrams: readonly number[];
  /** From near 0 for "the" to 1 for a rare word. */
  readonly weight: number;
  readonly number: string | undefined;
}

/** Words that have nothing to do with each other come up to about this cosine. */
const CHANCE_COSINE = 0.15;
/** In any language, short words are common ones. A Chinese character says as much as four letters. */
const [LEAST_RARITY, RARITY_OF_LETTER, LETTERS_IN_HAN] = [0.1, 0.15, 4];

let builtIn: Promise<Lexicon> | undefined;

/** Read once in a process. */
export function builtInLexicon(): Promise<Lexicon> {
  builtIn ??= readReader(packageFile("models/reader.safetensors")).then(
    ({ description }) => new Lexicon((description as SpanDescription).vocabulary),
    (error) => {
      builtIn = undefined;
      throw error;
    },
  );
  return builtIn;
}

export class Lexicon {
  /** Of the words in their order, and their vectors. */
  readonly hash: string;
  /** It forgets a word when the vocabulary's own cache does. */
  private readonly terms = new WeakMap<Word, Term>();

  constructor(private readonly vocabulary: SpanVocabulary) {
    const { tokens, vectors } = vocabulary;
    this.hash = createHash("sha256").update(tokens.join(" ")).update(vectors.levels).digest("hex").slice(0, 16);
  }

  termsOf(text: string): Term[] {
    return tokenize(text, this.vocabulary.words).words.map((word) => this.terms.get(word) ?? this.learn(word));
  }

  /** From 0 to 1, by vectors or by spelling, whichever says more. Two numbers are the same or nothing alike. */
  likeness(one: Term, other: Term): number {
    if (one === other || one.folded === other.folded) return 1;
    if (one.number !== undefined && other.number !== undefined) return one.number === other.number ? 1 : 0;
    const bySpelling = dice(one.trigrams, other.trigrams);
    if (!one.isKnown || !other.isKnown) return bySpelling;
    const cosine = this.dot(one.start, other.start) * one.inverseNorm * other.inverseNorm;
    return Math.max(bySpelling, (Math.min(cosine, 1) - CHANCE_COSINE) / (1 - CHANCE_COSINE));
  }

  private learn(word: Word): Term {
    const { vectors } = this.vocabulary;
    const folded = fold(word.spelling);
    const isKnown = vectors.has(word.row);
    const start = word.row * vectors.size;
    const letters = /^\p{sc=Han}/u.test(folded) ? LETTERS_IN_HAN : folded.length;
    const term = {
      folded,
      isKnown,
      start,
      inverseNorm: isKnown ? 1 / Math.sqrt(this.dot(start, start)) : 0,
      trigrams: trigramsOf(` ${folded} `),
      weight: Math.min(word.rarity, LEAST_RARITY + RARITY_OF_LETTER * letters) ** 2,
      number: numberIn(folded),
    };
    this.terms.set(word, term);
    return term;
  }

  private dot(one: number, other: number): number {
    const { levels, size } = this.vocabulary.vectors;
    let sum = 0;
    for (let at = 0; at < size; at++) sum = (sum + Math.imul(levels[one + at], levels[other + at])) | 0;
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
