// What matching knows of words: which count as the same, and how much each tells.

import { BLANK_ID, type Lexicon } from "../../data/cloze/lexicon.js";
import type { Vocabulary } from "../../data/cloze/vocabulary.js";
import { fold, UNKNOWN } from "../../data/tokens.js";
import { mapInTurns } from "../../turns.js";
import type { Examples } from "../cloze/batching.js";

/** Words match when they are equal once folded, stripped of their longest suffix here, and cut to `letters`. */
export interface Normalization {
  readonly suffixes: readonly string[];
  readonly letters: number;
}

export const NORMALIZATION: Normalization = { suffixes: ["ing", "ed", "es", "e", "s"], letters: 6 };

/** A suffix is stripped only if this many letters remain. */
const SHORTEST_STEM = 3;

/** The part of a model that is counted rather than learnt. */
export interface WordTable {
  readonly normalization: Normalization;
  /** For each row of the vocabulary, from 0 for a word in every passage to 1 for a word in none. */
  readonly idf: Float32Array;
}

export async function countWords({ lexicon, passages }: Examples, vocabulary: Vocabulary): Promise<WordTable> {
  const [rows, size] = [await vocabulary.rowsOf(lexicon), vocabulary.tokens.length];
  const [counts, lastSeenIn] = [new Int32Array(size), new Int32Array(size).fill(-1)];
  await mapInTurns(passages, ({ tokens }, passage) => {
    for (let at = 0; at < tokens.length; at++) {
      if (tokens[at] < 0 || lastSeenIn[rows[tokens[at]]] === passage) continue;
      lastSeenIn[rows[tokens[at]]] = passage;
      counts[rows[tokens[at]]]++;
    }
  });
  counts[vocabulary.tokens.indexOf(UNKNOWN)] = 0;
  const idf = Float32Array.from(counts, (count) => 1 - Math.log1p(count) / Math.log1p(passages.length));
  return { normalization: NORMALIZATION, idf };
}

/** For each of a lexicon's ids, a number that those with the same stem share. */
export async function stemsOf({ spellings }: Lexicon, { suffixes, letters }: Normalization): Promise<Int32Array> {
  const firstIds = new Map<string, number>();
  const stems = await mapInTurns(spellings, (spelling, id) => {
    const word = fold(spelling);
    let length = word.length;
    for (const suffix of suffixes) {
      const rest = word.length - suffix.length;
      if (rest >= SHORTEST_STEM && rest < length && word.endsWith(suffix)) length = rest;
    }
    const stem = word.slice(0, Math.min(length, letters));
    const first = firstIds.get(stem);
    if (first === undefined && id > BLANK_ID) firstIds.set(stem, id);
    return first ?? id;
  });
  return new Int32Array(stems);
}
