// The safetensors format: the header's length in eight bytes, the header as JSON, and the data.

import { type FileHandle, open } from "node:fs/promises";
import { z } from "zod";
import { DynctxError, option } from "../errors.js";
import { CHECKSUM_KEY, type Checksum, metadataSum, TensorSum } from "./checksum.js";
import { DTYPE_BYTES, type Dtype, toFloats, toHalves } from "./dtypes.js";
import { replaceAtomically } from "./files.js";
import { checkLimit, InputError, parseJson, validate } from "./input.js";
import { LIMITS } from "./limits.js";
import { type ByteTensor, type HostTensor, PIECE_FLOATS, piecesOf, shrinkableFloats, type Weights } from "./weights.js";

export interface Safetensors {
  readonly metadata: Readonly<Record<string, string>>;
  readonly tensors: Weights;
  /** The U8 and I8 tensors, which are never converted. */
  readonly bytes?: ReadonlyMap<string, ByteTensor>;
}

/** All that a file says before its data. The tensors are in the data's order. */
export interface Header {
  readonly metadata: Readonly<Record<string, string>>;
  readonly tensors: ReadonlyMap<string, TensorType>;
}

interface TensorType {
  readonly dtype: Dtype;
  readonly shape: readonly number[];
}

/** Fills an array with the data that comes next in a file, and returns it. */
export type ReadOn = <Data extends ArrayBufferView>(into: Data) => Promise<Data>;

export const DAMAGED = "The file is damaged or is not a model: copy it again, or train a new one.";
const CHANGED = `its checksum does not match, so it is damaged. Copy it again, or train a new one. If you have edited it, remove its metadata key "${CHECKSUM_KEY}".`;
/** Valid in a safetensors file, but no weight of ours. */
const UNREAD_DTYPE = /^(?:BOOL|[IU](?:16|32|64)|F8_\w+)$/;
const LENGTH_BYTES = 8;
/** Read and summed between two turns of the event loop. */
const READ_BYTES = 1 << 23;

const size = z.int().nonnegative();
const headerSchema = z.looseObject({ __metadata__: z.record(z.string(), z.string()).optional() });
const entriesSchema = z.record(
  z.string(),
  z.object({
    dtype: z.enum(Object.keys(DTYPE_BYTES) as Dtype[]),
    shape: z.array(size),
    data_offsets: z.tuple([size, size]),
  }),
);
const checksumSchema = z.object({ metadata: z.string(), tensors: z.string(), bytes: size });
type Entry = [name: string, z.infer<typeof entriesSchema>[string]];

export function writeSafetensors(path: string, { metadata, tensors, bytes = new Map() }: Safetensors): Promise<void> {
  // Wider types come first, so that every tensor is aligned for a reader that maps the file.
  const stored = [...tensors, ...bytes]
    .map(([name, tensor]) => [name, { ...tensor, dtype: dtypeOf(tensor) }] as const)
    .sort(([, a], [, b]) => DTYPE_BYTES[b.dtype] - DTYPE_BYTES[a.dtype]);
  async function* pieces(): AsyncGenerator<ArrayBufferView> {
    for (const [, { data, dtype }] of stored) {
      if (!(data instanceof Float32Array)) yield data;
      else for await (const piece of piecesOf(data)) yield dtype === "F16" ? toHalves(piece) : piece;
    }
  }
  return writeInPieces(path, { metadata, tensors: new Map(stored) }, pieces());
}

function dtypeOf(tensor: HostTensor | ByteTensor): Dtype {
  if (tensor.data instanceof Float32Array) return (tensor as HostTensor).storedAs ?? "F32";
  return tensor.data instanceof Int8Array ? "I8" : "U8";
}

/** The pieces, end to end, are the tensors' data. */
export async function writeInPieces(
  path: string,
  header: Header,
  pieces: AsyncIterable<ArrayBufferView>,
): Promise<void> {
  const sum = sumFor(header);
  const start = encodeHeader(header, sum);
  if (start.length > LIMITS.headerBytes) {
    const problem = `its vocabulary is too large for it to be read again. Raise ${option("minCount")}.`;
    throw new DynctxError("FILE", `Cannot write ${path}: ${problem}`);
  }
  return replaceAtomically(path, async (file) => {
    await file.writeFile(start);
    for await (const piece of pieces) {
      sum.add(bytesOf(piece));
      await file.writeFile(bytesOf(piece));
    }
    await file.write(encodeHeader(header, sum), 0, start.length, 0);
  });
}

/** Floats of any type become float32. They can shrink, so that a device may take them without their being held twice. */
export function readSafetensors(path: string): Promise<Required<Safetensors>> {
  return readInPieces(path, async (header, next) => {
    const [tensors, bytes] = [new Map<string, HostTensor>(), new Map<string, ByteTensor>()];
    for (const [name, { dtype, shape }] of header.tensors) {
      const count = elementsIn(shape);
      if (dtype === "U8") bytes.set(name, { shape, data: await next(new Uint8Array(count)) });
      else if (dtype === "I8") bytes.set(name, { shape, data: await next(new Int8Array(count)) });
      else tensors.set(name, { shape, data: await readFloats(dtype, count, next) });
    }
    return { metadata: header.metadata, tensors, bytes };
  });
}

