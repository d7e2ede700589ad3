/// <reference lib="es2024.arraybuffer" />

import { giveTurn, isOverdue } from "../turns.js";

/** Large tensors travel in pieces of about this many floats, to bound staging memory and the event loop's pauses. */
export const PIECE_FLOATS = 1 << 18;

/** Floats on the host, unpadded, as a model file holds them. */
export interface HostTensor {
  readonly shape: readonly number[];
  readonly data: Float32Array;
  /** Rounds it to half the size when it is written. */
  readonly storedAs?: "F16";
}

export interface ByteTensor {
  readonly shape: readonly number[];
  readonly data: Uint8Array | Int8Array;
}

export type Weights = ReadonlyMap<string, HostTensor>;

/** Zeros whose memory `shrink` can give back. */
export function shrinkableFloats(count: number): Float32Array {
  const bytes = Float32Array.BYTES_PER_ELEMENT * count;
  return new Float32Array(new ArrayBuffer(bytes, { maxByteLength: bytes }));
}

/** Frees all but the first `count` of `shrinkableFloats`. Other floats stay as they are. */
export function shrink({ buffer }: Float32Array, count: number): void {
  if (buffer instanceof ArrayBuffer && buffer.resizable) buffer.resize(Float32Array.BYTES_PER_ELEMENT * count);
}

/**
 * Frees the weights' memory now, where the collector may take minutes to find a large, old array. Detaching their
 * buffers would do so too, but from then on V8 would check every access to a typed array, in the whole process.
 */
export function discard(weights: Weights): void {
  for (const { data } of weights.values()) shrink(data, 0);
}

export function allFinite(data: Float32Array): boolean {
  for (let at = 0; at < data.length; at++) if (!Number.isFinite(data[at])) return false;
  return true;
}

/** The name of the first tensor that holds an infinity or a NaN. */
export async function firstNonFinite(weights: Weights): Promise<string | undefined> {
  const copy = new Float32Array(PIECE_FLOATS); // floats that can shrink take twice as long to loop over
  for (const [name, { data }] of weights) {
    for await (const piece of piecesOf(data)) {
      copy.set(piece);
      if (!allFinite(copy.subarray(0, piece.length))) return name;
    }
  }
  return undefined;
}

/** Views that cover the data, with turns of the event loop between them. */
export async function* piecesOf(data: Float32Array, size = PIECE_FLOATS): AsyncGenerator<Float32Array> {
  for (let start = 0; start < data.length; start += size) {
    yield data.subarray(start, start + size);
    if (isOverdue()) await giveTurn();
  }
}
