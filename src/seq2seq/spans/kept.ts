// The protected spans of a text as a translation treats them: joined into units, and with tags in pairs.

import { findProtectedSpans, type ProtectedSpan, plainNumber } from "../../text/protected-spans.js";
import type { TokenizerName } from "../../text/tokenizer.js";
import type { Span } from "../../text/words.js";

/** What a span does in its sentence. A `mark` is an emoji, or a tag without a partner. */
export type Role = "word" | "number" | "mark" | "open" | "close";

export interface KeptSpan extends Span {
  readonly text: string;
  readonly isTag: boolean;
  role: Role;
  /** The other tag of a pair. */
  partner?: KeptSpan;
}

/** Languages differ in where they have quotation marks and apostrophes, so these are text. */
const QUOTE = /^&(?:apos|quot|[lr][sda]quo|#0?3[49]|#x2[27]);$/;

export function protectedSpansOf(text: string): ProtectedSpan[] {
  return findProtectedSpans(text).filter(
    ({ kind, start, end }) => kind !== "entity" || !QUOTE.test(text.slice(start, end)),
  );
}

/** What a span shares with its translation, in which a number may have other digits and separators. */
export function identityOf(text: string, isNumber: boolean): string {
  return isNumber ? plainNumber(text) : text;
}

/** Tags are not yet paired. */
export function keptSpansOf(text: string, tokenizer: TokenizerName): KeptSpan[] {
  const spans: KeptSpan[] = [];
  for (const found of protectedSpansOf(text)) {
    const previous = spans.at(-1);
    const { kind, end } = found;
    let { start } = found;
    let role: Role = kind === "tag" || kind === "emoji" ? "mark" : kind === "number" ? "number" : "word";
    if (kind === "number") {
      if (tokenizer === "space" && isInWord(text, found)) continue;
      // The digits of "mp3" or "v2.4" mean nothing without their letters.
      while (start > (previous?.end ?? 0) && /[A-Za-z]/.test(text[start - 1])) start--;
      if (start < found.start) role = "word";
    }
    if (previous && kind !== "tag" && !previous.isTag && areOne(previous, role, text.slice(previous.end, start))) {
      if (previous.role !== role) role = "word";
      start = (spans.pop() as KeptSpan).start;
    }
    spans.push({ start, end, text: text.slice(start, end), role, isTag: kind === "tag" });
  }
  return spans;
}

/** In tokenised text, "1st" and "3-year" are words of the vocabulary. */
function isInWord(text: string, { start, end }: Span): boolean {
  return /\p{L}-?$/u.test(text.slice(Math.max(start - 2, 0), start)) || /^-?\p{L}/u.test(text.slice(end, end + 2));
}

/** Such as "10:30", "%s/%s", or a row of emoji. */
function areOne(previous: KeptSpan, role: Role, between: string): boolean {
  if (previous.role === "mark" || role === "mark") return previous.role === role && between === "";
  return /^[:/.\-_]?$/.test(between);
}

/** An end tag takes the last start tag of its name, and leaves those in between, such as `<br>`, without partners. */
export function pairTags(spans: readonly KeptSpan[]): void {
  const open: { name: string; tag: KeptSpan }[] = [];
  const depths = new Map<string, number[]>();
  for (const tag of spans) {
    const [, slash, name] = (tag.isTag && !tag.text.endsWith("/>") && /^<(\/?)([\w:.-]+)/.exec(tag.text)) || [];
    if (!name) continue;
    if (!depths.has(name)) depths.set(name, []);
    const ofName = depths.get(name) as number[];
    if (!slash) ofName.push(open.push({ name, tag }) - 1);
    if (!slash || ofName.length === 0) continue;
    const ended = open.splice(ofName[ofName.length - 1]);
    for (const inner of ended) depths.get(inner.name)?.pop();
    Object.assign(ended[0].tag, { role: "open", partner: tag });
    Object.assign(tag, { role: "close", partner: ended[0].tag });
  }
}
