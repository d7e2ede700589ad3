import { z } from "zod";
import { throwIfAborted } from "../errors.js";
import { Random } from "../random.js";
import { giveTurn, isOverdue } from "../turns.js";
import { DEFAULTS } from "./defaults.js";
import type { Metric } from "./metric.js";

/** The ends of a 95% confidence interval. */
export type Interval = readonly [low: number, high: number];

export interface BootstrapOptions {
  /** How often the lines are drawn again; 0 gives no intervals and no tests. */
  readonly resamples?: number;
  readonly seed?: number;
}

export const BOOTSTRAP_OPTIONS = {
  resamples: z.int().min(0).max(1_000_000).default(DEFAULTS.resamples),
  seed: z.uint32().default(DEFAULTS.seed),
};

/** One array for each statistic, with an element for each line. */
export type Series = readonly Float64Array[];

type Value = Metric["value"];

export function pool(value: Value, series: Series): number {
  return value(series.map((column) => column.reduce((sum, term) => sum + term, 0)));
}

/** Each series' value in every resample. All series get the same draws of lines, which pairs them. */
export async function bootstrap(
  value: Value,
  series: readonly Series[],
  { resamples, seed }: Required<BootstrapOptions>,
  signal?: AbortSignal,
): Promise<Float64Array[]> {
  const random = new Random(seed);
  const weights = new Float64Array(series[0][0].length);
  const values = series.map(() => new Float64Array(resamples));
  const weighted = (column: Float64Array): number => dot(weights, column);
  for (let resample = 0; resample < resamples; resample++) {
    throwIfAborted(signal);
    draw(weights, random);
    for (let at = 0; at < series.length; at++) values[at][resample] = value(series[at].map(weighted));
    if (isOverdue()) await giveTurn();
  }
  return values;
}

/** How often each line comes up in as many draws as there are lines. */
function draw(counts: Float64Array, random: Random): void {
  const scale = counts.length / 2 ** 32;
  counts.fill(0);
  for (let left = counts.length; left > 0; left--) counts[(random.uint32() * scale) | 0]++;
}

/** Two sums, so that one addition need not wait for the last. */
function dot(xs: Float64Array, ys: Float64Array): number {
  let even = 0;
  let odd = 0;
  let at = 0;
  for (; at + 1 < xs.length; at += 2) {
    even += xs[at] * ys[at];
    odd += xs[at + 1] * ys[at + 1];
  }
  return even + odd + (at < xs.length ? xs[at] * ys[at] : 0);
}

export function percentileInterval(values: Float64Array): Interval | null {
  const sorted = values.toSorted();
  const tail = Math.floor(sorted.length / 40);
  return sorted.length > 0 ? [sorted[tail], sorted[sorted.length - 1 - tail]] : null;
}

/** Two-sided: how often the resampled difference, moved to a centre of 0, is as large as the observed one. */
export function pValue(observed: number, resampled: Float64Array): number | null {
  const asLarge = resampled.filter((difference) => Math.abs(difference - observed) >= Math.abs(observed)).length;
  return resampled.length > 0 ? (asLarge + 1) / (resampled.length + 1) : null;
}
