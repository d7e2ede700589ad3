// Finds sentences in raw text, by looking only around its stops and line breaks.

import { FUNCTION_WORDS } from "./english.js";
import { roleOfStop, wordBefore } from "./stops.js";
import type { Span } from "./words.js";

const STOPS = ".!?…。．｡！？";
const IS_MARK = new Uint8Array(1 << 16);
for (const mark of `${STOPS}\n\r`) IS_MARK[mark.charCodeAt(0)] = 1;

/** More stops, the quotes and brackets that close after them, and footnote marks. */
const CLOSERS = new RegExp(
  String.raw`(?:[${STOPS})\]」』）"'”’»*_]|\[\d{1,3}\]|[ \t]{1,9}(?:''|-r[rs]b-|[${STOPS})\]」』）"'”’»]{1,4}(?!\S))){0,99}`,
  "iy",
);
/** A line of such a length may have been wrapped, so its end says nothing. */
const WRAPPED = { from: 40, to: 120 };
/** A list item, a heading, a table's row, or a label such as "Absent:". */
export const OWN_LINE = /^\s*(?:[-*+•]\s|\d{1,3}[.)]\s|#{1,6}\s|\||\p{Lu}[\p{L}-]*(?: [\p{L}-]+)?:(?:\s|$))/u;
/** A heading or a mail's header, which the next line does not continue. */
export const WHOLE_LINE = /^(?:#{1,6}|From:|To:|Cc:|Subject:|Date:)\s/;
export const LOWER = /^\p{Ll}(?!['’]?\p{Lu})/u;
/** How far from a range its sentence is followed. */
const REACH = 1000;

/** Where the sentence that starts at `start` ends, or `limit` if it goes on past that. */
export function sentenceEnd(text: string, start: number, limit: number = text.length): number {
  for (let at = start; at < limit; at++) {
    if (!IS_MARK[text.charCodeAt(at)]) continue;
    if (text[at] === "\n" || text[at] === "\r") {
      const next = skipSpace(text, at, limit);
      if (at > start && lineEndsSentence(text, at, next)) return backOverSpace(text, at, start);
      at = next - 1;
    } else {
      CLOSERS.lastIndex = at + 1;
      const end = Math.min(CLOSERS.test(text) ? CLOSERS.lastIndex : at + 1, limit);
      if (stopEndsSentence(text, start, at, end)) return end;
      at = end - 1;
    }
  }
  return limit;
}

/** The sentence that holds a range of characters, or the sentences if it crosses an end. */
export function sentenceAround(text: string, { start, end }: Span): Span {
  const limit = Math.min(text.length, end + REACH);
  const earliest = Math.max(0, start - REACH);
  let [first, last] = [earliest, earliest];
  while (last < limit && (last <= start || last < end)) {
    const next = skipSpace(text, last, limit);
    if (last <= start) first = Math.min(next, start);
    last = sentenceEnd(text, next, limit);
  }
  return { start: first, end: backOverSpace(text, last, end) };
}

export function skipSpace(text: string, from: number, limit: number = text.length): number {
  let at = from;
  while (at < limit && isSpace(text.charCodeAt(at))) at++;
  return at;
}

export function backOverSpace(text: string, from: number, limit: number): number {
  let at = from;
  while (at > limit && isSpace(text.charCodeAt(at - 1))) at--;
  return at;
}

export function isSpace(code: number): boolean {
  return code <= 32 || code === 0xa0 || code === 0x3000 || code === 0xfeff;
}

/** The stop at `at` and its closers reach to `end`. */
function stopEndsSentence(text: string, start: number, at: number, end: number): boolean {
  const nextAt = skipSpace(text, end, Math.min(text.length, end + WRAPPED.to));
  const next = text.slice(nextAt, nextAt + 16);
  const isClosed = end > at + 1;
  if (/^[,;:、]/.test(next) || (isClosed && /^[とっ]/.test(next))) return false;
  if (text[at] === "…" || text.startsWith("..", at)) return /^\p{Lu}/u.test(next) && !/^I\b/.test(next);
  if (text[at] === "!" || text[at] === "?") {
    // Without a space, as in a link's query, only a word shows that a sentence follows.
    return nextAt > end || isClosed ? !LOWER.test(next) : /^(?:\p{Lu}\p{Ll}*\s|\p{Lo})/u.test(next);
  }
  if (text[at] !== ".") return !/^\d．\d/.test(text.slice(at - 1, at + 2).replace(/[０-９]/g, "0"));
  const role = roleOfStop(text, at);
  if (role === "inside a word" || role === "leading") return false;
  if (role === "abbreviation") return isClosed ? !LOWER.test(next) : opensSentence(next);
  const word = wordBefore(text, at);
  if (nextAt === end && !isClosed && (!word || LOWER.test(next))) return /^\p{Lo}/u.test(next);
  if (at - word.length === start && /^\d{1,3}(?:\.\d+)*$/.test(word)) return false; // a list item's number
  if (!word || !LOWER.test(next)) return true;
  // Before a lower-case word, in a text with capitals, a short word is an abbreviation that no list has.
  const isCased = /\p{Lu}/u.test(text.slice(Math.max(start, at - WRAPPED.to), at));
  return !(isCased && /^\D{1,6}$/.test(word)) || /^(?:i|he|she|it|we|they|then|but)\b/.test(next);
}

function opensSentence(next: string): boolean {
  return FUNCTION_WORDS.has(/^\p{Lu}\p{Ll}*(?![\p{L}.])/u.exec(next)?.[0].toLowerCase() ?? "");
}

/** The white space from the line break at `at` reaches to `next`. */
function lineEndsSentence(text: string, at: number, next: number): boolean {
  const [before, after] = [text.slice(Math.max(0, at - 2 * WRAPPED.to), at), text.slice(next, next + WRAPPED.to + 1)];
  if (LOWER.test(after)) return false;
  if (next - at > WRAPPED.to || /\n.*\n|\r.*\r/s.test(text.slice(at, next))) return true;
  const line = before.slice(Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1).trimEnd();
  const last = line.slice(line.lastIndexOf(" ") + 1);
  if (FUNCTION_WORDS.has(last) && !/^[-*+•#]/.test(after)) return false;
  if (OWN_LINE.test(after) || WHOLE_LINE.test(line)) return true;
  if (/[,、]$/.test(last)) return false;
  if (line.length < WRAPPED.from || line.length > WRAPPED.to) return true;
  // Wrapping would have kept the next word on this line, if the next line shows that there was room.
  const [following] = after.split(/[\r\n]/, 1);
  return line.length + following.split(" ", 1)[0].length < 0.8 * following.length;
}
