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

// A step asks for the same few axes at every op.
const known = new Map<number | string, Axis>();
const MOST_KNOWN = { axes: 1024, parts: 8 };
const LARGEST_ALIGNMENT = 1024;
let axesMade = 0;

function remember(key: number | string, axis: Axis): Axis {
  if (known.size >= MOST_KNOWN.axes) known.clear();
  known.set(key, axis);
  return axis;
}

/** Where a dimension's elements lie on the device. It may have several parts, such as the four gates of an LSTM. */
export class Axis {
  readonly size: number = 0;
  readonly padded: number = 0;
  readonly runs: readonly Run[];
  private readonly id = axesMade++;

  static of(size: number, alignment = 1): Axis {
    const key = size * LARGEST_ALIGNMENT + alignment;
    return known.get(key) ?? remember(key, new Axis([{ size, padded: roundUp(size, alignment) }]));
  }

  static join(axes: readonly Axis[]): Axis {
    const make = (): Axis => new Axis(axes.flatMap((axis) => axis.blocks));
    if (axes.length > MOST_KNOWN.parts) return make();
    const key = axes.reduce((ids, axis) => `${ids} ${axis.id}`, "");
    return known.get(key) ?? remember(key, make());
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

/** Without `into`, the result may be `padded` itself. */
export function unpad(padded: Float32Array, columns: Axis, into?: Float32Array): Float32Array {
  if (!columns.hasPadding && !into) return padded;
  const plain = into ?? new Float32Array((padded.length / columns.padded) * columns.size);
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
