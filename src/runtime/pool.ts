// A batch needs hundreds of short lists. A buffer of its own would cost each more than filling it does.

const POOL_ITEMS = 1 << 14;
const { BYTES_PER_ELEMENT } = Int32Array;

// Nothing is handed out twice, and the garbage collector frees a pool with its last list.
let pool = new ArrayBuffer(0);
let used = POOL_ITEMS;

/** Zeros, which may share their buffer with other lists. */
export function integers(count: number): Int32Array {
  if (count > POOL_ITEMS / 4) return new Int32Array(count);
  if (used + count >= POOL_ITEMS) {
    pool = new ArrayBuffer(POOL_ITEMS * BYTES_PER_ELEMENT);
    used = 0;
  }
  used += count;
  return new Int32Array(pool, (used - count) * BYTES_PER_ELEMENT, count);
}

export function floats(count: number): Float32Array {
  const { buffer, byteOffset } = integers(count);
  return new Float32Array(buffer, byteOffset, count);
}
