// The inner loop of intervals and tests: a test set's score under many draws of weights for its lines.

import { throwIfAborted } from "../errors.js";
import type { Statistics } from "../text/overlap/overlap.js";
import { giveTurn, isOverdue, mapInTurns } from "../turns.js";

/** One array for each statistic, with an element for each line. */
export type Series = readonly Float64Array[];

export type Value = (sums: Statistics) => number;

/** A double holds two whole numbers that are smaller than half of this, exactly. */
const HALF = 2 ** 26;

/** Each series' value in each draw. Weights are whole numbers, and add up to no more than there are lines. */
export async function reweighted(
  value: Value,
  series: readonly Series[],
  draws: number,
  weigh: (weights: Float64Array, draw: number) => void,
  signal?: AbortSignal,
): Promise<Float64Array[]> {
  const four = (length: number): Float64Array[] => Array.from({ length: 4 }, () => new Float64Array(length));
  const [weights, sums] = [four(series[0][0].length), four(series[0].length)];
  const values = await mapInTurns(series, () => new Float64Array(draws));
  const packs = draws > 0 ? await mapInTurns(series, packed) : [];
  for (let first = 0; first < draws; first += 4) {
    throwIfAborted(signal);
    const count = Math.min(4, draws - first);
    for (let draw = 0; draw < count; draw++) weigh(weights[draw], first + draw);
    for (let at = 0; at < series.length; at++) {
      sumFourWays(packs[at] ?? series[at], weights, sums);
      for (let draw = 0; draw < count; draw++) {
        if (packs[at]) unpack(sums[draw]);
        values[at][first + draw] = value(sums[draw]);
      }
      if (isOverdue()) await giveTurn();
    }
  }
  return values;
}

/** Small counts go two to a column, which halves the work: each of the first half with one of the second. */
function packed(series: Series): Series | undefined {
  const limit = HALF / 2 / series[0].length;
  if (!series.every((column) => column.every((count) => Number.isInteger(count) && Math.abs(count) < limit))) {
    return undefined;
  }
  const half = Math.ceil(series.length / 2);
  return series
    .slice(0, half)
    .map((low, at) => low.map((count, line) => count + HALF * (series[half + at]?.[line] ?? 0)));
}

function unpack(sums: Float64Array): void {
  for (let low = 0, high = Math.ceil(sums.length / 2); high < sums.length; low++, high++) {
    sums[high] = Math.round(sums[low] / HALF);
    sums[low] -= HALF * sums[high];
  }
}

/** Two columns under four weightings at once, so that each number read serves several sums and none waits for another. */
function sumFourWays(series: Series, [a, b, c, d]: readonly Float64Array[], sums: readonly Float64Array[]): void {
  for (let left = 0; left < series.length; left += 2) {
    const right = Math.min(left + 1, series.length - 1);
    const xs = series[left];
    const ys = series[right];
    // biome-ignore format: the sums lie as they are added
    let ax = 0, bx = 0, cx = 0, dx = 0, ay = 0, by = 0, cy = 0, dy = 0;
    // biome-ignore format: likewise
    for (let line = 0; line < xs.length; line++) {
      const x = xs[line], y = ys[line];
      ax += a[line] * x; ay += a[line] * y;
      bx += b[line] * x; by += b[line] * y;
      cx += c[line] * x; cy += c[line] * y;
      dx += d[line] * x; dy += d[line] * y;
    }
    sums[0][left] = ax;
    sums[0][right] = ay;
    sums[1][left] = bx;
    sums[1][right] = by;
    sums[2][left] = cx;
    sums[2][right] = cy;
    sums[3][left] = dx;
    sums[3][right] = dy;
  }
}
