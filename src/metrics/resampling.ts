// Intervals and tests. Both score a test set again and again with its lines weighted anew.

import { z } from "zod";
import { Random } from "../random.js";
import type { Statistics } from "../text/overlap/overlap.js";
import { mapInTurns } from "../turns.js";
import { DEFAULTS } from "./defaults.js";
import { reweighted, type Series, type Value } from "./reweighting.js";

/** The ends of a 95% confidence interval. */
export type Interval = readonly [low: number, high: number];

export interface ResamplingOptions {
  /** How often the lines are drawn again; 0 gives no intervals and no tests. */
  readonly resamples?: number;
  readonly seed?: number;
  readonly signal?: AbortSignal;
}

export type Resampling = Required<Omit<ResamplingOptions, "signal">> & Pick<ResamplingOptions, "signal">;

export const RESAMPLING_OPTIONS = {
  resamples: z.int().min(0).max(1_000_000).default(DEFAULTS.resamples),
  seed: z.uint32().default(DEFAULTS.seed),
};

/** Differences that are equal but for rounding count as equal. */
const ROUNDING = 1e-11;

export function sumsOf(series: Series): Float64Array {
  return Float64Array.from(series, (column) => {
    let sum = 0;
    for (let line = 0; line < column.length; line++) sum += column[line];
    return sum;
  });
}

/** The middle 95% of each series' value over draws of its lines. All series get the same draws. */
export async function bootstrapIntervals(
  value: Value,
  series: readonly Series[],
  { resamples, seed, signal }: Resampling,
): Promise<(Interval | null)[]> {
  const random = new Random(seed);
  const drawLines = (counts: Float64Array): void => {
    const scale = counts.length / 2 ** 32;
    counts.fill(0);
    for (let left = counts.length; left > 0; left--) counts[(random.uint32() * scale) | 0]++;
  };
  return mapInTurns(await reweighted(value, series, resamples, drawLines, signal), percentileInterval);
}

export function percentileInterval(values: Float64Array): Interval | null {
  const sorted = values.toSorted();
  const tail = Math.floor(sorted.length / 40);
  return sorted.length > 0 ? [sorted[tail], sorted[sorted.length - 1 - tail]] : null;
}

/**
 * The paired permutation test: how often two systems end up as far apart when each line's two translations are swapped
 * or not by the toss of a coin. If the resamples suffice, every outcome is counted once instead.
 */
export async function permutationTest(
  value: Value,
  [one, other]: readonly [Series, Series],
  { resamples, seed, signal }: Resampling,
): Promise<number | null> {
  if (resamples === 0) return null;
  const differing = [...one[0].keys()].filter((line) => one.some((column, at) => column[line] !== other[at][line]));
  if (differing.length === 0) return 1;
  const changes = one.map((column, at) => new Float64Array(differing.map((line) => column[line] - other[at][line])));
  const [ones, others] = [sumsOf(one), sumsOf(other)];
  const gap = (swapped: Statistics): number =>
    Math.abs(value(ones.map((sum, at) => sum - swapped[at])) - value(others.map((sum, at) => sum + swapped[at])));
  // Swapping all lines changes nothing, so half of the outcomes stand for all.
  const outcomes = 2 ** (differing.length - 1);
  const isExact = outcomes <= resamples;
  const random = new Random(seed);
  const toss = (swaps: Float64Array, draw: number): void => {
    for (let line = 0, bits = draw; line < swaps.length; line++, bits >>>= 1) {
      if (!isExact && line % 32 === 0) bits = random.uint32();
      swaps[line] = bits & 1;
    }
  };
  const [gaps] = await reweighted(gap, [changes], isExact ? outcomes : resamples, toss, signal);
  const observed = Math.abs(value(ones) - value(others));
  const asFar = gaps.filter((drawn) => drawn >= observed - ROUNDING).length;
  return isExact ? asFar / outcomes : (asFar + 1) / (resamples + 1);
}

/** That of a system which loses on every line. */
export function smallestP(lines: number): number {
  return 2 ** (1 - lines);
}
