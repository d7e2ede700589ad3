// What a token has in common with the other side. Their order is part of a model file's format.

import type { Paragraph } from "./paragraph.js";
import type { Word } from "./words.js";

export const TOKEN_FEATURES = 16;
export const QUESTION_FEATURES = 4;

const [
  SAME_WORD,
  SAME_STEM,
  WEIGHT,
  RARITY,
  UNIQUENESS,
  PAIR_WITH_NEXT,
  PAIR_WITH_PREVIOUS,
  NAME_IN_QUESTION,
  NEAR_BEFORE,
  NEAR_AFTER,
  SENTENCE_COVERAGE,
  SENTENCE_SHARE_OF_BEST,
  BEST_SENTENCE,
  PREVIOUS_SENTENCE_ADDS,
  PASSAGE_COVERAGE,
  OPENS_SENTENCE,
] = Array.from({ length: TOKEN_FEATURES }, (_, at) => at);

/** A set of the question's tokens is the bits of one integer. Later tokens share the last bit. */
const LAST_BIT = 30;
/** How much of a match is left one token further on. */
const DECAY = 0.8;

/** Writes a row for each token of the paragraph and of the question, into zeros. */
export function describe(
  paragraph: Paragraph,
  question: readonly Word[],
  out: Float32Array,
  asked: Float32Array,
): void {
  const { words, stems, sentences, counts, stemIds } = paragraph;
  const placesOfStem = new Int32Array(stemIds.size);
  const importance = new Float64Array(LAST_BIT + 1);
  let whole = 0.05;
  for (let at = 1; at < question.length; at++) {
    const { stem, rarity } = question[at];
    const [id, bit] = [stemIds.get(stem), Math.min(at, LAST_BIT)];
    importance[bit] += rarity ** 2;
    whole += rarity ** 2;
    if (id !== undefined) placesOfStem[id] |= 1 << bit;
  }
  const coverageOf = (set: number): number => {
    let sum = 0;
    for (let rest = set; rest !== 0; rest &= rest - 1) sum += importance[31 - Math.clz32(rest & -rest)];
    return sum / whole;
  };

  const inSentence = new Int32Array(paragraph.sentenceCount);
  const sentenceWeights = new Float64Array(inSentence.length);
  let inPassage = 0;
  for (let at = 0, row = 0; at < words.length; at++, row += TOKEN_FEATURES) {
    const places = placesOfStem[stems[at]];
    const { rarity, caseless } = words[at];
    out[row + RARITY] = rarity;
    out[row + UNIQUENESS] = 1 / counts[stems[at]];
    if (at === 0 || sentences[at] !== sentences[at - 1]) out[row + OPENS_SENTENCE] = 1;
    if (places === 0) continue;
    out[row + SAME_STEM] = 1;
    if (question.some((word) => word.caseless === caseless)) out[row + SAME_WORD] = 1;
    out[row + WEIGHT] = rarity ** 2 / Math.sqrt(counts[stems[at]]);
    if (at > 0 && (placesOfStem[stems[at - 1]] << 1) & places) {
      out[row + PAIR_WITH_PREVIOUS] = 1;
      out[row - TOKEN_FEATURES + PAIR_WITH_NEXT] = 1;
    }
    if (places & ~inSentence[sentences[at]]) sentenceWeights[sentences[at]] += out[row + WEIGHT];
    inSentence[sentences[at]] |= places;
    inPassage |= places;
  }
  spreadMatches(paragraph, out);

  const best = sentenceWeights.reduce((most, weight) => Math.max(most, weight));
  const passageCoverage = coverageOf(inPassage);
  for (let at = 0, coverage = 0, added = 0; at < words.length; at++) {
    const [sentence, row] = [sentences[at], at * TOKEN_FEATURES];
    if (out[row + OPENS_SENTENCE]) {
      coverage = coverageOf(inSentence[sentence]);
      added = sentence > 0 ? coverageOf(inSentence[sentence - 1] & ~inSentence[sentence]) : 0;
    }
    out[row + SENTENCE_COVERAGE] = coverage;
    out[row + PREVIOUS_SENTENCE_ADDS] = added;
    out[row + SENTENCE_SHARE_OF_BEST] = best > 0 ? sentenceWeights[sentence] / best : 0;
    out[row + BEST_SENTENCE] = best > 0 && sentenceWeights[sentence] === best ? 1 : 0;
    out[row + PASSAGE_COVERAGE] = passageCoverage;
  }

  const inBest = inSentence[sentenceWeights.indexOf(best)];
  for (let at = 1; at < question.length; at++) {
    const [id, row] = [stemIds.get(question[at].stem), at * QUESTION_FEATURES];
    asked[row] = question[at].rarity;
    if (id === undefined) continue;
    asked[row + 1] = 1;
    asked[row + 2] = 1 / counts[id];
    asked[row + 3] = placesOfStem[id] & inBest ? 1 : 0;
  }
}

/** Lets a token know of the matches near it, and of one in the run of capitalised words that it is part of. */
function spreadMatches({ words }: Paragraph, out: Float32Array): void {
  for (const [feature, first, step] of [
    [NEAR_BEFORE, 0, 1],
    [NEAR_AFTER, words.length - 1, -1],
  ]) {
    for (let at = first, near = 0, named = 0; at >= 0 && at < words.length; at += step) {
      const row = at * TOKEN_FEATURES;
      named = words[at].isCapitalised ? named || out[row + SAME_STEM] : 0;
      if (named) out[row + NAME_IN_QUESTION] = 1;
      out[row + feature] = Math.min(near, 1.5);
      near = DECAY * near + out[row + WEIGHT];
    }
  }
}
