import type { Interval } from "./resampling.js";

const NORMAL_97_5 = 1.959964;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Null if either side has fewer than two different values. */
export function pearson(xs: readonly number[], ys: readonly number[]): number | null {
  if ([xs, ys].some((values) => values.every((value) => value === values[0]))) return null;
  const [xy, xx, yy] = [covariance(xs, ys), covariance(xs, xs), covariance(ys, ys)];
  return Math.max(-1, Math.min(1, xy / Math.sqrt(xx * yy)));
}

export function covariance(xs: readonly number[], ys: readonly number[]): number {
  const [meanX, meanY] = [mean(xs), mean(ys)];
  return mean(xs.map((x, at) => (x - meanX) * (ys[at] - meanY)));
}

/** By Fisher's transformation, which needs four points. */
export function pearsonInterval(r: number, points: number): Interval | null {
  if (points < 4) return null;
  const margin = NORMAL_97_5 / Math.sqrt(points - 3);
  return [Math.tanh(Math.atanh(r) - margin), Math.tanh(Math.atanh(r) + margin)];
}
