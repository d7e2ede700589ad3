// word2vec's binary and text files, GloVe's and fastText's. Only the entries that are asked for are decoded.

import { type Chunks, peek, readBytes } from "../../io/bytes.js";
import { checkLimit, InputError, located } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";

/** `values` decodes the entry, until the visit returns. It gives nothing where the word turns out to start a phrase. */
export type Visit = (word: string, values: () => Float32Array | undefined) => void;

interface Shape {
  readonly dim: number;
  readonly binary: boolean;
  /** The header's count of entries, and its length in bytes. GloVe has no header. */
  readonly count?: number;
  readonly start: number;
}

const [TAB, NEWLINE, SPACE] = [9, 10, 32];
const HEAD_BYTES = 1 << 18;
const WORD_BYTES = 10_000;
const FASTTEXT_MODEL = 793_712_314;
const FORMS = "Give word2vec's binary or text format, GloVe's, or fastText's .vec.";

export function vectorSize(path: string): Promise<number> {
  return withFile(path, async ({ dim }) => dim);
}

/** Resolves to the number of entries. */
export function forEachVector(path: string, visit: Visit): Promise<number> {
  return withFile(path, async (shape, chunks) => {
    const entries = await (shape.binary
      ? binaryEntries(chunks, shape, visit)
      : textEntries(path, chunks, shape, visit));
    if (entries === (shape.count ?? entries)) return entries;
    const counts = `${shape.count?.toLocaleString("en")} vectors, but there are ${entries.toLocaleString("en")}`;
    throw new InputError(`the header promises ${counts}. Download the file again, or correct its first line.`);
  });
}

async function withFile(path: string, use: (shape: Shape, chunks: Chunks) => Promise<number>): Promise<number> {
  const bytes = readBytes(path);
  try {
    const { head, chunks } = await peek(bytes, HEAD_BYTES);
    return await use(shapeOf(head), chunks);
  } catch (error) {
    throw located("INVALID_DATA", path, error);
  } finally {
    await bytes.return(undefined);
  }
}

function shapeOf(head: Buffer): Shape {
  if (head.length >= 4 && head.readInt32LE() === FASTTEXT_MODEL) {
    throw new InputError("this is a whole fastText model. Give the .vec file that comes with it.");
  }
  const text = head.toString("latin1", 0, HEAD_BYTES);
  if (!text.includes("\n") && /\d ?\r\S/.test(text)) {
    throw new InputError("its lines end in carriage returns alone. Save it with LF or CRLF line ends.");
  }
  const [skipped, count, size] = /^(?:\xef\xbb\xbf)?\s*(?:(\d+)[ \t]+(\d+)[ \t\r]*\n)?/.exec(text) as RegExpExecArray;
  const [first] = text.slice(skipped.length).trimStart().split("\n", 1);
  const fields = first.split(/[ \t\r]+/).filter(Boolean);
  const numbers = fields.length - 1 - fields.findLastIndex((field, at) => at === 0 || !isNumber(field));
  const dim = size === undefined ? numbers : Number(size);
  if (dim < 1) throw new InputError(`these are not word vectors. ${FORMS}`);
  checkLimit(dim, LIMITS.dim, "values in a vector", FORMS);
  // Floats hold bytes that no written number has. A newline among the first few of them must not end the look.
  const values = text.slice(skipped.length).replace(/^\s*\S+/, "");
  const binary = size !== undefined && numbers < dim && /[^\s!-~]/.test(values.slice(0, Math.max(4, 2 * dim)));
  return { dim, binary, count: count === undefined ? undefined : Number(count), start: skipped.length };
}

function isNumber(field: string): boolean {
  return !Number.isNaN(Number(field)) || /^[-+]?(nan|inf)/i.test(field);
}

/** Calls `scan` on what is left of the bytes so far, which returns how far it got. Resolves to the final rest. */
async function scanAll(chunks: Chunks, start: number, scan: (bytes: Buffer) => number): Promise<Buffer> {
  let rest: Buffer | undefined;
  for await (const chunk of chunks) {
    const bytes = rest ? Buffer.concat([rest, chunk]) : chunk.subarray(start);
    rest = bytes.subarray(scan(bytes));
  }
  return rest ?? Buffer.alloc(0);
}

async function binaryEntries(chunks: Chunks, { dim, start }: Shape, visit: Visit): Promise<number> {
  let entries = 0;
  const rest = await scanAll(chunks, start, (bytes) => {
    for (let at = 0; ; entries++) {
      const space = bytes.indexOf(SPACE, at);
      checkLimit((space < 0 ? bytes.length : space) - at, WORD_BYTES, "bytes in a word", FORMS);
      const end = space + 1 + 4 * dim;
      if (space < 0 || end > bytes.length) return at;
      const word = bytes.toString("utf8", bytes[at] === NEWLINE ? at + 1 : at, space);
      const read = (_: unknown, place: number): number => bytes.readFloatLE(space + 1 + 4 * place);
      visit(word, () => checkFinite(Float32Array.from({ length: dim }, read), word));
      at = end;
    }
  });
  if (rest.toString().trim()) throw new InputError(`the file ends inside vector ${entries + 1}. Download it again.`);
  return entries;
}

async function textEntries(path: string, chunks: Chunks, { dim, start }: Shape, visit: Visit): Promise<number> {
  const { head, chunks: all } = await peek(chunks, start);
  let line = head.toString("latin1", 0, start).split("\n").length;
  let entries = 0;
  const take = (bytes: Buffer, from: number, to: number, isLast = false): void => {
    let at = from;
    while (at < to && bytes[at] <= SPACE) at++;
    if (at === to) return;
    let wordEnd = at;
    while (wordEnd < to && bytes[wordEnd] !== SPACE && bytes[wordEnd] !== TAB) wordEnd++;
    const word = bytes.toString("utf8", at, wordEnd);
    const values = (): Float32Array | undefined => parseValues(bytes.toString("latin1", wordEnd, to), dim, word);
    if (isLast) values(); // shows a download that was cut short
    visit(word, values);
    entries++;
  };
  try {
    const rest = await scanAll(all, start, (bytes) => {
      let from = 0;
      for (let to = bytes.indexOf(NEWLINE); to >= 0; from = to + 1, to = bytes.indexOf(NEWLINE, from), line++) {
        take(bytes, from, to);
      }
      checkLimit(bytes.length - from, LIMITS.lineBytes, "bytes in a line", FORMS);
      return from;
    });
    take(rest, 0, rest.length, true);
  } catch (error) {
    throw located("INVALID_DATA", `${path}:${line}`, error);
  }
  return entries;
}

function parseValues(text: string, dim: number, word: string): Float32Array | undefined {
  const fields = text.trim().split(/[ \t]+/);
  // GloVe has entries such as "at name@domain.com".
  if (fields.length > dim && !isNumber(fields[fields.length - dim - 1])) return undefined;
  if (fields.length !== dim || fields[0] === "") {
    const found = fields[0] === "" ? 0 : fields.length;
    throw new InputError(`"${word}" has ${found} values, where the file's size is ${dim}. Correct or remove the line.`);
  }
  const values = new Float32Array(dim);
  for (let at = 0; at < dim; at++) values[at] = Number(fields[at]);
  return checkFinite(values, word);
}

function checkFinite(values: Float32Array, word: string): Float32Array {
  if (values.every(Number.isFinite)) return values;
  throw new InputError(`"${word}" has a value that is not a finite number. Correct or remove that entry.`);
}