async function readFloats(dtype: Exclude<Dtype, "U8" | "I8">, count: number, next: ReadOn): Promise<Float32Array> {
  const data = shrinkableFloats(count);
  if (dtype === "F32") return next(data);
  for (let at = 0; at < count; at += PIECE_FLOATS) {
    const stored = new Uint8Array(DTYPE_BYTES[dtype] * Math.min(PIECE_FLOATS, count - at));
    data.set(toFloats(dtype, await next(stored)), at);
  }
  return data;
}

/**
 * Checks every shape and offset against the file's size, before `use` reads the data. If it reads all of it, the
 * checksum is compared before its result is returned.
 */
export async function readInPieces<Result>(
  path: string,
  use: (header: Header & { readonly checksum?: string }, next: ReadOn) => Promise<Result>,
): Promise<Result> {
  const file = await open(path);
  try {
    const header = await readHeader(file);
    const [checksum, sum] = [tensorsChecksum(header), sumFor(header)];
    const result = await use({ ...header, checksum }, async (into) => {
      await fill(file, bytesOf(into), sum);
      return into;
    });
    if (checksum !== undefined && sum.isComplete && sum.value !== checksum) throw new InputError(CHANGED);
    return result;
  } finally {
    await file.close();
  }
}

/** What the tensors should sum to, if the file says. The metadata is checked at once. */
function tensorsChecksum(header: Header): string | undefined {
  const json = header.metadata[CHECKSUM_KEY];
  if (json === undefined) return undefined;
  const { metadata, tensors, bytes } = validate(checksumSchema, parseJson(json, DAMAGED), DAMAGED);
  if (metadata !== metadataSum(header.metadata)) throw new InputError(CHANGED);
  return bytes === [...header.tensors.values()].reduce((all, type) => all + bytesIn(type), 0) ? tensors : undefined;
}

function sumFor({ tensors }: Header): TensorSum {
  return new TensorSum([...tensors].map(([name, type]) => [name, bytesIn(type)]));
}

function encodeHeader({ metadata, tensors }: Header, sum: TensorSum): Buffer {
  let end = 0;
  const entries = [...tensors].map(([name, { dtype, shape }]): Entry => {
    const start = end;
    end += bytesIn({ dtype, shape });
    return [name, { dtype, shape: [...shape], data_offsets: [start, end] }];
  });
  const checksum: Checksum = { metadata: metadataSum(metadata), tensors: sum.value, bytes: end };
  const summed = { ...metadata, [CHECKSUM_KEY]: JSON.stringify(checksum) };
  const json = JSON.stringify({ __metadata__: summed, ...Object.fromEntries(entries) });
  const header = Buffer.alloc(LENGTH_BYTES + 8 * Math.ceil(Buffer.byteLength(json) / 8), " ");
  header.writeBigUInt64LE(BigInt(header.length - LENGTH_BYTES));
  header.write(json, LENGTH_BYTES);
  return header;
}

async function readHeader(file: FileHandle): Promise<Header> {
  const { size: fileBytes } = await file.stat();
  const headerBytes = Number((await fill(file, Buffer.alloc(LENGTH_BYTES))).readBigUInt64LE());
  if (headerBytes > fileBytes - LENGTH_BYTES) throw new InputError(`no whole safetensors header. ${DAMAGED}`);
  checkLimit(headerBytes, LIMITS.headerBytes, "bytes in a header", DAMAGED);
  const json = parseJson((await fill(file, Buffer.alloc(headerBytes))).toString(), DAMAGED);
  const { __metadata__: metadata = {}, ...rest } = validate(headerSchema, json, DAMAGED);
  for (const [name, entry] of Object.entries(rest)) {
    const { dtype } = Object(entry);
    if (!UNREAD_DTYPE.test(dtype)) continue;
    throw new InputError(
      `tensor "${name}" has the type ${dtype}, which dynctx does not read. Save it as F32, or leave it out.`,
    );
  }
  const entries = Object.entries(validate(entriesSchema, rest, DAMAGED));
  entries.sort(([, { data_offsets: a }], [, { data_offsets: b }]) => a[0] - b[0] || a[1] - b[1]);
  checkLayout(entries, fileBytes - LENGTH_BYTES - headerBytes);
  return { metadata, tensors: new Map(entries) };
}

/** The tensors must fill the data exactly, without gaps or overlaps. */
function checkLayout(entries: readonly Entry[], dataBytes: number): void {
  let end = 0;
  for (const [name, { data_offsets: offsets, ...type }] of entries) {
    const expected = [end, end + bytesIn(type)];
    if (offsets.join() !== expected.join()) {
      throw new InputError(`tensor "${name}" should lie at bytes [${expected}], not [${offsets}]. ${DAMAGED}`);
    }
    end = offsets[1];
  }
  if (end !== dataBytes) throw new InputError(`expected ${end} bytes of tensors, got ${dataBytes}. ${DAMAGED}`);
}

/** Reads on from the file's position. */
async function fill<Bytes extends Uint8Array>(file: FileHandle, bytes: Bytes, sum?: TensorSum): Promise<Bytes> {
  for (let at = 0; at < bytes.length; ) {
    const { bytesRead } = await file.read(bytes, at, Math.min(bytes.length - at, READ_BYTES));
    if (bytesRead === 0) throw new InputError(`the file ends early. ${DAMAGED}`);
    sum?.add(bytes.subarray(at, at + bytesRead));
    at += bytesRead;
  }
  return bytes;
}

export function bytesIn({ dtype, shape }: TensorType): number {
  return DTYPE_BYTES[dtype] * elementsIn(shape);
}

function elementsIn(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
