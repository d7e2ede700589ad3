import { countUp } from "../runtime/groups.js";
import { BEGIN_ROW, END_ROW } from "../text/tokenizer.js";

/** A sentence as rows of an embedding. */
export type Sentence = readonly number[];
export type EncodedPair = readonly [source: Sentence, target: Sentence];

/** Sentences end to end: none empty, the longest first. */
export interface Text {
  readonly offsets: Int32Array;
  readonly words: Int32Array;
}

export interface Batch {
  readonly source: Text;
  /** The decoder's inputs: `<bos>` and the target. */
  readonly target: Text;
  /** Which source each target translates. */
  readonly origins: Int32Array;
  /** The word after each of the decoder's inputs. */
  readonly answers: Int32Array;
}

export function textOf(sentences: readonly Sentence[]): Text {
  const offsets = new Int32Array(sentences.length + 1);
  for (const [at, { length }] of sentences.entries()) offsets[at + 1] = offsets[at] + length;
  const words = new Int32Array(offsets[sentences.length]);
  for (const [at, sentence] of sentences.entries()) words.set(sentence, offsets[at]);
  return { offsets, words };
}

/** Nothing is padded, so pairs of any lengths go together at no cost. */
export function batchOf(pairs: readonly EncodedPair[]): Batch {
  const bySource = pairs.toSorted((a, b) => b[0].length - a[0].length);
  const origins = longestFirst(bySource.map(([, target]) => target));
  const targets = Array.from(origins, (origin) => bySource[origin][1]);
  return {
    source: textOf(bySource.map(([source]) => source)),
    target: textOf(targets.map((target) => [BEGIN_ROW, ...target])),
    origins,
    answers: textOf(targets.map((target) => [...target, END_ROW])).words,
  };
}

/** The places of the sentences, in that order. */
export function longestFirst(sentences: readonly Sentence[]): Int32Array {
  return countUp(sentences.length).sort((a, b) => sentences[b].length - sentences[a].length);
}

/** The places of the sentences that are not empty, the longest first, in groups within both bounds. */
export function* byLength(
  sentences: readonly Sentence[],
  most: { readonly sentences: number; readonly tokens: number },
): Generator<number[]> {
  let [group, tokens] = [[] as number[], 0];
  for (const at of longestFirst(sentences)) {
    const { length } = sentences[at];
    if (length === 0) break;
    if (group.length === most.sentences || (group.length > 0 && tokens + length > most.tokens)) {
      yield group;
      [group, tokens] = [[], 0];
    }
    group.push(at);
    tokens += length;
  }
  if (group.length > 0) yield group;
}
