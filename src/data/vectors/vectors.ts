import { option } from "../../errors.js";
import { optionError } from "../../options.js";
import { fold } from "../tokens.js";
import { forEachVector, vectorSize } from "./file.js";

export interface VectorCoverage {
  /** In the file. */
  readonly entries: number;
  /** In the vocabulary, less markers and the like. */
  readonly words: number;
  /** The words that have a vector. */
  readonly found: number;
  /** Of those, the ones whose entry has another case. */
  readonly recased: number;
}

export interface WordVectors {
  /** By row of the embedding. */
  readonly rows: ReadonlyMap<number, Float32Array>;
  readonly coverage: VectorCoverage;
}

/** Reads only the file's start, so that it can fail before the training data is loaded. */
export async function checkVectors(path: string, dim: number): Promise<void> {
  const size = await vectorSize(path);
  if (size === dim) return;
  throw optionError(
    "vectors",
    `${path} has vectors of size ${size}, but the model's is ${dim}. Pass ${option("dim", size)}.`,
  );
}

/**
 * Streams the file for the vectors of an embedding's rows. A word takes the entry that is spelled as it is, or else the
 * first in another case, which is the most frequent. Markers and tokens such as `<unk>` take none.
 */
export async function loadVectors(path: string, tokens: readonly string[], dim: number): Promise<WordVectors> {
  await checkVectors(path, dim);
  const byFolded = new Map<string, number[]>();
  let words = 0;
  tokens.forEach((token, row) => {
    if (/^(<\w+>|@placeholder|@entity\d+)$/.test(token)) return;
    byFolded.set(fold(token), [...(byFolded.get(fold(token)) ?? []), row]);
    words++;
  });

  const rows = new Map<number, Float32Array>();
  const exact = new Set<number>();
  const entries = await forEachVector(path, (word, values) => {
    for (const row of byFolded.get(fold(word)) ?? []) {
      const isExact = word.normalize() === tokens[row].normalize();
      const vector = (isExact ? exact : rows).has(row) ? undefined : values();
      if (!vector) continue;
      rows.set(row, vector);
      if (isExact) exact.add(row);
    }
  });
  if (rows.size === 0) {
    throw optionError("vectors", `${path} has none of the vocabulary's words. Give vectors for the data's language.`);
  }
  return { rows, coverage: { entries, words, found: rows.size, recased: rows.size - exact.size } };
}

/** Overwrites the rows that have a vector, in an embedding of shape [tokens, dim]. */
export function copyVectors({ rows }: WordVectors, embedding: Float32Array): void {
  for (const [row, vector] of rows) embedding.set(vector, row * vector.length);
}

/** Everything about them that training depends on. */
export function contentsOfVectors({ rows }: WordVectors): (Int32Array | Float32Array)[] {
  return [Int32Array.from(rows.keys()), ...rows.values()];
}
