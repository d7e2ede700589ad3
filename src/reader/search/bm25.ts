// Okapi BM25 (Robertson and Zaragoza 2009), over words and pairs of words.

import type { Pausable } from "../../turns.js";
import { isFunctionTerm, isPair, termsOf } from "./terms.js";

// Tuned for recall on articles of SQuAD's training set.
const [K1, B] = [0.9, 0.5];
const WEIGHT = { pair: 0.25, functionWord: 0.3 };
/** On average. Fewer would cost more cache misses in building, and more would cost each question time. */
const TERMS_A_BUCKET = 64;

/** Every use of every term, sorted into buckets by the term's high bits, and within one by passage. */
export class Bm25Index {
  private constructor(
    private readonly shift: number,
    private readonly bucketStarts: Int32Array,
    /** A term and then its passage, for each use. */
    private readonly uses: Int32Array,
    private readonly passageLengths: readonly number[],
  ) {}

  /** From each passage's terms. */
  static *build(passages: readonly Int32Array[]): Pausable<Bm25Index> {
    const lengths = passages.map((terms) => terms.length);
    const total = lengths.reduce((sum, length) => sum + length, 0);
    const bits = Math.max(1, Math.ceil(Math.log2(total / TERMS_A_BUCKET)));
    const shift = 32 - bits;
    const starts = new Int32Array(2 ** bits + 1);
    for (const terms of passages) {
      countUses(terms, shift, starts);
      yield;
    }
    for (let bucket = 1; bucket < starts.length; bucket++) starts[bucket] += starts[bucket - 1];
    const [uses, next] = [new Int32Array(2 * total), starts.slice()];
    for (const [passage, terms] of passages.entries()) {
      placeUses(terms, passage, shift, next, uses);
      yield;
    }
    return new Bm25Index(shift, starts, uses, lengths);
  }

  /** Each passage's score. */
  score(question: string): Float32Array {
    const lengths = this.passageLengths;
    const meanLength = this.uses.length / 2 / lengths.length;
    const scores = new Float32Array(lengths.length);
    const counts = new Int32Array(lengths.length);
    for (const term of new Set(termsOf(question))) {
      const passages = this.countIn(term, counts);
      const rarity = Math.log(1 + (lengths.length - passages.length + 0.5) / (passages.length + 0.5));
      const weight = rarity * (isPair(term) ? WEIGHT.pair : isFunctionTerm(term) ? WEIGHT.functionWord : 1);
      for (const passage of passages) {
        const length = lengths[passage] / meanLength;
        const count = counts[passage];
        scores[passage] += (weight * count * (K1 + 1)) / (count + K1 * (1 - B + B * length));
        counts[passage] = 0;
      }
    }
    return scores;
  }

  /** The passages that have a term. How often each does is added to `counts`. */
  private countIn(term: number, counts: Int32Array): number[] {
    const { uses, bucketStarts } = this;
    const bucket = term >>> this.shift;
    const passages: number[] = [];
    for (let at = 2 * bucketStarts[bucket], end = 2 * bucketStarts[bucket + 1]; at < end; at += 2) {
      if (uses[at] === term && counts[uses[at + 1]]++ === 0) passages.push(uses[at + 1]);
    }
    return passages;
  }
}

// These loops stand outside the generator, where V8 optimises them sooner.
function countUses(terms: Int32Array, shift: number, starts: Int32Array): void {
  for (let at = 0; at < terms.length; at++) starts[(terms[at] >>> shift) + 1]++;
}

function placeUses(terms: Int32Array, passage: number, shift: number, next: Int32Array, uses: Int32Array): void {
  for (let at = 0; at < terms.length; at++) {
    const place = 2 * next[terms[at] >>> shift]++;
    uses[place] = terms[at];
    uses[place + 1] = passage;
  }
}
