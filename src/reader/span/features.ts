// What a token has in common with the other side. Their order is part of a model file's format.

import { integers } from "../../runtime/pool.js";
import { weightOf } from "../match/clues.js";
import type { Paragraph } from "./paragraph.js";
import type { Word } from "./words.js";

// biome-ignore format: one line a group
const TOKEN = {
  sameWord: 0, sameStem: 1, weight: 2, rarity: 3, uniqueness: 4,
  pairWithNext: 5, pairWithPrevious: 6, nameInQuestion: 7, nearBefore: 8, nearAfter: 9,
  sentenceCoverage: 10, sentenceShareOfBest: 11, bestSentence: 12, previousSentenceAdds: 13,
  passageCoverage: 14, opensSentence: 15,
} as const;
const QUESTION = { rarity: 0, sameStem: 1, uniqueness: 2, inBestSentence: 3 } as const;

export const TOKEN_FEATURES = Object.keys(TOKEN).length;
export const QUESTION_FEATURES = Object.keys(QUESTION).length;

/** A set of the question's tokens is the bits of one integer. Later tokens share the last bit. */
const LAST_BIT = 30;
/** How much of a match is left one token further on. */
const DECAY = 0.8;

const MOST_NEARNESS = 1.5;

/** The weight of each bit of a set. One list serves question after question. */
const importance = new Float64Array(LAST_BIT + 1);

/** What a paragraph has of a question, as sets of the question's tokens. */
interface Overlap {
  readonly ofSentence: number[];
  /** For each sentence, the weight of its tokens that match something new. */
  readonly sentenceWeights: number[];
}

/** Writes a row for each token of the paragraph from `start` on, and for each of the question from `asked` on. */
export function describe(
  paragraph: Paragraph,
  question: readonly Word[],
  out: Float32Array,
  start: number,
  ofQuestions: Float32Array,
  asked: number,
): void {
  const ofStem = integers(paragraph.words.length);
  let whole = 0.05;
  importance.fill(0);
  for (let at = 1; at < question.length; at++) {
    const { rarity } = question[at];
    const stem = paragraph.stemOf(question[at]);
    const bit = Math.min(at, LAST_BIT);
    importance[bit] += rarity * rarity;
    whole += rarity * rarity;
    if (stem >= 0) ofStem[stem] |= 1 << bit;
  }
  out.fill(0, start, start + paragraph.words.length * TOKEN_FEATURES);
  const overlap = describeMatches(paragraph, question, ofStem, out, start);
  const { ofSentence, sentenceWeights } = overlap;
  const best = sentenceWeights.reduce((most, weight) => Math.max(most, weight));
  describeSentences(paragraph, overlap, best, whole, out, start);
  spreadMatches(paragraph, out, start, TOKEN.nearBefore);
  spreadMatches(paragraph, out, start, TOKEN.nearAfter);

  const inBest = ofSentence[sentenceWeights.indexOf(best)];
  ofQuestions.fill(0, asked, asked + question.length * QUESTION_FEATURES);
  for (let at = 1; at < question.length; at++) {
    const stem = paragraph.stemOf(question[at]);
    const row = asked + at * QUESTION_FEATURES;
    ofQuestions[row + QUESTION.rarity] = question[at].rarity;
    if (stem < 0) continue;
    ofQuestions[row + QUESTION.sameStem] = 1;
    ofQuestions[row + QUESTION.uniqueness] = 1 / paragraph.counts[stem];
    ofQuestions[row + QUESTION.inBestSentence] = ofStem[stem] & inBest ? 1 : 0;
  }
}

function describeMatches(
  paragraph: Paragraph,
  question: readonly Word[],
  ofStem: Int32Array,
  out: Float32Array,
  start: number,
): Overlap {
  const { words, stems, sentences, counts, sentenceCount } = paragraph;
  const ofSentence = new Array<number>(sentenceCount).fill(0);
  const sentenceWeights = new Array<number>(sentenceCount).fill(0);
  for (let at = 0, row = start; at < words.length; at++, row += TOKEN_FEATURES) {
    const places = ofStem[stems[at]];
    const { rarity, caseless } = words[at];
    out[row + TOKEN.rarity] = rarity;
    out[row + TOKEN.uniqueness] = 1 / counts[stems[at]];
    if (places === 0) continue;
    out[row + TOKEN.sameStem] = 1;
    if (question.some((word) => word.caseless === caseless)) out[row + TOKEN.sameWord] = 1;
    out[row + TOKEN.weight] = (rarity * rarity) / Math.sqrt(counts[stems[at]]);
    if (at > 0 && (ofStem[stems[at - 1]] << 1) & places) {
      out[row + TOKEN.pairWithPrevious] = 1;
      out[row - TOKEN_FEATURES + TOKEN.pairWithNext] = 1;
    }
    if (places & ~ofSentence[sentences[at]]) sentenceWeights[sentences[at]] += out[row + TOKEN.weight];
    ofSentence[sentences[at]] |= places;
  }
  return { ofSentence, sentenceWeights };
}

function describeSentences(
  { words, sentences }: Paragraph,
  { ofSentence, sentenceWeights }: Overlap,
  best: number,
  whole: number,
  out: Float32Array,
  start: number,
): void {
  const inPassage = ofSentence.reduce((all, places) => all | places);
  const passageCoverage = weightOf(inPassage, importance) / whole;
  for (let sentence = 0, at = 0, row = start; sentence < ofSentence.length; sentence++) {
    const own = ofSentence[sentence];
    const coverage = weightOf(own, importance) / whole;
    const added = sentence > 0 ? weightOf(ofSentence[sentence - 1] & ~own, importance) / whole : 0;
    const shareOfBest = best > 0 ? sentenceWeights[sentence] / best : 0;
    const isBest = best > 0 && sentenceWeights[sentence] === best ? 1 : 0;
    out[row + TOKEN.opensSentence] = 1;
    for (; at < words.length && sentences[at] === sentence; at++, row += TOKEN_FEATURES) {
      out[row + TOKEN.sentenceCoverage] = coverage;
      out[row + TOKEN.previousSentenceAdds] = added;
      out[row + TOKEN.sentenceShareOfBest] = shareOfBest;
      out[row + TOKEN.bestSentence] = isBest;
      out[row + TOKEN.passageCoverage] = passageCoverage;
    }
  }
}

/** Lets a token know of the matches on one side of it, and of one in the run of capitalised words that it is part of. */
function spreadMatches({ words }: Paragraph, out: Float32Array, start: number, feature: number): void {
  const step = feature === TOKEN.nearBefore ? 1 : -1;
  for (let at = step > 0 ? 0 : words.length - 1, near = 0, named = false; at >= 0 && at < words.length; at += step) {
    const row = start + at * TOKEN_FEATURES;
    named = words[at].isCapitalised && (named || out[row + TOKEN.sameStem] > 0);
    if (named) out[row + TOKEN.nameInQuestion] = 1;
    out[row + feature] = Math.min(near, MOST_NEARNESS);
    near = DECAY * near + out[row + TOKEN.weight];
  }
}
