import { isUtf8 } from "node:buffer";
import { checkArgument } from "../options.js";
import { type Chunks, readBytes } from "./bytes.js";
import { fileError } from "./files.js";
import { checkLimit, InputError, located } from "./input.js";
import { LIMITS } from "./limits.js";
import { checkSentenceLines } from "./structured.js";

const NEWLINE = 10;
const utf8 = new TextDecoder();

/**
 * Yields every line, blank or not, as many at a time as have arrived. A carriage return ends one only if no line
 * feed does. `name` is the file to read, which may be gzipped, or what messages call `input`.
 */
export async function* readLines(
  name: string,
  input: AsyncIterable<Uint8Array | string> = readBytes(name),
): AsyncGenerator<string[]> {
  let [line, length] = [1, 0];
  let pieces: Uint8Array[] = [];
  const append = (piece: Uint8Array): void => {
    pieces.push(piece);
    length += piece.length;
    checkLimit(length, LIMITS.lineBytes, "bytes in a line", "Put each passage or sentence on its own line.");
  };
  const endLine = (): string => {
    const text = decode(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
    [line, length, pieces] = [line + 1, 0, []];
    return text;
  };
  try {
    for await (const given of input) {
      const chunk = typeof given === "string" ? Buffer.from(given) : given;
      const lines: string[] = [];
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
        append(chunk.subarray(start, end));
        lines.push(endLine());
      }
      if (start < chunk.length) append(chunk.subarray(start));
      if (lines.length > 0) yield lines;
    }
    const [alone, unended] = [line === 1, endLine()];
    if (unended) yield alone ? unended.replace(/\r$/, "").split("\r") : [unended];
  } catch (error) {
    throw fileError("read", name, located("INVALID_DATA", `${name}:${line}`, error));
  }
}

export function checkLineSource(input: unknown): void {
  checkArgument(
    "input",
    input,
    typeof input === "string" || Symbol.asyncIterator in Object(input),
    "a path or a stream",
  );
}

/** All of a file's lines, blank ones too, without their ends. */
export async function linesOf(path: string, input?: AsyncIterable<Uint8Array | string>): Promise<string[]> {
  const blocks: string[][] = [];
  for await (const lines of readLines(path, input)) blocks.push(lines.map((line) => line.replace(/\r$/, "")));
  return blocks.flat();
}

/** The lines of a file that should hold one sentence on each. */
export async function sentencesOf(path: string, input?: AsyncIterable<Uint8Array | string>): Promise<string[]> {
  const lines = await linesOf(path, input);
  checkSentenceLines(path, lines);
  return lines;
}

/** A whole text, less any BOM and its last line feed. */
export async function readText(name: string, input?: Chunks): Promise<string> {
  const blocks: string[] = [];
  let length = 0;
  try {
    for await (const lines of readLines(name, input)) {
      length += blocks[blocks.push(lines.join("\n")) - 1].length;
      checkLimit(length, LIMITS.textCharacters, "characters in a text", "Split it.");
    }
  } catch (error) {
    throw located("INVALID_DATA", name, error);
  }
  return blocks.join("\n");
}

/** Streams a file's lines that are not blank, and adds the file and line to any InputError of `visit`. */
export async function forEachLine(
  path: string,
  visit: (text: string, line: number) => void,
  input?: Chunks,
): Promise<void> {
  let line = 0;
  try {
    for await (const lines of readLines(path, input)) {
      for (const text of lines) {
        line++;
        if (text.trim()) visit(text.trim(), line);
      }
    }
  } catch (error) {
    throw located("INVALID_DATA", `${path}:${line}`, error);
  }
}

function decode(bytes: Uint8Array): string {
  // UTF-16 without a BOM is often valid UTF-8, but has a NUL in every line end, and no text has one.
  if (bytes.includes(0) || !isUtf8(bytes)) throw new InputError("this is not UTF-8 text. Save the file as UTF-8.");
  return utf8.decode(bytes);
}
