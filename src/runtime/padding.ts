/** A dimension made of equal blocks, each padded on the device: the four gates of an LSTM, say. */
export interface Axis {
  readonly blocks: number;
  readonly size: number;
  readonly padded: number;
}

export const SINGLE: Axis = unpaddedAxis(1);

export function unpaddedAxis(size: number): Axis {
  return { blocks: 1, size, padded: size };
}

export function times(blocks: number, axis: Axis): Axis {
  return { ...axis, blocks: blocks * axis.blocks };
}

export function lengthOf({ blocks, size }: Axis): number {
  return blocks * size;
}

export function paddedLengthOf({ blocks, padded }: Axis): number {
  return blocks * padded;
}

function forEachRun(rows: Axis, columns: Axis, visit: (plainAt: number, paddedAt: number) => void): void {
  for (let row = 0; row < lengthOf(rows); row++) {
    const paddedRow = Math.floor(row / rows.size) * rows.padded + (row % rows.size);
    for (let block = 0; block < columns.blocks; block++) {
      visit((row * columns.blocks + block) * columns.size, (paddedRow * columns.blocks + block) * columns.padded);
    }
  }
}

/** `padded` may be used again, for the same columns. */
export function pad(
  plain: Float32Array,
  rows: Axis,
  columns: Axis,
  padded: Float32Array = new Float32Array(paddedLengthOf(rows) * paddedLengthOf(columns)),
): Float32Array {
  forEachRun(rows, columns, (from, to) => padded.set(plain.subarray(from, from + columns.size), to));
  return padded;
}

export function unpad(padded: Float32Array, rows: Axis, columns: Axis): Float32Array {
  const plain = new Float32Array(lengthOf(rows) * lengthOf(columns));
  forEachRun(rows, columns, (to, from) => plain.set(padded.subarray(from, from + columns.size), to));
  return plain;
}
