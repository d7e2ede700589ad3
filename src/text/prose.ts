// Text as a person reads it: without Markdown's marks, a mail's quoting or the breaks of wrapped lines. Offsets stay.

import { isSpace, LOWER, OWN_LINE, WHOLE_LINE } from "./sentences.js";
import type { Span } from "./words.js";

/** Stands for each hidden character. It has no width, and every tokeniser takes it for white space. */
const HIDDEN = "\ufeff";

const QUOTING = /^[ \t]{0,8}>(?: ?>){0,20}(?![=\d])/gm;
/** Within one paragraph. */
const inside = (not: string): string => String.raw`(?:(?!\n\s{0,9}\n)[^${not}]){1,300}?`;
const WORD_PART = String.raw`\p{L}\p{N}\\`;
const INLINE_TAGS = "a|b|code|em|i|img|kbd|span|strong|sub|sup|u";
/** Each has three groups: an opening mark, what is read, and a closing mark. */
const INLINE = new RegExp(
  [
    String.raw`(?<!\x60)(\x60)(${inside("\x60")})(\x60)(?!\x60)`,
    `(</?(?:${INLINE_TAGS})(?: [^<>]{0,999})?>)()()`,
    // After a name, the brackets are all that parts it from its address.
    String.raw`(<)(?<!(?:\p{Lu}\p{L}{0,30}|") ?<)((?:https?://|[\w.+-]{1,64}@)[^\s<>]{1,999})(>)`,
    String.raw`(?<![${WORD_PART}])(!?\[)((?:[^\[\]]|\[[^\[\]]{0,300}\]){0,300})(\]\((?:[^\s()]|\([^\s()]{0,99}\)){1,999}(?: "[^"\n]{0,99}")?\))`,
    String.raw`(?<![${WORD_PART}*])(?<stars>\*{1,3})(?![\s.,/])(${inside("*")})(?<![\s/])(\k<stars>)(?![${WORD_PART}*])`,
    String.raw`(?<![${WORD_PART}_])(_)(?!\s)(${inside("_")})(?<!\s)(_)(?![${WORD_PART}_])`,
  ].join("|"),
  "gu",
);
/** With the white space around it. */
const LINE_BREAK = /((?<!\s)\s*[\r\n]\s*)/;
const BLANK_LINE = /\n[^\n]*\n|\r[^\r]*\r/;
const INDENT = /(?<=[\r\n])[^\r\n]*$/;
/** Narrower lines are a list or verse, and wider ones were not wrapped. */
const WIDTH = { least: 25, most: 120 };
/** Type of varying width fills lines of unequal length. */
const FULL = 0.85;

/** Of the same length as `text`. */
export function asProse(text: string): string {
  return unwrapped(withoutInline(text.replace(QUOTING, hidden)));
}

/** A stretch of prose on one line, and without what is hidden. */
export function writtenOut(prose: string): string {
  return prose.replaceAll(HIDDEN, "").replace(/\s+/g, " ");
}

/** A stretch of `prose` with the marks that touch it in `text`, such as those of a bold first word. */
export function withMarks(text: string, prose: string, span: Span): Span {
  const isMark = (at: number): boolean => prose[at] === HIDDEN && !isSpace(text.charCodeAt(at));
  let { start, end } = span;
  while (isMark(start - 1)) start--;
  while (isMark(end)) end++;
  return { start, end };
}

function hidden(marks: string): string {
  return HIDDEN.repeat(marks.length);
}

function withoutInline(text: string): string {
  return text.replace(INLINE, (_, ...groups: (string | undefined)[]) => {
    const [opening, read, closing] = groups.filter((group) => group !== undefined);
    return hidden(opening) + (opening === "`" ? read : withoutInline(read)) + hidden(closing);
  });
}

/** Lines that go on in lower case show the width. Any other was wrapped if the next word would not have fitted. */
function unwrapped(text: string): string {
  const parts = text.split(LINE_BREAK);
  const lengthAt = (at: number): number => parts[at].length + (parts[at - 1]?.match(INDENT)?.[0].length ?? 0);
  let width = 0;
  for (let at = 1; at < parts.length; at += 2) {
    const length = lengthAt(at - 1);
    if (length <= WIDTH.most && LOWER.test(parts[at + 1]) && !BLANK_LINE.test(parts[at]))
      width = Math.max(width, length);
  }
  if (width < WIDTH.least) return text;
  const isWrap = (at: number): boolean => {
    const [line, next] = [parts[at - 1], parts[at + 1]];
    if (!next || BLANK_LINE.test(parts[at]) || OWN_LINE.test(next) || WHOLE_LINE.test(line)) return false;
    return lengthAt(at - 1) <= WIDTH.most && lengthAt(at - 1) + 1 + next.split(" ", 1)[0].length > FULL * width;
  };
  return parts.map((part, at) => (at % 2 === 1 && isWrap(at) ? ` ${hidden(part.slice(1))}` : part)).join("");
}
