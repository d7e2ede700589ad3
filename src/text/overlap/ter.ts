// The translation edit rate (Snover et al. 2006): edits for each 100 words of the reference, where moving a phrase is one.

import { EditTable } from "./edit-table.js";
import type { Overlap, Statistics } from "./overlap.js";
import { byWords, splitWords } from "./symbols.js";
import { tokenizeTercomAsian } from "./tokenizers.js";

/** Tercom's bounds on a shift, and sacreBLEU's on how many are tried for one line. */
const [LONGEST_PHRASE, FARTHEST_MATCH, MOST_TRIALS] = [10, 50, 1000];

/** The phrase of `length` words at `start` goes in front of the word at `target`. */
interface Shift {
  readonly start: number;
  readonly length: number;
  readonly target: number;
}

/**
 * The statistics are the fewest edits to any reference, and the references' mean length. `asian` is sacreBLEU's
 * `normalized` with `asian_support`.
 */
export function ter(asian = false): Overlap {
  const wordsOf = (text: string): string[] =>
    splitWords(asian ? tokenizeTercomAsian(text.toLowerCase()) : text.toLowerCase());
  const flag = asian ? "yes" : "no";
  return {
    width: 2,
    signature: { case: "lc", tok: "tercom", norm: flag, punct: "yes", asian: flag },
    against(texts) {
      // sacreBLEU normalises references twice, which can part more marks.
      const { references, numbered } = byWords(asian ? texts.map((text) => wordsOf(text).join(" ")) : texts, wordsOf);
      const meanLength = references.reduce((sum, { length }) => sum + length, 0) / references.length;
      return (hypothesis) => {
        const words = numbered(hypothesis);
        return [references.reduce((least, wanted) => Math.min(least, countEdits(words, wanted)), Infinity), meanLength];
      };
    },
    lineValue: value,
    corpusValue: value,
  };
}

function value(statistics: Statistics): number {
  return 100 * (statistics[1] > 0 ? statistics[0] / statistics[1] : Math.sign(statistics[0]));
}

/** Makes the best shift for as long as one lowers the edit distance. */
function countEdits(hypothesis: readonly number[], reference: readonly number[]): number {
  if (reference.length === 0 || hypothesis.every((word) => word === 0)) {
    return Math.max(hypothesis.length, reference.length);
  }
  const table = new EditTable(reference, hypothesis.length);
  const words = hypothesis.slice();
  for (let made = 0, trialsLeft = MOST_TRIALS; ; made++) {
    const distance = table.distance(words);
    const shifts = findShifts(words, reference, table, trialsLeft);
    trialsLeft -= shifts.length;
    if (trialsLeft <= 0) return made + distance;
    let best: Shift | undefined;
    let least = distance;
    for (const shift of shifts) {
      const { from, moved } = shifted(words, shift);
      const cost = table.distanceWith(words, from, moved);
      if (cost > least || (cost === least && !(best && isPreferred(shift, best)))) continue;
      best = shift;
      least = cost;
    }
    if (!best) return made + distance;
    const { from, moved } = shifted(words, best);
    for (const [at, word] of moved.entries()) words[from + at] = word;
  }
}

/** Each phrase that the reference has nearby, to each place around its match, if both now hold an error. */
function findShifts(words: readonly number[], reference: readonly number[], table: EditTable, most: number): Shift[] {
  const { after, wrongInHypothesis, wrongInReference } = table.align(words);
  const shifts: Shift[] = [];
  for (let start = 0; start < words.length && shifts.length < most; start++) {
    const last = Math.min(start + FARTHEST_MATCH, reference.length - 1);
    for (let match = Math.max(start - FARTHEST_MATCH, 0); match <= last; match++) {
      if (words[start] !== reference[match]) continue;
      const longest = Math.min(LONGEST_PHRASE, words.length - start, reference.length - match);
      let isWrong = false;
      let isMissed = false;
      for (let length = 1; length <= longest && words[start + length - 1] === reference[match + length - 1]; length++) {
        isWrong ||= wrongInHypothesis[start + length - 1];
        isMissed ||= wrongInReference[match + length - 1];
        if (!isWrong || !isMissed || (after[match] > start && after[match] <= start + length)) continue;
        for (let at = match - 1, previous = -1; at < match + length; at++) {
          const target = at < 0 ? 0 : after[at];
          if (target !== previous) shifts.push({ start, length, target });
          previous = target;
        }
      }
    }
  }
  return shifts;
}

/** The stretch of words that a shift changes. A target within the phrase is where the phrase will start. */
function shifted(words: readonly number[], { start, length, target }: Shift): { from: number; moved: number[] } {
  const place = target > start + length ? target - length : Math.min(target, words.length - length);
  const [from, end] = [Math.min(start, place), Math.max(start, place) + length];
  const cut = place < start ? start : start + length;
  const moved: number[] = [];
  for (let at = cut; at < end; at++) moved.push(words[at]);
  for (let at = from; at < cut; at++) moved.push(words[at]);
  return { from, moved };
}

/** Of two shifts that gain as much: the longer, then the earlier phrase, then the earlier target. */
function isPreferred(one: Shift, other: Shift): boolean {
  return (other.length - one.length || one.start - other.start || one.target - other.target) < 0;
}
