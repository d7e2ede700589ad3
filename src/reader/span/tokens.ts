// Text as the span reader takes it. An answer starts and ends at a token.

import { UNSPACED } from "../../data/scripts.js";
import { BEGIN, BLANK } from "../../data/tokens.js";
import { joined } from "../../runtime/groups.js";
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
  "uy",
);
const SPACE = 32;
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
  forEachToken(text, (start, next) => {
    const word = list.wordOf(text, start, next);
    const gap = hasLines && end > 0 ? text.slice(end, start) : "";
    if (hasLines && LINE_BREAK.test(gap)) {
      const last = words[words.length - 1];
      const opensItem = /^(?:[-*•#>|]|\d{1,2}[.)]\s|\p{Lu}[\p{L}-]{1,20}:\s)/u.test(text.slice(start, start + 24));
      const isShort = end - lineStart < SHORT_LINE && word.isCapitalised;
      const isEnd = PARAGRAPH_BREAK.test(gap) || ((opensItem || isShort) && !JOINS_LINES.test(last.spelling));
      if (isEnd && !last.endsSentence && last.spelling !== ":") {
        words.push(list.wordOf("."));
        starts.push(end);
        ends.push(end);
      }
      if (isEnd || opensItem) openers.add(words.length);
      lineStart = start;
    }
    end = next;
    words.push(word);
    starts.push(start);
    ends.push(end);
  });
  return { words, starts: joined([starts]), ends: joined([ends]), openers };
}

/** Neither its case nor its final mark counts, so that every way of typing a question gets one answer. */
export function questionWords(question: string, list: WordList): Word[] {
  const words: Word[] = [];
  for (const part of question.toLowerCase().split(BLANKS)) {
    words.push(list.wordOf(words.length === 0 ? BEGIN : BLANK));
    forEachToken(part, (start, end) => words.push(list.wordOf(part, start, end)));
  }
  while (words[words.length - 1].endsSentence) words.pop();
  return words;
}

/** It only tests the pattern, since a match would be a list and a string for each token. */
function forEachToken(text: string, visit: (start: number, end: number) => void): void {
  for (let at = 0; at < text.length; ) {
    const start = at;
    const code = text.codePointAt(at) as number;
    TOKEN.lastIndex = at;
    if (code === SPACE || !TOKEN.test(text)) {
      at += code > 0xffff ? 2 : 1;
      continue;
    }
    at = TOKEN.lastIndex;
    visit(start, at);
  }
}
