import { BEGIN_ROW, END_ROW } from "../text/tokenizer.js";

export interface Hypothesis {
  readonly word: number;
  readonly previous?: Hypothesis;
  readonly logProbability: number;
  /** The row of the last step that it grew from, which holds its decoder state. */
  readonly parentRow: number;
}

/** A hypothesis that has left the beam. */
export interface Found {
  readonly words: readonly number[];
  readonly logProbability: number;
  /** The log-probability per token, `<eos>` included. */
  readonly score: number;
  /** One that ran to the longest length is most likely stuck in a loop, whose words are all too probable. */
  readonly isCutOff: boolean;
}

/** Each row's `count` likeliest next words, the best first. */
export interface Continuations {
  readonly count: number;
  readonly choices: Float32Array;
  readonly logProbabilities: Float32Array;
}

/**
 * The search for one sentence's translation. A hypothesis that ends takes its place in the beam with it,
 * and the one with the best log-probability per token wins. So a width of 1 is greedy.
 */
export class Beam {
  open: Hypothesis[];
  private length = 0;
  private readonly found: Found[] = [];

  constructor(
    row: number,
    private width: number,
    private readonly longest: number,
  ) {
    this.open = [{ word: BEGIN_ROW, logProbability: 0, parentRow: row }];
  }

  /** The open hypotheses were the rows from `firstRow` on. */
  advance(firstRow: number, { count, choices, logProbabilities }: Continuations): void {
    const parents = this.open;
    const taken = parents.map(() => 0);
    this.open = [];
    this.length++;
    // Each parent's words are sorted, so the best overall come from merging those lists.
    for (let left = Math.min(this.width, parents.length * count); left > 0; left--) {
      let [parent, logProbability] = [-1, 0];
      for (let at = 0; at < parents.length; at++) {
        if (taken[at] === count) continue;
        const total = parents[at].logProbability + logProbabilities[(firstRow + at) * count + taken[at]];
        if (parent < 0 || total > logProbability) [parent, logProbability] = [at, total];
      }
      const parentRow = firstRow + parent;
      const word = choices[parentRow * count + taken[parent]++];
      this.add({ word, previous: parents[parent], logProbability, parentRow });
    }
  }

  /** The best first, once no hypothesis is open. */
  results(): Found[] {
    return this.found.sort((a, b) => Number(a.isCutOff) - Number(b.isCutOff) || (a.isCutOff ? 0 : b.score - a.score));
  }

  private add(hypothesis: Hypothesis): void {
    const ended = hypothesis.word === END_ROW;
    if (!ended && this.length < this.longest) {
      this.open.push(hypothesis);
      return;
    }
    this.width--;
    const words: number[] = [];
    for (let at = hypothesis; at.previous; at = at.previous) if (at.word !== END_ROW) words.push(at.word);
    const { logProbability } = hypothesis;
    this.found.push({ words: words.reverse(), logProbability, score: logProbability / this.length, isCutOff: !ended });
  }
}
