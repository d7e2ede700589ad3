// The aligned score on characters. A character's vector is one-hot in itself and in the n-grams that reach one and two
// places to either side, so its best cosine follows from the longest shared n-grams, in linear time and with no vectors.

import { Ngrams } from "../text/overlap/ngrams.js";
import { codePoints } from "../text/overlap/symbols.js";
import { alignedScore, type Comparer, type Job, type Metric, meanOfLines, type Side } from "./metric.js";

/** In tenths of a cosine: the character itself, and what 0, 1 or 2 agreeing neighbours on one side add. */
const [ITSELF, NEIGHBOURS, WHOLE] = [4, [0, 2, 3], 10];
const REACH = NEIGHBOURS.length - 1;

const SPACE = 32;
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]`;
const IDLE_SPACE = new RegExp(` (?:(?=${UNSPACED})|(?<=${UNSPACED} ))`, "gu");

export function openAligned({ beta }: Job): Metric {
  return meanOfLines({ model: "none" }, () => alignCharacters(beta));
}

export function alignCharacters(beta: number): Comparer {
  return (reference) => {
    const wanted = characters(reference);
    const ngrams = new Ngrams([wanted], 2 * REACH + 1);
    return (hypothesis) => {
      const given = characters(hypothesis);
      const longest: number[] = [];
      ngrams.match(given, longest);
      return alignedScore(bestCosines(given, longest), bestCosines(wanted, ngrams.longestIn(wanted)), beta);
    };
  };
}

/** Padded with spaces, so that the first and last characters have all their neighbours. */
function characters(text: string): number[] {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, " ");
  const margin = " ".repeat(REACH);
  return codePoints(margin + plain.trim().replace(IDLE_SPACE, "") + margin, "with spaces");
}

/** Spaces count only as neighbours. */
function bestCosines(text: readonly number[], longest: readonly number[]): Side {
  let [matched, tokens] = [0, 0];
  for (let at = REACH; at < text.length - REACH; at++) {
    if (text[at] === SPACE) continue;
    let best = 0;
    for (let left = 0; left <= REACH && longest[at - left] > left; left++) {
      const right = Math.min(longest[at - left] - left - 1, REACH);
      best = Math.max(best, ITSELF + NEIGHBOURS[left] + NEIGHBOURS[right]);
    }
    matched += best;
    tokens++;
  }
  return { matched: matched / WHOLE, tokens };
}
