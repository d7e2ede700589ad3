import type { Statistics } from "../text/overlap/overlap.js";
import { mapInTurns } from "../turns.js";
import { bootstrapIntervals, type Resampling, sumsOf } from "./resampling.js";

/** The two scores of one system's line. Both are higher for a better one. */
export interface Rating {
  readonly human: number;
  readonly metric: number;
}

/** In binary, 35.3 less 10.3 falls short of 25, and the mean of 0.1 and 0.2 exceeds 0.15. */
const ROUNDING = 1e-9;

/** A line's statistics are its concordant less its discordant pairs, and all its pairs. */
const tau = (sums: Statistics): number => sums[0] / sums[1];

/** The interval resamples whole lines, since the pairs on one line are not independent. */
export async function kendall(lines: readonly (readonly Rating[])[], threshold: number, resampling: Resampling) {
  const counts = (await mapInTurns(lines, (ratings) => countPairs(ratings, threshold))).filter((line) => line[1] > 0);
  const series = [0, 1].map((at) => new Float64Array(counts.map((line) => line[at])));
  const sums = sumsOf(series);
  return {
    kendall: sums[1] > 0 ? tau(sums) : null,
    kendallInterval: sums[1] > 0 ? (await bootstrapIntervals(tau, [series], resampling))[0] : null,
    kendallVariant: `WMT20 relative ranking: human scores ${threshold} or more apart, and a metric's tie is discordant`,
    pairs: sums[1],
  };
}

/** Goes up the human scores, while a Fenwick tree counts the systems far enough below by their metric's rank. */
function countPairs(ratings: readonly Rating[], threshold: number): [balance: number, pairs: number] {
  const byMetric = ratings.map(({ metric }) => metric).sort((one, other) => one - other);
  const ranks = new Map(byMetric.map((metric, at) => [metric, at + 1]));
  const rising = ratings
    .map(({ human, metric }) => ({ human, rank: ranks.get(metric) as number }))
    .sort((one, other) => one.human - other.human);
  const tree: number[] = Array(ratings.length + 1).fill(0);
  const gap = Math.max(threshold - ROUNDING, ROUNDING);
  let [concordant, pairs, below] = [0, 0, 0];
  for (const { human, rank } of rising) {
    for (; human - rising[below].human >= gap; below++) {
      for (let node = rising[below].rank; node < tree.length; node += node & -node) tree[node]++;
    }
    for (let node = rank - 1; node > 0; node -= node & -node) concordant += tree[node];
    pairs += below;
  }
  return [2 * concordant - pairs, pairs];
}
