// BLEU (Papineni et al. 2002), from 0 to 100.

import { Ngrams } from "./ngrams.js";
import type { Overlap, Statistics } from "./overlap.js";
import { byCharacters, byWords, type Numbered, splitWords } from "./symbols.js";
import { tokenize13a, tokenizeChinese, tokenizeInternational } from "./tokenizers.js";

export type BleuTokenizer = "13a" | "intl" | "zh" | "char" | "none";

const ORDER = 4;
/** The statistics: each order's shared n-grams, then the hypothesis's, then the nearest reference's length. */
const [GIVEN, WANTED] = [ORDER, 2 * ORDER];

const TOKENIZERS: Readonly<Record<BleuTokenizer, (references: readonly string[]) => Numbered>> = {
  "13a": (references) => byWords(references, (text) => splitWords(tokenize13a(text))),
  intl: (references) => byWords(references, (text) => splitWords(tokenizeInternational(text))),
  zh: (references) => byWords(references, (text) => splitWords(tokenizeChinese(text))),
  char: byCharacters,
  none: (references) => byWords(references, splitWords),
};

export function bleu(tokenizer: BleuTokenizer): Overlap {
  return {
    width: WANTED + 1,
    signature: { case: "mixed", eff: "no", tok: tokenizer, smooth: "exp" },
    against(texts) {
      const { references, numbered } = TOKENIZERS[tokenizer](texts);
      const ngrams = new Ngrams(references, ORDER);
      const lengths = references.map(({ length }) => length).sort((one, other) => one - other);
      return (hypothesis) => {
        const given = numbered(hypothesis);
        const statistics = ngrams.match(given);
        for (let n = 0; n < ORDER; n++) statistics.push(Math.max(given.length - n, 0));
        const gap = (length: number): number => Math.abs(length - given.length);
        statistics.push(lengths.reduce((nearest, length) => (gap(length) < gap(nearest) ? length : nearest)));
        return statistics;
      };
    },
    // A line of three words has no 4-grams, and is judged by the orders that it has.
    lineValue: (statistics) => value(statistics, Math.min(statistics[GIVEN], ORDER)),
    corpusValue: (sums) => value(sums, ORDER),
  };
}

/** The first order without a match counts as half a match, the next as a quarter, and so on. */
function value(statistics: Statistics, orders: number): number {
  if (statistics[0] === 0 || statistics[GIVEN + orders - 1] === 0) return 0;
  let product = 1;
  let smoothed = 1;
  for (let n = 0; n < orders; n++) {
    if (statistics[n] === 0) smoothed /= 2;
    product *= (statistics[n] || smoothed) / statistics[GIVEN + n];
  }
  const logBrevity = Math.min(1 - statistics[WANTED] / statistics[GIVEN], 0);
  return 100 * Math.exp(logBrevity + Math.log(product) / orders);
}
