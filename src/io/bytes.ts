import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { fileError } from "./files.js";
import { checkLimit, InputError, invalidData, located } from "./input.js";
import { LIMITS } from "./limits.js";

export type Chunks = AsyncIterable<Buffer>;

const CHUNK_BYTES = 1 << 18;
/** Below this, a file may shrink by any ratio. */
const SMALL_BYTES = 4 * 2 ** 20;

/** A file's contents, unpacked if they are gzipped. `stored` stands in for the file on disk. */
export async function* readBytes(path: string, stored?: Chunks): AsyncGenerator<Buffer> {
  try {
    const { head, chunks } = await peek(stored ?? createReadStream(path, { highWaterMark: CHUNK_BYTES }), 4);
    if (head.toString("latin1", 0, 4) === "PK\x03\x04")
      throw new InputError(
        "this is a zip file. Unzip it first, or if it is a spreadsheet or document, save it as CSV or text.",
      );
    yield* head[0] === 0x1f && head[1] === 0x8b ? gunzip(chunks) : chunks;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) {
      throw fileError("read", path, located("INVALID_DATA", path, error));
    }
    const problem = `the gzip data is damaged or cut short (${(error as Error).message}). Download or pack it again.`;
    throw invalidData(`${path}: ${problem}`);
  }
}

/** At least the first `length` bytes, if there are as many. `chunks` still starts with them. */
export async function peek(source: Chunks, length: number): Promise<{ head: Buffer; chunks: Chunks }> {
  const rest = source[Symbol.asyncIterator]();
  const seen: Buffer[] = [];
  for (let size = 0; size < length; ) {
    const { done, value } = await rest.next();
    if (done) break;
    size += value.length;
    seen.push(value);
  }
  const head = seen.length === 1 ? seen[0] : Buffer.concat(seen);
  return { head, chunks: resume(head, rest) };
}

// Declared inside `peek`, each file's copy would get a hidden class that holds its bytes until a full collection.
async function* resume(head: Buffer, rest: AsyncIterator<Buffer>): Chunks {
  try {
    yield head;
    for (let next = await rest.next(); !next.done; next = await rest.next()) yield next.value;
  } finally {
    await rest.return?.();
  }
}

async function* gunzip(packed: Chunks): Chunks {
  const unpacker = createGunzip({ chunkSize: CHUNK_BYTES });
  pipeline(packed, unpacker, () => {}); // a failure reaches the loop below
  const remedy = "If it is really data, unpack it first.";
  let size = 0;
  for await (const chunk of unpacker as Chunks) {
    size += chunk.length;
    checkLimit(size, LIMITS.unpackedBytes, "bytes when unpacked", remedy);
    if (size > SMALL_BYTES)
      checkLimit(size / unpacker.bytesWritten, LIMITS.unpackedRatio, "times its packed size", remedy);
    yield chunk;
  }
}
