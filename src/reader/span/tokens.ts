// Text as the span reader takes it. An answer starts and ends at a token.

import { UNSPACED } from "../../data/scripts.js";
import { BEGIN, BLANK } from "../../data/tokens.js";
import type { Word, WordList } from "./words.js";

export interface Tokens {
  readonly words: readonly Word[];
  /** In UTF-16 units. A stop that stands for a line break is empty. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** The tokens that open a paragraph, an item or a header. No answer runs on into one. */
  readonly openers: ReadonlySet<number>;
}

const LETTER = String.raw`(?:[A-Za-z0-9]|[^\P{L}${UNSPACED}]|[\p{M}\p{N}])`;
const TOKEN = new RegExp(
  [
    String.raw`\d+(?:[.,]\d+)*(?!${LETTER})`,
    String.raw`${LETTER}{1,60}(?!['’]t\b)`,
    `[nN]?['’][tTsS](?!${LETTER})`,
    String.raw`@entity\d+`,
    String.raw`[\p{sc=Katakana}ー]{1,60}`,
    String.raw`[^\s\p{Cc}\p{Cf}]\p{M}{0,8}`,
  ].join("|"),
  "gu",
);
const BLANKS = /\[x\]|_{3,}|\bx{5}\b|@placeholder/gi;
const LINE_BREAK = /[\n\r\u2028\u2029]/;
const PARAGRAPH_BREAK = /\n\s*\n|\r\s*\r|\u2029/;
const JOINS_LINES = /^[,;:(-]$/;
/** Prose is wrapped at more columns than this, so a shorter line ended on purpose. */
const SHORT_LINE = 55;

/** A heading, a list's item or a mail's header ends as a sentence does, though no stop is written. */
export function tokenize(text: string, list: WordList): Tokens {
  const [words, starts, ends]: [Word[], number[], number[]] = [[], [], []];
  const hasLines = LINE_BREAK.test(text);
  const openers = new Set<number>();
  let [lineStart, end] = [0, 0];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const word = list.wordOf(match[0]);
    const gap = hasLines && end > 0 ? text.slice(end, match.index) : "";
    if (LINE_BREAK.test(gap)) {
      const last = words[words.length - 1];
      const opensItem = /^(?:[-*•#>|]|\d{1,2}[.)]\s|\p{Lu}[\p{L}-]{1,20}:\s)/u.test(
        text.slice(match.index, match.index + 24),
      );
      const isShort = end - lineStart < SHORT_LINE && word.isCapitalised;
      const isEnd = PARAGRAPH_BREAK.test(gap) || ((opensItem || isShort) && !JOINS_LINES.test(last.spelling));
      if (isEnd && !last.endsSentence && last.spelling !== ":") {
        words.push(list.wordOf("."));
        starts.push(end);
        ends.push(end);
      }
      if (isEnd || opensItem) openers.add(words.length);
      lineStart = match.index;
    }
    end = match.index + match[0].length;
    words.push(word);
    starts.push(match.index);
    ends.push(end);
  }
  return { words, starts: new Int32Array(starts), ends: new Int32Array(ends), openers };
}

/** Neither its case nor its final mark counts, so that every way of typing a question gets one answer. */
export function questionWords(question: string, list: WordList): Word[] {
  const parts = question.toLowerCase().split(BLANKS);
  const words = parts.flatMap((part, at) => [
    list.wordOf(at === 0 ? BEGIN : BLANK),
    ...(part.match(TOKEN) ?? []).map((spelling) => list.wordOf(spelling)),
  ]);
  while (words[words.length - 1].endsSentence) words.pop();
  return words;
}
