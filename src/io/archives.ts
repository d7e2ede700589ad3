// A file, a folder and a tar archive, all as a run of files.

import { createReadStream, readFileSync, statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { giveTurn, isOverdue } from "../turns.js";
import { type Chunks, peek, readBytes } from "./bytes.js";
import { fileError } from "./files.js";
import { InputError, located } from "./input.js";

export interface Member {
  /** For messages. */
  readonly path: string;
  /** Its folders and name within the folder or archive. A lone file has none. */
  readonly inside?: readonly string[];
  /** The contents, unpacked. They can be read once, before the next member is taken. */
  read(): Chunks;
}

const TAR_BLOCK = 512;
const SMALL_BYTES = 1 << 18;

/** A folder's come in the order of their names. Hidden files and folders are left out. */
export async function* membersOf(path: string, bytes: Chunks = readBytes(path)): AsyncGenerator<Member> {
  try {
    if ((await stat(path)).isDirectory()) return yield* inFolder(path, []);
    const { head, chunks } = await peek(bytes, TAR_BLOCK);
    const isTar = head.toString("latin1", 257, 262) === "ustar" && head.subarray(0, TAR_BLOCK).includes(0);
    if (isTar) yield* inArchive(path, chunks);
    else yield { path, read: () => chunks };
  } catch (error) {
    throw fileError("read", (error as NodeJS.ErrnoException).path ?? path, located("INVALID_DATA", path, error));
  }
}

function isHidden(name: string): boolean {
  return name.startsWith(".") && name !== "..";
}

async function* inFolder(folder: string, above: readonly string[]): AsyncGenerator<Member> {
  const entries = (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    if (isHidden(entry.name)) continue;
    const [path, inside] = [join(folder, entry.name), [...above, entry.name]];
    // Links to folders are not followed, since they may form a loop. A broken one fails only if it is read.
    const isFile = entry.isSymbolicLink()
      ? (statSync(path, { throwIfNoEntry: false })?.isFile() ?? true)
      : entry.isFile();
    if (entry.isDirectory()) yield* inFolder(path, inside);
    else if (isFile) yield { path, inside, read: () => readBytes(path, onDisk(path)) };
    if (isOverdue()) await giveTurn();
  }
}

/** A stream would cost a small file several trips to the thread pool. */
async function* onDisk(path: string): Chunks {
  if (statSync(path).size > SMALL_BYTES) yield* createReadStream(path, { highWaterMark: SMALL_BYTES });
  else yield readFileSync(path);
}

async function* inArchive(archive: string, chunks: Chunks): AsyncGenerator<Member> {
  const pieces = untar(chunks);
  const take = async (): Promise<string | Buffer | undefined> => (await pieces.next()).value;
  try {
    let piece = await take();
    const contents = async function* (): Chunks {
      for (; Buffer.isBuffer(piece); piece = await take()) yield piece;
    };
    while (piece !== undefined) {
      const name = piece;
      piece = await take();
      if (typeof name !== "string") continue;
      const inside = name.split("/").filter((part) => part !== "." && part !== "");
      const path = `${archive}/${inside.join("/")}`;
      if (!inside.some(isHidden)) yield { path, inside, read: () => readBytes(path, contents()) };
    }
  } finally {
    await pieces.return(undefined);
  }
}

/** Each file's name, followed by the chunks of its contents. */
async function* untar(chunks: Chunks): AsyncGenerator<string | Buffer, undefined> {
  const { Parser } = await import("tar/parse");
  const pieces: (string | Buffer)[] = [];
  let [ended, damaged] = [false, false];
  const parser = new Parser({
    strict: true,
    filter: (_, entry) => "type" in entry && entry.type.endsWith("File"),
    onReadEntry(entry) {
      pieces.push(entry.path);
      entry.on("data", (chunk) => pieces.push(chunk));
    },
  });
  parser.on("eof", () => (ended = true)).on("error", () => (damaged = true));
  for await (const chunk of chunks) {
    if (!ended) parser.write(chunk);
    if (damaged) break;
    yield* pieces.splice(0);
  }
  if (damaged || !ended) throw new InputError("the archive is damaged or cut short. Download or pack it again.");
}
