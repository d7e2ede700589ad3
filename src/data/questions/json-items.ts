// JSON too large to parse at once. JSON Lines, one list, and SQuAD's {"data": [...]} all come out as a run of objects.

import type { Chunks } from "../../io/bytes.js";
import { checkLimit, InputError, located } from "../../io/input.js";

/** SQuAD's articles are far smaller, but converters often put a whole set under one title. */
const ITEM_BYTES = 256 * 2 ** 20;
/** What may stand before "data", such as a version. */
const PREAMBLE_BYTES = 4096;
const REMEDY = "Mend the file, or download it again.";
const [QUOTE, BACKSLASH, NEWLINE, SPACE, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\\n ,[]{}');
const BOM = Buffer.from("\ufeff");
const utf8 = new TextDecoder("utf-8", { fatal: true });

interface Position {
  line: number;
  /** In bytes, from 1. */
  column: number;
}

export interface JsonItem {
  readonly value: unknown;
  /** The file and line, and the column unless it is the first. */
  readonly place: string;
}

/** Yields as many objects at a time as have arrived. */
export async function* jsonItems(path: string, chunks: Chunks): AsyncGenerator<JsonItem[]> {
  const cutter = new Cutter(path);
  try {
    for await (const chunk of chunks) yield cutter.take(chunk);
    cutter.end();
  } catch (error) {
    throw located("INVALID_DATA", cutter.place(), error);
  }
}

/** Finds where each object ends, and leaves its inside to JSON.parse. */
class Cutter {
  private depth = 0;
  /** The depth of the objects that are wanted: 0 in JSON Lines, 1 in a list, and 2 under "data". */
  private itemDepth = 0;
  private state: "between" | "afterItem" | "inItem" | "afterData" = "between";
  private inString = false;
  private escaped = false;
  private parts: Buffer[] = [];
  private bytesBefore = 0;
  private itemStart = 0;
  private line = 1;
  private lineStart = 0;
  private position: Position = { line: 1, column: 1 };

  constructor(private readonly path: string) {}

  place(): string {
    const { line, column } = this.position;
    return `${this.path}:${line}${column > 1 ? `:${column}` : ""}`;
  }

  take(chunk: Buffer): JsonItem[] {
    const items: JsonItem[] = [];
    const partTo = (end: number): Buffer => chunk.subarray(Math.max(0, this.itemStart - this.bytesBefore), end);
    if (this.bytesBefore === 0 && chunk.subarray(0, BOM.length).equals(BOM)) this.lineStart = BOM.length;
    for (let at = this.bytesBefore === 0 ? this.lineStart : 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.inString) at = this.skipString(chunk, at);
      else if (byte === NEWLINE) [this.line, this.lineStart] = [this.line + 1, this.bytesBefore + at + 1];
      else if (byte <= SPACE) continue;
      else if (this.state === "between" || this.state === "afterItem") this.takeOutsideItem(byte, at);
      else if (byte === QUOTE) this.inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        if (++this.depth === 2 && byte === OPEN_LIST && this.opensData(at, partTo(at))) {
          [this.itemDepth, this.state, this.parts] = [2, "between", []];
        }
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --this.depth === this.itemDepth) {
        if (this.state === "inItem") items.push({ value: this.parse(partTo(at + 1)), place: this.place() });
        this.state = this.depth > 0 ? "afterItem" : "between";
      }
    }
    if (this.state === "inItem") this.parts.push(partTo(chunk.length));
    this.bytesBefore += chunk.length;
    if (this.state === "inItem")
      checkLimit(this.bytesBefore - this.itemStart, ITEM_BYTES, "bytes in one JSON object", "Use JSON Lines.");
    return items;
  }

  end(): void {
    if (this.state === "inItem") this.parse(Buffer.alloc(0));
    this.mark(0);
    if (this.depth > 0) throw new InputError(`invalid JSON (the file ends too soon). ${REMEDY}`);
  }

  /** The place of the closing quotation mark, or the chunk's end. */
  private skipString(chunk: Buffer, from: number): number {
    let at = this.escaped ? from + 1 : from;
    while (at < chunk.length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
    this.escaped = at > chunk.length;
    this.inString = at >= chunk.length;
    return at;
  }

  private takeOutsideItem(byte: number, at: number): void {
    this.mark(at);
    if (byte === OPEN_OBJECT && this.state === "between") {
      this.depth++;
      this.state = "inItem";
      this.itemStart = this.bytesBefore + at;
    } else if (byte === COMMA && this.state === "afterItem") this.state = "between";
    else if (byte === OPEN_LIST && this.depth === 0) this.itemDepth = ++this.depth;
    else if (byte === CLOSE_LIST && this.depth > 0) {
      this.itemDepth = 0;
      this.state = --this.depth > 0 ? "afterData" : "between";
    } else throw new InputError(`invalid JSON (expected ${this.state === "between" ? "{" : ", or ]"}). ${REMEDY}`);
  }

  private opensData(at: number, part: Buffer): boolean {
    if (this.itemDepth > 0 || this.state !== "inItem") return false;
    if (this.bytesBefore + at - this.itemStart > PREAMBLE_BYTES) return false;
    const preamble = Buffer.concat([...this.parts, part]).toString("latin1");
    return /"data"\s*:\s*$/i.test(preamble) && !/"(context|question)"\s*:/i.test(preamble);
  }

  private mark(at: number): void {
    this.position = { line: this.line, column: this.bytesBefore + at - this.lineStart + 1 };
  }

  private parse(last: Buffer): unknown {
    const bytes = this.parts.length > 0 ? Buffer.concat([...this.parts.splice(0), last]) : last;
    let text: string | undefined;
    try {
      text = utf8.decode(bytes);
      return JSON.parse(text);
    } catch (error) {
      if (text === undefined) throw new InputError("this is not UTF-8 text. Save the file as UTF-8.");
      const { message } = error as Error;
      const lines = text.slice(0, faultIn(text, message)).trimEnd().split("\n");
      const column = (lines.length > 1 ? 1 : this.position.column) + Buffer.byteLength(lines[lines.length - 1]);
      this.position = { line: this.position.line + lines.length - 1, column };
      const problem = message.replace(/( in JSON)? at position.*/s, "").replace(/\s+/g, " ");
      throw new InputError(`invalid JSON (${problem}). ${REMEDY}`);
    }
  }
}

/** V8 gives either the position, or the character with the text around it. */
function faultIn(text: string, message: string): number {
  const position = /at position (\d+)/.exec(message);
  if (position) return Number(position[1]);
  const [, token, cutBefore, around] = /^Unexpected token '(.)', (\.\.\.)?"(.*)"/s.exec(message) ?? [];
  if (around === undefined) return text.length;
  return text.indexOf(around) + (cutBefore ? 10 : around.indexOf(token));
}
