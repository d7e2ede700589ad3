// chrF (Popović 2015) and chrF++ (Popović 2017), from 0 to 100.

import { Ngrams } from "./ngrams.js";
import { fScore, type Overlap, type Statistics } from "./overlap.js";
import { byCharacters, byWords, type Numbered, splitWords } from "./symbols.js";

const [CHARACTER_ORDER, BETA] = [6, 2];
const PUNCTUATION = new Set("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~");

/**
 * With a `wordOrder` of 2 it is chrF++. The statistics are three for each order: the hypothesis's n-grams, the best
 * reference's, and those they share.
 */
export function chrf(wordOrder = 0): Overlap {
  return {
    width: 3 * (CHARACTER_ORDER + wordOrder),
    signature: { case: "mixed", eff: "yes", nc: `${CHARACTER_ORDER}`, nw: `${wordOrder}`, space: "no" },
    against(references) {
      const counters = [counter(byCharacters(references), CHARACTER_ORDER)];
      if (wordOrder > 0) counters.push(counter(byWords(references, wordsAndMarks), wordOrder));
      return (hypothesis) => {
        const byReference = references.map((): number[] => []);
        for (const count of counters) count(hypothesis, byReference);
        return byReference.reduce((best, next) => (value(next) > value(best) ? next : best));
      };
    },
    lineValue: value,
    corpusValue: value,
  };
}

/** Appends a hypothesis's statistics of these orders to the list of each reference. */
function counter({ references, numbered }: Numbered, order: number) {
  const ngrams = references.map((wanted) => new Ngrams([wanted], order));
  return (hypothesis: string, byReference: readonly number[][]): void => {
    const given = numbered(hypothesis);
    for (let at = 0; at < references.length; at++) {
      const shared = ngrams[at].match(given);
      for (let n = 0; n < order; n++) {
        const inReference = Math.max(references[at].length - n, 0);
        byReference[at].push(inReference > 0 ? Math.max(given.length - n, 0) : 0, inReference, shared[n]);
      }
    }
  };
}

/** A word gives up one mark: its last character, or else its first. */
function wordsAndMarks(text: string): string[] {
  const tokens: string[] = [];
  for (const word of splitWords(text)) {
    const last = word.length - 1;
    const cut = last > 0 && PUNCTUATION.has(word[last]) ? last : Number(last > 0 && PUNCTUATION.has(word[0]));
    if (cut > 0) tokens.push(word.slice(0, cut), word.slice(cut));
    else tokens.push(word);
  }
  return tokens;
}

function value(statistics: Statistics): number {
  let precision = 0;
  let recall = 0;
  let orders = 0;
  for (let at = 0; at < statistics.length; at += 3) {
    if (statistics[at] === 0) continue;
    precision += statistics[at + 2] / statistics[at];
    recall += statistics[at + 2] / statistics[at + 1];
    orders++;
  }
  return orders > 0 ? 100 * fScore(precision / orders, recall / orders, BETA) : 0;
}
