// Byte-pair encoding over characters. A piece's place in the vocabulary is the rank of its merge.

import { giveTurn, isOverdue } from "../turns.js";

/** Merges are learned from the most frequent words, up to this many characters of them. */
const SAMPLE_CHARACTERS = 2_000_000;

/** The characters that occur `minCount` times, the most frequent first, and then up to `merges` longer pieces. */
export async function learnPieces(
  counts: ReadonlyMap<string, number>,
  merges: number,
  minCount: number,
): Promise<string[]> {
  const characters = new Map<string, number>();
  for (const [word, count] of counts) {
    for (const character of word) characters.set(character, (characters.get(character) ?? 0) + count);
  }
  const pieces = mostFrequent(characters, minCount);
  const ids = new Map(pieces.map((piece, id) => [piece, id]));
  const size = pieces.length + merges;

  const pairs = new PairCounts(size);
  let sampled = 0;
  for (const word of mostFrequent(counts, 1)) {
    sampled += word.length;
    if (sampled > SAMPLE_CHARACTERS) break;
    const symbols = Array.from(word, (character) => ids.get(character) ?? RARE);
    pairs.addWord({ symbols, count: counts.get(word) as number });
    if (isOverdue()) await giveTurn();
  }
  for (const pair of pairs.mostFrequentFirst(Math.max(minCount, 2))) {
    if (pieces.length === size) break;
    const piece = pieces[pair.left] + pieces[pair.right];
    if (!ids.has(piece)) ids.set(piece, pieces.push(piece) - 1);
    pairs.merge(pair, ids.get(piece) as number);
    if (isOverdue()) await giveTurn();
  }
  return pieces;
}

/** Joins a word's neighbouring pieces, the lowest rank first, while the result has a rank. */
export function splitIntoPieces(word: string, ranks: ReadonlyMap<string, number>): string[] {
  if (ranks.has(word)) return [word];
  const pieces = [...word];
  const rankAt = (at: number): number => ranks.get(pieces[at] + pieces[at + 1]) ?? Number.POSITIVE_INFINITY;
  const joins = pieces.slice(1).map((_, at) => rankAt(at));
  for (let best = Math.min(...joins); Number.isFinite(best); best = Math.min(...joins)) {
    const at = joins.indexOf(best);
    pieces.splice(at, 2, pieces[at] + pieces[at + 1]);
    joins.splice(at, 1);
    if (at > 0) joins[at - 1] = rankAt(at - 1);
    if (at < joins.length) joins[at] = rankAt(at);
  }
  return pieces;
}

/** Equal counts keep their order. */
export function mostFrequent(counts: ReadonlyMap<string, number>, minCount: number): string[] {
  return [...counts]
    .filter(([, count]) => count >= minCount)
    .sort((a, b) => b[1] - a[1])
    .map(([key]) => key);
}

/** A character that has no piece, and joins none. */
const RARE = -1;

interface Word {
  readonly symbols: number[];
  readonly count: number;
}

interface Pair {
  readonly left: number;
  readonly right: number;
  count: number;
  /** Those that have held it. */
  readonly words: Word[];
}

/** How often each two symbols stand side by side. A merge visits only the words that it changes. */
class PairCounts {
  private readonly pairs = new Map<number, Pair>();
  private unqueued: Pair[] = [];

  constructor(private readonly symbolCount: number) {}

  addWord(word: Word): void {
    for (let at = 1; at < word.symbols.length; at++) this.change(word.symbols[at - 1], word.symbols[at], word, 1);
  }

  /** The caller merges each pair in turn. No merge makes a more frequent pair, so buckets by count do for a heap. */
  *mostFrequentFirst(minCount: number): Generator<Pair> {
    const buckets = new Map<number, Pair[]>();
    let top = this.unqueued.reduce((most, { count }) => Math.max(most, count), 0);
    while (top >= minCount) {
      for (const pair of this.unqueued) {
        const count = Math.min(pair.count, top);
        if (!buckets.get(count)?.push(pair)) buckets.set(count, [pair]);
      }
      const pair = buckets.get(top)?.pop();
      this.unqueued = pair && pair.count < top ? [pair] : [];
      if (!pair) top--;
      else if (pair.count >= top) yield pair;
    }
  }

  merge({ left, right, words }: Pair, merged: number): void {
    for (const word of words) {
      const { symbols } = word;
      for (let at = symbols.indexOf(left); at >= 0; at = symbols.indexOf(left, at + 1)) {
        if (symbols[at + 1] !== right) continue;
        const [before, after] = [symbols[at - 1] ?? RARE, symbols[at + 2] ?? RARE];
        this.change(before, left, word, -1);
        this.change(left, right, word, -1);
        this.change(right, after, word, -1);
        this.change(before, merged, word, 1);
        this.change(merged, after, word, 1);
        symbols.splice(at, 2, merged);
      }
    }
  }

  private change(left: number, right: number, word: Word, sign: 1 | -1): void {
    if (left === RARE || right === RARE) return;
    const key = left * this.symbolCount + right;
    let pair = this.pairs.get(key);
    if (!pair) {
      pair = { left, right, count: 0, words: [] };
      this.pairs.set(key, pair);
      this.unqueued.push(pair);
    }
    pair.count += sign * word.count;
    if (sign > 0 && pair.words.at(-1) !== word) pair.words.push(word);
  }
}
