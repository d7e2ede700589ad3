import { fold, isMarker } from "../../data/tokens.js";
import { forEachVector, vectorSize } from "../../data/vectors/file.js";
import type { VectorCoverage } from "../../data/vectors/vectors.js";
import { LIMITS } from "../../io/limits.js";
import { optionError } from "../../options.js";
import { mapInTurns } from "../../turns.js";
import { tokenize } from "./tokens.js";
import { VectorTable } from "./vector-table.js";
import { SPECIAL_WORDS, WordList } from "./words.js";

/** All that a span reader knows of words, which training does not change. */
export interface SpanVocabulary {
  readonly tokens: readonly string[];
  readonly words: WordList;
  /** The first this many words also have a vector that learns. */
  readonly learnt: number;
  /** It has no rows in a model that was given no vectors. */
  readonly vectors: VectorTable;
}

/** A file's first words are taken whether the training data has them or not, since later texts will. */
const MOST_FROM_FILE = 100_000;
const MOST_LEARNT = { withVectors: 1000, without: 30_000 };
const SIZE_WITHOUT_VECTORS = 64;
/** The root mean square of the vectors' elements, whatever it is in their file. */
export const VECTOR_SPREAD = 0.5;

/** Reads only the file's start, so that it can fail before the training data is loaded. */
export async function checkVectorSize(path?: string): Promise<void> {
  const size = path === undefined ? 0 : await vectorSize(path);
  if (size > LIMITS.dim)
    throw optionError("vectors", `${path} has vectors of size ${size}, and the most is ${LIMITS.dim}.`);
}

/** The words of some texts and of a file of vectors. Those that come `minCount` times may get a vector that learns. */
export async function vocabularyOf(
  texts: Iterable<string>,
  minCount: number,
  vectorsPath?: string,
): Promise<SpanVocabulary & { coverage?: VectorCoverage }> {
  const counts = await countWords(texts);
  const frequent = [...counts].filter(([, count]) => count >= minCount).sort((a, b) => b[1] - a[1]);
  const most = vectorsPath === undefined ? MOST_LEARNT.without : MOST_LEARNT.withVectors;
  const learnt = [...SPECIAL_WORDS, ...frequent.slice(0, most).map(([word]) => word)];
  if (vectorsPath === undefined) {
    return {
      tokens: learnt,
      words: new WordList(learnt),
      learnt: learnt.length,
      vectors: VectorTable.empty(0, SIZE_WITHOUT_VECTORS),
    };
  }
  const { found, entries, recased } = await readVectors(vectorsPath, counts);
  const covered = [...counts.keys()].filter((word) => found.has(word));
  if (covered.length === 0) {
    throw optionError("vectors", `${vectorsPath} has none of the data's words. Give vectors for its language.`);
  }
  const tokens = [...new Set([...learnt, ...found.keys()])];
  const coverage = {
    entries,
    words: counts.size,
    found: covered.length,
    recased: covered.filter((word) => recased.has(word)).length,
  };
  return {
    tokens,
    words: new WordList(tokens),
    learnt: learnt.length,
    vectors: await tableOf(tokens, found),
    coverage,
  };
}

async function countWords(texts: Iterable<string>): Promise<Map<string, number>> {
  const [spellings, counts] = [new Map<string, number>(), new Map<string, number>()];
  const none = new WordList([]);
  await mapInTurns(texts, (text) => {
    for (const { spelling } of tokenize(text, none).words) spellings.set(spelling, (spellings.get(spelling) ?? 0) + 1);
  });
  for (const [spelling, count] of spellings) {
    const word = fold(spelling).replace("’", "'");
    if (!isMarker(word)) counts.set(word, (counts.get(word) ?? 0) + count);
  }
  return counts;
}

/** A word takes the first entry that differs from it at most in case, which is the most frequent. */
async function readVectors(path: string, wanted: ReadonlyMap<string, number>) {
  const [found, recased] = [new Map<string, VectorTable>(), new Set<string>()];
  const size = await vectorSize(path);
  const entries = await forEachVector(path, (spelling, values) => {
    const word = fold(spelling);
    const vector = !found.has(word) && (found.size < MOST_FROM_FILE || wanted.has(word)) && values();
    if (!vector) return;
    const row = VectorTable.empty(1, size);
    row.set(0, vector);
    found.set(word, row);
    if (word !== spelling) recased.add(word);
  });
  return { found, entries, recased };
}

async function tableOf(tokens: readonly string[], found: ReadonlyMap<string, VectorTable>): Promise<VectorTable> {
  const [{ size }] = found.values();
  const table = VectorTable.empty(tokens.length, size);
  let squares = 0;
  await mapInTurns(tokens, (word, row) => {
    const own = found.get(word);
    if (!own) return;
    table.levels.set(own.levels, row * size);
    table.scales[row] = own.scales[0];
    squares += own.scales[0] ** 2 * own.levels.reduce((sum, level) => sum + level ** 2, 0);
  });
  const gain = VECTOR_SPREAD / Math.sqrt(squares / (found.size * size) || 1);
  for (let row = 0; row < tokens.length; row++) table.scales[row] *= gain;
  return table;
}
