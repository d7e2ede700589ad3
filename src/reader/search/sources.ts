// Gathers documents from texts, files and folders.

import { readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { hasCode, throwIfAborted } from "../../errors.js";
import { type Chunks, readBytes } from "../../io/bytes.js";
import { endingOf, fileError } from "../../io/files.js";
import { checkLimit, InputError, invalidData, located } from "../../io/input.js";
import { mismatch } from "../../options.js";
import { giveTurn, isOverdue } from "../../turns.js";
import { type DocumentOrigin, SearchDocument } from "./document.js";
import { messagesIn, readMail } from "./mail.js";

/** A text, a text with a name, or a file or folder. */
export type TextPart = string | { readonly text: string; readonly name?: string } | { readonly path: string };

/** Of all the documents together: about three million words of English. */
export const MOST_CHARACTERS = 20_000_000;
/** A mail file's attachments are read, and then dropped. */
const MOST_MAIL_BYTES = 256 * 2 ** 20;
/** Below this, a stream's trips to the thread pool would cost more than the reading. */
const SMALL_BYTES = 1 << 18;

const TEXT_ENDINGS = new Set([".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ".adoc", ".org"]);
const TEXT_NAMES = /^(readme|licen[cs]e|changelog|notes|todo)$/i;
const MAIL_ENDINGS = new Set([".eml", ".mbox"]);

/** Unlike a text past the limit, such a file is only counted if it lies in a folder. */
class NotText extends InputError {}

export class Gathering {
  readonly documents: SearchDocument[] = [];
  /** How many of the folders' files were not read, by their ending, "no ending" or "unreadable". */
  readonly skipped = new Map<string, number>();
  private characters = 0;
  private given = 0;
  private readonly seen = new Set<string>();

  constructor(private readonly signal?: AbortSignal) {}

  async add(part: TextPart): Promise<void> {
    const { text, name, path }: Record<string, unknown> = typeof part === "string" ? { text: part } : Object(part);
    const isText = typeof text === "string" && (name === undefined || typeof name === "string");
    if (!isText && typeof path !== "string")
      throw invalidData(`The text: ${mismatch("a string, { text, name } or { path }", part)}.`);
    const place = `${isText ? (name ?? "The text") : path}`;
    try {
      if (isText) this.keep(text, { file: name as string | undefined });
      else if (statSync(place).isDirectory()) await this.addFolder(place);
      else await this.addFile(place);
    } catch (error) {
      throw fileError("read", (error as NodeJS.ErrnoException).path ?? place, located("INVALID_DATA", place, error));
    }
  }

  /** Refuses a source without any text, and says what it had instead. */
  checkNotEmpty(): void {
    if (this.documents.length > 0) return;
    if (this.skipped.size === 0) throw invalidData("The text is empty. Give one that may hold the answer.");
    const others = [...this.skipped].map(([kind, count]) => `${count} ${kind}`).join(", ");
    throw invalidData(`No text, Markdown or mail file was found, only others (${others}). Save them as text.`);
  }

  private async addFolder(folder: string): Promise<void> {
    const entries = (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const path = join(folder, entry.name);
      const ending = endingOf(path);
      const isWanted = TEXT_ENDINGS.has(ending) || MAIL_ENDINGS.has(ending) || TEXT_NAMES.test(basename(path));
      try {
        // A link to a folder is not followed, since it may form a loop.
        if (entry.isDirectory()) await this.addFolder(path);
        else if (isWanted && statSync(path).isFile()) await this.addFile(path);
        else this.skip(ending || "no ending");
      } catch (error) {
        const isFaulty = hasCode(error, "FILE") || hasCode(error, "INVALID_DATA") || "errno" in Object(error);
        if (!isFaulty && !(error instanceof NotText)) throw error;
        this.skip("unreadable");
      }
      await this.pause();
    }
  }

  private async addFile(file: string): Promise<void> {
    const stats = statSync(file, { bigint: true });
    const identity = `${stats.dev}:${stats.ino}`;
    if (this.seen.has(identity)) return;
    this.seen.add(identity);
    const chunks = readBytes(file, stats.isFile() && stats.size < SMALL_BYTES ? atOnce(file) : undefined);
    const ending = endingOf(file);
    if (!MAIL_ENDINGS.has(ending)) return this.keep(await this.decode(chunks), { file });
    const raw = await this.collect(chunks);
    let count = 0;
    for (const message of ending === ".mbox" ? messagesIn(raw) : [raw]) {
      this.keep(await readMail(message), { file, decoded: true, message: ending === ".mbox" ? ++count : undefined });
      await this.pause();
    }
  }

  private async decode(chunks: Chunks): Promise<string> {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    const decoded = (chunk?: Buffer): string => {
      try {
        return decoder.decode(chunk, { stream: chunk !== undefined });
      } catch {
        throw new NotText("this is not UTF-8 text. Save it as UTF-8.");
      }
    };
    let text = "";
    for await (const chunk of chunks) {
      if (!text && chunk.toString("latin1", 0, 5) === "%PDF-")
        throw new NotText("this is a PDF. Save its text first, as with pdftotext, and give that.");
      if (chunk.includes(0)) throw new NotText("this is not UTF-8 text. Save its text as UTF-8, and give that.");
      text += decoded(chunk);
      this.checkRoom(text);
      throwIfAborted(this.signal);
    }
    return text + decoded();
  }

  private async collect(chunks: Chunks): Promise<Buffer> {
    const pieces: Buffer[] = [];
    let size = 0;
    for await (const chunk of chunks) {
      size += pieces[pieces.push(chunk) - 1].length;
      checkLimit(size, MOST_MAIL_BYTES, "bytes in a mail file", "Export fewer messages.");
      throwIfAborted(this.signal);
    }
    const raw = Buffer.concat(pieces);
    return raw.subarray(raw.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0);
  }

  private keep(text: string, origin: DocumentOrigin): void {
    this.checkRoom(text);
    this.characters += text.length;
    if (/\S/.test(text)) this.documents.push(new SearchDocument(text, origin, this.given));
    this.given++;
  }

  private checkRoom(text: string): void {
    checkLimit(this.characters + text.length, MOST_CHARACTERS, "characters in all", "Ask about a part at a time.");
  }

  private skip(kind: string): void {
    this.skipped.set(kind, (this.skipped.get(kind) ?? 0) + 1);
  }

  private async pause(): Promise<void> {
    if (isOverdue()) await giveTurn();
    throwIfAborted(this.signal);
  }
}

async function* atOnce(path: string): Chunks {
  yield readFileSync(path);
}
