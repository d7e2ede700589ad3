// A safetensors file's checksum: sums of CRC-32s, so that it outlasts another program's reordering of the file.

import { crc32 } from "node:zlib";

export const CHECKSUM_KEY = "dynctxChecksum";

export interface Checksum {
  readonly metadata: string;
  readonly tensors: string;
  /** Of all tensors. With any other count, a program has converted them, and their sum says nothing. */
  readonly bytes: number;
}

/** Of the keys that dynctx owns. */
export function metadataSum(metadata: Readonly<Record<string, string>>): string {
  const keys = Object.keys(metadata).filter((key) => key.startsWith("dynctx") && key !== CHECKSUM_KEY);
  return hexSum(keys.map((key) => crc32(key + metadata[key])));
}

/** Takes the tensors' data in order, in pieces of any size. Each tensor's CRC starts with its name. */
export class TensorSum {
  private readonly crcs: number[];
  private readonly left: number[];
  private at = 0;

  constructor(sizes: readonly (readonly [name: string, bytes: number])[]) {
    this.crcs = sizes.map(([name]) => crc32(name));
    this.left = sizes.map(([, bytes]) => bytes);
  }

  get isComplete(): boolean {
    return this.left.every((bytes) => bytes === 0);
  }

  get value(): string {
    return hexSum(this.crcs);
  }

  add(bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; ) {
      while (this.left[this.at] === 0) this.at++;
      const part = bytes.subarray(start, start + this.left[this.at]);
      if (part.length === 0) throw new RangeError("There is more data than the tensors hold.");
      this.crcs[this.at] = crc32(part, this.crcs[this.at]);
      this.left[this.at] -= part.length;
      start += part.length;
    }
  }
}

/** Always as long, so that a header can be written before its sums are known. */
function hexSum(crcs: readonly number[]): string {
  return crcs
    .reduce((sum, crc) => (sum + crc) >>> 0, 0)
    .toString(16)
    .padStart(8, "0");
}
