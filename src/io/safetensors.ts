// The safetensors format, for float32: the header's length in eight bytes, the header as JSON, and the data.

import { type FileHandle, open } from "node:fs/promises";
import { z } from "zod";
import { DynctxError } from "../errors.js";
import { writeAtomically } from "./files.js";
import { checkLimit, InputError, parseJson, validate } from "./input.js";
import { LIMITS } from "./limits.js";
import { type HostTensor, shrinkableFloats, type Weights } from "./weights.js";

export interface Safetensors {
  readonly metadata: Readonly<Record<string, string>>;
  readonly tensors: Weights;
}

export const DAMAGED = "The file is damaged or is not a model: copy it again, or train a new one.";
const LENGTH_BYTES = 8;

const size = z.int().nonnegative();
const headerSchema = z.looseObject({ __metadata__: z.record(z.string(), z.string()).optional() });
const entriesSchema = z.record(
  z.string(),
  z.object({ dtype: z.literal("F32"), shape: z.array(size), data_offsets: z.tuple([size, size]) }),
);
type Entry = [name: string, z.infer<typeof entriesSchema>[string]];

/** All that a file says before its data. The shapes are in the data's order. */
export interface Header {
  readonly metadata: Readonly<Record<string, string>>;
  readonly shapes: ReadonlyMap<string, readonly number[]>;
}

export function writeSafetensors(path: string, { metadata, tensors }: Safetensors): Promise<void> {
  const shapes = new Map([...tensors].map(([name, { shape }]) => [name, shape]));
  const data = [...tensors.values()].map((tensor) => tensor.data);
  return writeInPieces(path, { metadata, shapes }, data);
}

/** The pieces, end to end, are the tensors' data. */
export async function writeInPieces(
  path: string,
  header: Header,
  pieces: Iterable<Float32Array> | AsyncIterable<Float32Array>,
): Promise<void> {
  const start = encodeHeader(header);
  if (start.length > LIMITS.headerBytes) {
    const problem = "its vocabulary is too large for it to be read again. Raise --min-count.";
    throw new DynctxError("FILE", `Cannot write ${path}: ${problem}`);
  }
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield start;
    for await (const piece of pieces) yield bytesOf(piece);
  }
  return writeAtomically(path, chunks());
}

/** The tensors can shrink, so that a device may take them without their being held twice. */
export function readSafetensors(path: string): Promise<Safetensors> {
  return readInPieces(path, async ({ metadata, shapes }, next) => {
    const tensors = new Map<string, HostTensor>();
    for (const [name, shape] of shapes)
      tensors.set(name, { shape, data: await next(shrinkableFloats(floatsIn(shape))) });
    return { metadata, tensors };
  });
}

/** Fills an array with the floats that come next in a file, and returns it. */
export type ReadOn = (into: Float32Array) => Promise<Float32Array>;

/** Checks every shape and offset against the file's size, before `use` reads the data. */
export async function readInPieces<Result>(
  path: string,
  use: (header: Header, next: ReadOn) => Promise<Result>,
): Promise<Result> {
  const file = await open(path);
  try {
    return await use(await readHeader(file), async (into) => {
      await fill(file, bytesOf(into));
      return into;
    });
  } finally {
    await file.close();
  }
}

function encodeHeader({ metadata, shapes }: Header): Buffer {
  let end = 0;
  const entries = [...shapes].map(([name, shape]): Entry => {
    const start = end;
    end += Float32Array.BYTES_PER_ELEMENT * floatsIn(shape);
    return [name, { dtype: "F32", shape: [...shape], data_offsets: [start, end] }];
  });
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) });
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
  const entries = Object.entries(validate(entriesSchema, rest, DAMAGED));
  entries.sort(([, { data_offsets: a }], [, { data_offsets: b }]) => a[0] - b[0] || a[1] - b[1]);
  checkLayout(entries, fileBytes - LENGTH_BYTES - headerBytes);
  return { metadata, shapes: new Map(entries.map(([name, { shape }]) => [name, shape])) };
}

/** The tensors must fill the data exactly, without gaps or overlaps. */
function checkLayout(entries: readonly Entry[], dataBytes: number): void {
  let end = 0;
  for (const [name, { shape, data_offsets: offsets }] of entries) {
    const expected = [end, end + Float32Array.BYTES_PER_ELEMENT * floatsIn(shape)];
    if (offsets.join() !== expected.join()) {
      throw new InputError(`tensor "${name}" should lie at bytes [${expected}], not [${offsets}]. ${DAMAGED}`);
    }
    end = offsets[1];
  }
  if (end !== dataBytes) throw new InputError(`expected ${end} bytes of tensors, got ${dataBytes}. ${DAMAGED}`);
}

/** Reads on from the file's position. */
async function fill<Bytes extends Uint8Array>(file: FileHandle, bytes: Bytes): Promise<Bytes> {
  for (let at = 0; at < bytes.length; ) {
    const { bytesRead } = await file.read(bytes, at, Math.min(bytes.length - at, 2 ** 30));
    if (bytesRead === 0) throw new InputError(`the file ends early. ${DAMAGED}`);
    at += bytesRead;
  }
  return bytes;
}

function floatsIn(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

function bytesOf(data: Float32Array): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
