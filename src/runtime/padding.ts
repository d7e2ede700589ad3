// Kernels want every width to be a multiple of some alignment. The floats that fill it up are always zero.

import { type Range, roundUp } from "./tensor.js";

/** Real columns or rows, and the padding after them. */
interface Block {
  readonly size: number;
  readonly padded: number;
}

/** Real columns or rows that lie together: from `start` without padding, and from `paddedStart` with it. */
export interface Run extends Range {
  readonly paddedStart: number;
}

const known = new Map<number, Axis>();
const [MOST_KNOWN, LARGEST_ALIGNMENT] = [1024, 64];

/** Where a dimension's elements lie on the device. It may have several parts, such as the four gates of an LSTM. */
export class Axis {
  readonly size: number = 0;
  readonly padded: number = 0;
  readonly runs: readonly Run[];
  /** What it makes with each axis after it. A step asks for the same few at every op. */
  private readonly longer = new WeakMap<Axis, Axis>();

  static of(size: number, alignment = 1): Axis {
    if (known.size > MOST_KNOWN) known.clear();
    const key = size * LARGEST_ALIGNMENT + alignment;
    if (!known.has(key)) known.set(key, new Axis([{ size, padded: roundUp(size, alignment) }]));
    return known.get(key) as Axis;
  }

  static join(axes: readonly Axis[]): Axis {
    return axes.reduce((joined, next) => joined.followedBy(next));
  }

  private constructor(private readonly blocks: readonly Block[]) {
    const runs: Run[] = [];
    for (const { size, padded } of blocks) {
      const last = runs.at(-1);
      if (last && last.paddedStart + last.count === this.padded)
        runs.splice(-1, 1, { ...last, count: last.count + size });
      else runs.push({ start: this.size, paddedStart: this.padded, count: size });
      this.size += size;
      this.padded += padded;
    }
    this.runs = runs;
  }

  get hasPadding(): boolean {
    return this.padded > this.size;
  }

  times(count: number): Axis {
    return Axis.join(Array(count).fill(this));
  }

  equals({ padded, runs }: Axis): boolean {
    return (
      padded === this.padded &&
      runs.length === this.runs.length &&
      runs.every(
        ({ paddedStart, count }, at) => paddedStart === this.runs[at].paddedStart && count === this.runs[at].count,
      )
    );
  }

  private followedBy(next: Axis): Axis {
    if (!this.longer.has(next)) this.longer.set(next, new Axis([...this.blocks, ...next.blocks]));
    return this.longer.get(next) as Axis;
  }
}

export const SINGLE = Axis.of(1);

/** `padded` may be used again, for the same columns. */
export function pad(
  plain: Float32Array,
  columns: Axis,
  padded: Float32Array = new Float32Array((plain.length / columns.size) * columns.padded),
): Float32Array {
  if (!columns.hasPadding) padded.set(plain);
  else forEachRun(plain.length, columns, (from, to, count) => padded.set(plain.subarray(from, from + count), to));
  return padded;
}

export function unpad(
  padded: Float32Array,
  columns: Axis,
  plain: Float32Array = columns.hasPadding ? new Float32Array((padded.length / columns.padded) * columns.size) : padded,
): Float32Array {
  if (!columns.hasPadding) plain.set(padded);
  else forEachRun(plain.length, columns, (to, from, count) => plain.set(padded.subarray(from, from + count), to));
  return plain;
}

function forEachRun(floats: number, columns: Axis, visit: (plainAt: number, paddedAt: number, count: number) => void) {
  for (let row = 0; row * columns.size < floats; row++) {
    for (const { start, paddedStart, count } of columns.runs) {
      visit(row * columns.size + start, row * columns.padded + paddedStart, count);
    }
  }
}
