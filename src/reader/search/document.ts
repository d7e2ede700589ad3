import type { Span } from "../../text/words.js";

/** Characters between two places whose line is remembered. */
const STRIDE = 4096;

export interface DocumentOrigin {
  /** The file's path, or the name given with a text. */
  readonly file?: string;
  /** For mail: `text` is the message as a person sees it, so offsets and lines count in that, and not in the file. */
  readonly decoded?: boolean;
  /** Which message of a mailbox it is, from 1. */
  readonly message?: number;
}

/** Where a stretch of text stands. `start` and `end` count UTF-16 units of its document, as `slice` does. */
export interface Place extends Span {
  /** Which of the given texts, files and messages, from 0. */
  readonly document: number;
  /** The file's path, or the name given with a text. */
  readonly file: string | null;
  /** From 1. */
  readonly line: number;
  /** For mail, which message of the file, from 1. Offsets and lines then count in the message as a person sees it. */
  readonly message: number | null;
}

/** One text, file or message. Offsets into `text` count UTF-16 units, after any byte order mark of a file. */
export class SearchDocument implements DocumentOrigin {
  readonly file?: string;
  readonly decoded: boolean;
  readonly message?: number;
  private readonly strideLines = [1];
  private lineEnd?: string;

  constructor(
    readonly text: string,
    { file, decoded = false, message }: DocumentOrigin = {},
    /** Its place among the texts, files and messages that were given, from 0. */
    readonly index = 0,
  ) {
    [this.file, this.decoded, this.message] = [file, decoded, message];
  }

  placeOf(start: number, end: number): Place {
    const { index: document, file = null, decoded, message = 1 } = this;
    return { start, end, document, file, line: this.lineAt(start), message: decoded ? message : null };
  }

  /** From 1. */
  lineAt(offset: number): number {
    const lines = this.strideLines;
    const stride = Math.floor(Math.min(offset, this.text.length) / STRIDE);
    for (let known = lines.length; known <= stride; known++)
      lines.push(lines[known - 1] + this.breaksIn((known - 1) * STRIDE, known * STRIDE));
    return lines[stride] + this.breaksIn(stride * STRIDE, offset);
  }

  private breaksIn(start: number, end: number): number {
    this.lineEnd ??= this.text.includes("\n") ? "\n" : "\r";
    const part = this.text.slice(start, end);
    let count = 0;
    for (let at = part.indexOf(this.lineEnd); at >= 0; at = part.indexOf(this.lineEnd, at + 1)) count++;
    return count;
  }
}

/** As editors and terminals take it: `notes.txt:12`. A line of decoded mail is not the file's, so it is not written so. */
export function placeName({ file, line, message }: Place): string {
  if (message !== null) return `${file}, message ${message}`;
  return file === null ? `line ${line}` : `${file}:${line}`;
}
