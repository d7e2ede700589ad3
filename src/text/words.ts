import { BLANK, fold } from "../data/tokens.js";
import { BOUND_PREFIXES } from "./english.js";
import { roleOfStop } from "./stops.js";

/** `text.slice(start, end)`, so offsets count UTF-16 code units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Span {
  /** As CNN QA spells it: in lower case, with plain quotes and dashes. */
  readonly text: string;
  /** `text` without an abbreviation's full stops, so that "U.S." equals "US". */
  readonly key: string;
  readonly shape: "lower" | "capital" | "upper" | "other";
  /** What parts it from the word before, if that is more than a space: a line break, or a table's tab or padding. */
  readonly gap?: "line" | "column";
}

/** Scripts in which a name can touch the next word. Each character is a word, except in a run of katakana. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => String.raw`\p{sc=${script}}`)
  .join("");
const LETTER = String.raw`[[\p{L}\p{N}\p{M}\xad]--[${UNSPACED}ー]]`;
const CLITIC = `(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?!${LETTER})`;
/** Each repeat is bounded, since a run of megabytes would overflow the matcher's stack. */
const PATTERNS = [
  "[a-z]{1,99}(?=[ ,])", // most words, without the cost of the Unicode classes
  String.raw`https?://[!#-;=?-~]{0,999}[\w\/]`,
  String.raw`\w[\w.+\-]{0,63}@[\w\-]{1,63}(?:\.[\w\-]{1,63}){1,9}`,
  String.raw`\d{1,99}(?:[.,:\/]\d{1,99}){1,99}${LETTER}{0,99}`,
  CLITIC,
  `(?:(?:${BOUND_PREFIXES})-(?=[a-z]))?${LETTER}(?:(?!${CLITIC})(?:${LETTER}|['’&](?=${LETTER}))){0,99}`,
  String.raw`[\p{sc=Katakana}ーｰﾞﾟ\p{M}]{1,99}`,
  String.raw`[\u1100-\u115f][\u1160-\u11ff]{1,2}`, // a decomposed Hangul syllable
  String.raw`-[lr][rcs]b-|-{2,99}|\.{2,99}|''|\x60\x60`,
  String.raw`[^\s\p{C}]\p{M}{0,99}`,
];
const BLANKS = String.raw`[\[［][xｘ][\]］]|${BLANK}|x{5}|_{3,99}`;
const WORD = new RegExp(PATTERNS.join("|"), "giv");
const WORD_OR_BLANK = new RegExp(`(${BLANKS})|${WORD.source}`, "giv");

const NEXT_PART = new RegExp(`\\.${LETTER}{1,99}`, "vy");
const LONGEST_DOTTED = 200;

/** As in "anti-Assad", where the name must come apart. */
const PREFIXED_NAME = /^[A-Za-z]+-[A-Z][^-]*$/;

const PLAIN = new Map(
  Object.entries({
    '"': "“ ” „ « » `` ''",
    "'": "‘ ` ’",
    "--": "— – ― ---",
    "-": "‐ ‑",
    "...": "…",
    "(": "-lrb- -lcb- -lsb-",
    ")": "-rrb- -rcb- -rsb-",
  }).flatMap(([plain, others]) => others.split(" ").map((other) => [other, plain])),
);

/** Splits as CNN QA does: "Don't re-read well-known U.S. books" is "do n't re-read well - known u.s. books". */
export function splitWords(text: string): Word[] {
  return [...wordsOf(text)];
}

export function* wordsOf(text: string, withBlanks = false): Generator<Word> {
  const pattern = withBlanks ? WORD_OR_BLANK : WORD;
  const spelled = new Map<string, Spelling>();
  for (let end = 0; ; ) {
    pattern.lastIndex = end;
    const match = pattern.exec(text);
    if (!match) return;
    const start = match.index;
    const gap = gapIn(text, end, start);
    end = pattern.lastIndex;
    if (match[0].includes("-") && PREFIXED_NAME.test(match[0])) end = start + match[0].indexOf("-");
    else if (text[end] === "." && !match[1]) end = pastStops(text, start, end);
    const written = match[1] ? BLANK : text.slice(start, end);
    let spelling = spelled.get(written);
    if (!spelling) {
      spelling = spell(written);
      spelled.set(written, spelling);
    }
    const { key, shape } = spelling;
    yield { text: spelling.text, key, shape, start, end, gap };
  }
}

export function isCapitalised(word: Word | undefined): boolean {
  return word?.shape === "capital" || word?.shape === "upper";
}

/** Where a word ends with the full stops that belong to it, as in "v2.4.1", "Node.js" and "U.S." */
function pastStops(text: string, start: number, from: number): number {
  let end = from;
  while (text[end] === "." && end - start < LONGEST_DOTTED) {
    const role = roleOfStop(text, end);
    if (role === "stop") break;
    NEXT_PART.lastIndex = end;
    if (role !== "inside a word" || !NEXT_PART.test(text)) return end + 1;
    end = NEXT_PART.lastIndex;
  }
  return end;
}

function gapIn(text: string, from: number, to: number): Word["gap"] {
  if (to === from || (to === from + 1 && text[from] === " ")) return undefined;
  const space = text.slice(from, to);
  if (/[\r\n]/.test(space)) return "line";
  return /\t| {3}/.test(space) ? "column" : undefined;
}

type Spelling = Pick<Word, "text" | "key" | "shape">;

function spell(written: string): Spelling {
  const folded = fold(written);
  const text = PLAIN.get(folded) ?? (folded.replaceAll("’", "'").replaceAll("\xad", "") || "-");
  const shape = shapeOf(written);
  return { text, key: shape === "other" ? text : text.replaceAll(".", ""), shape };
}

function shapeOf(written: string): Word["shape"] {
  if (written.includes("@")) return "other";
  if (/^\p{Lu}[\p{Lu}\d.&]*\p{Lu}\.?$/u.test(written.normalize())) return "upper";
  // The second form is that of "iPhone" and "d'Artagnan".
  if (/^(\p{Lu}|\p{Ll}['’]?\p{Lu})/u.test(written) && !/^n['’]t$/i.test(written)) return "capital";
  return /^\p{Ll}/u.test(written) ? "lower" : "other";
}
