// The types that a tensor may be stored in, and their conversion to and from float32.

export const DTYPE_BYTES = { F64: 8, F32: 4, F16: 2, BF16: 2, U8: 1, I8: 1 } as const;
export type Dtype = keyof typeof DTYPE_BYTES;

const HALF = { infinity: 0x7c00, sign: 0x8000, leastNormal: 2 ** -14, step: 2 ** -24 };
let halves: Float32Array | undefined;

/** `bytes` must start at a multiple of the type's size. */
export function toFloats(dtype: "F64" | "F16" | "BF16", { buffer, byteOffset, length }: Uint8Array): Float32Array {
  if (dtype === "F64") return new Float32Array(new Float64Array(buffer, byteOffset, length / 8));
  const stored = new Uint16Array(buffer, byteOffset, length / 2);
  const floats = new Float32Array(stored.length);
  if (dtype === "BF16") {
    const bits = new Uint32Array(floats.buffer);
    for (let at = 0; at < stored.length; at++) bits[at] = stored[at] << 16;
  } else {
    halves ??= new Float32Array(2 ** 16).map((_, bits) => fromHalf(bits));
    const table = halves;
    for (let at = 0; at < stored.length; at++) floats[at] = table[stored[at]];
  }
  return floats;
}

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits & HALF.sign ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * HALF.step * (exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction);
}

/** Rounds to the nearest, and a tie to the even one. A value that F16 cannot hold is the caller's mistake. */
export function toHalves(floats: Float32Array): Uint16Array {
  const bits = new Uint32Array(floats.buffer, floats.byteOffset, floats.length);
  return new Uint16Array(floats.length).map((_, at) => {
    const [size, unsigned] = [Math.abs(floats[at]), bits[at] & 0x7fffffff];
    // Near 0.5, float32 has the spacing of F16's subnormals, so the addition rounds as wanted.
    const half =
      size < HALF.leastNormal
        ? (Math.fround(size + 0.5) - 0.5) / HALF.step
        : (unsigned - ((127 - 15) << 23) + 0xfff + ((unsigned >> 13) & 1)) >>> 13;
    if (half >= HALF.infinity) throw new RangeError(`${floats[at]} cannot be stored as F16.`);
    return ((bits[at] >>> 16) & HALF.sign) | half;
  });
}
