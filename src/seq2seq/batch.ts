import { countUp, pick } from "../runtime/groups.js";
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
  /** Which of the given pairs each target belongs to. */
  readonly places: Int32Array;
  /** The word after each of the decoder's inputs. */
  readonly answers: Int32Array;
}

/** The most that a batch holds. A sentence that is longer than `tokens` is a batch alone. */
export interface Bounds {
  readonly sentences: number;
  readonly tokens: number;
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
  const order = longestFirst(pairs.map(([source]) => source));
  const bySource = Array.from(order, (at) => pairs[at]);
  const origins = longestFirst(bySource.map(([, target]) => target));
  const targets = Array.from(origins, (origin) => bySource[origin][1]);
  return {
    source: textOf(bySource.map(([source]) => source)),
    target: textOf(targets.map((target) => [BEGIN_ROW, ...target])),
    origins,
    places: pick(order, origins),
    answers: textOf(targets.map((target) => [...target, END_ROW])).words,
  };
}

/** The places of the sentences, in that order. */
export function longestFirst(sentences: readonly Sentence[]): Int32Array {
  return countUp(sentences.length).sort((a, b) => sentences[b].length - sentences[a].length);
}

/** The places of the sentences that are not empty, the longest first, in groups within both bounds. */
export function byLength(sentences: readonly Sentence[], most: Bounds): Generator<Int32Array> {
  const order = longestFirst(sentences).filter((at) => sentences[at].length > 0);
  return cut(order, (at) => sentences[at].length, most);
}

/** The places of pairs, in groups within both bounds. The tokens of both sides count. */
export function inBatches(
  pairs: readonly EncodedPair[],
  most: Bounds,
  order = countUp(pairs.length),
): Generator<Int32Array> {
  return cut(order, (at) => pairs[at][0].length + pairs[at][1].length, most);
}

function* cut(order: Int32Array, tokensOf: (at: number) => number, most: Bounds): Generator<Int32Array> {
  let [first, tokens] = [0, 0];
  for (let end = 0; end < order.length; end++) {
    const more = tokensOf(order[end]);
    if (end - first === most.sentences || (end > first && tokens + more > most.tokens)) {
      yield order.subarray(first, end);
      [first, tokens] = [end, 0];
    }
    tokens += more;
  }
  if (first < order.length) yield order.subarray(first);
}
