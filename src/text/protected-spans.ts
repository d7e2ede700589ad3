// The parts of a line that a translation has to carry over as they are.

export type SpanKind = "tag" | "url" | "email" | "entity" | "placeholder" | "printf" | "emoji" | "number";

export interface ProtectedSpan {
  readonly kind: SpanKind;
  /** In UTF-16 units, so that `text.slice(start, end)` is the span. */
  readonly start: number;
  readonly end: number;
}

const raw = String.raw;

/** Chinese and Japanese go on after an address without a space. */
const IN_URL = raw`[^\s<>"()\[\]\u2018-\u201f«»…\u3000-\u9fff\uff00-\uffef\p{Extended_Pictographic}]`;
const ATTRIBUTE = raw`\s+[\w:@.\-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?`;
const PICTOGRAPH = raw`\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}\u{e0020}-\u{e007f}]*`;
const CONVERSION = raw`[\-+#0]{0,4}(?:[1-9]\d*|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[Lzjt])?[diouxXeEfFgGcsp@]`;

/** Of two that start at one place, the earlier kind counts. */
const PATTERNS: Readonly<Record<SpanKind, readonly string[]>> = {
  tag: [raw`<\/?(?:[A-Za-z][\w:.\-]*|\d+)(?:${ATTRIBUTE})*\s*\/?>`, "<!--[^<>]*-->"],
  // A bracket belongs to an address only if it also closes there, and the sentence keeps its last mark.
  url: [raw`\b(?:(?:[Hh]ttps?|HTTPS?|ftp):\/\/|www\.)(?:${IN_URL}|\(${IN_URL}*\))+(?<![.,;:!?'])`],
  email: [raw`(?<![\w.+\-])[\w.+\-]+@[A-Za-z\d\-]+(?:\.[A-Za-z\d\-]+)+`],
  entity: [raw`&(?:[A-Za-z][A-Za-z\d]*|#\d+|#[xX][\dA-Fa-f]+);`],
  placeholder: [
    raw`\$?\{\{(?:[^{}]+|\{[^{}]+\})\}\}`,
    raw`[$%]\{[^{}]+\}`,
    // A name and perhaps its format. Other text in braces, such as a branch of an ICU plural, is to be translated.
    raw`\{(?: *[\p{L}\p{N}_$][\p{L}\p{N}_.\-\[\]]* *)?(?:[,:!][^{}]*)?\}`,
    raw`\$[A-Za-z_]\w*\$?`,
  ],
  // "50%off" holds no %o.
  printf: [raw`%(?:\d+\$|\(\w+\))${CONVERSION}`, raw`(?<!\d)%${CONVERSION}`, "%%", raw`%[1-9](?!\d)`],
  emoji: [raw`[#*\d]\ufe0f?\u20e3`, raw`\p{Regional_Indicator}{2}`, raw`${PICTOGRAPH}(?:\u200d${PICTOGRAPH})*`],
  number: [raw`(?:(?<![^\s(])[\-−])?\p{Nd}+(?:[.,]\p{Nd}+|[\u00a0\u2009\u202f]\p{Nd}{3}(?!\p{Nd}))*`],
};

const KINDS = Object.keys(PATTERNS) as SpanKind[];
const SPAN = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind].join("|")})`).join("|"), "gu");

/** In order, and never overlapping: a number within a tag or an address is part of that. */
export function findProtectedSpans(text: string): ProtectedSpan[] {
  const spans: ProtectedSpan[] = [];
  for (let match = SPAN.exec(text); match; match = SPAN.exec(text)) {
    spans.push({ kind: KINDS[match.indexOf(match[0], 1) - 1], start: match.index, end: SPAN.lastIndex });
  }
  return spans;
}

const GROUPING = /(?<!^-?0)[.,\s](?=\d{3}(?!\d))/g;

/** Languages differ in their digits and separators, which change no number. */
export function plainNumber(text: string): string {
  const ascii = text.replace(/(?!\d)\p{Nd}/gu, (digit) => `${digitValue(digit.codePointAt(0) as number)}`);
  return ascii.replace("−", "-").replace(GROUPING, "").replaceAll(",", ".");
}

/** Unicode keeps each script's digits in a row from 0 to 9. */
function digitValue(point: number): number {
  let zero = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (point - zero) % 10;
}
