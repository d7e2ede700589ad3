// What the span reader knows of a word, in or out of its vocabulary.

import { fnv1a, Spellings } from "../../data/spellings.js";
import { BEGIN, BLANK, fold, isMarker, UNKNOWN } from "../../data/tokens.js";

/** The first rows of every vocabulary. `<bos>` opens each question, and draws the attention that no word deserves. */
export const SPECIAL_WORDS = [UNKNOWN, BEGIN, BLANK] as const;
export const [UNKNOWN_ROW, BEGIN_ROW, BLANK_ROW] = [0, 1, 2];

/** The first that fits is a word's shape. Their order is part of a model file's format. */
const SHAPES = [
  /^(?:1\d|20)\d\ds?$/,
  /^\d\d?$/,
  /^\d[\d.,]*$/,
  /\d/,
  /^[^\p{L}\p{N}]/u,
  /^\p{Lu}$/u,
  /^\p{Lu}+$/u,
  /^\p{Lu}/u,
  /^\p{Ll}/u,
  /^[\p{sc=Katakana}ー]/u,
  /^\p{sc=Hiragana}/u,
  /^/,
];
export const SHAPE_COUNT = SHAPES.length;
const [MARK, ONE_CAPITAL, CAPITALISED] = [4, 5, 7];
export const ENDING_COUNT = 2048;

const SUFFIX = /(?<=...)(?:ing|ed|es|e|s)$/;
const STEM_LETTERS = 6;
const SENTENCE_END = /^[.?!。？！।؟]$/;
/** Rarity reaches 1 at this rank. */
const RAREST = 100_000;
/** A text seldom has more spellings. Beyond it the cache starts afresh, so that a server's memory stays bounded. */
const MOST_CACHED = 200_000;

/** A spelling. Equal ones are usually one object. */
export class Word {
  /** Of the vocabulary. */
  readonly row: number;
  readonly shape: number;
  /** A bucket for its last three letters. */
  readonly ending: number;
  /** Hashes, which words share if they are equal but for case, and if they have one stem. */
  readonly caseless: number;
  readonly stem: number;
  /** From 0 for the most frequent word to 1. */
  readonly rarity: number;
  readonly endsSentence: boolean;
  /** Scratch for the batch builder: the batch that saw it last, and its number there. */
  batch = -1;
  slot = 0;

  constructor(
    readonly spelling: string,
    rows: ReadonlyMap<string, number>,
  ) {
    const folded = fold(spelling).replace("’", "'");
    // An entity of cloze data is read as a name that has never been seen.
    const isName = isMarker(folded);
    this.row = rows.get(folded) ?? UNKNOWN_ROW;
    this.shape = isName ? CAPITALISED : SHAPES.findIndex((pattern) => pattern.test(spelling));
    this.ending = isName ? 0 : 1 + (hashOf(folded.slice(-3)) % (ENDING_COUNT - 1));
    this.caseless = hashOf(folded);
    this.stem = isName || this.shape < 4 ? this.caseless : hashOf(folded.replace(SUFFIX, "").slice(0, STEM_LETTERS));
    this.rarity = this.row === UNKNOWN_ROW ? 1 : Math.min(Math.log1p(this.row) / Math.log(RAREST), 1);
    this.endsSentence = SENTENCE_END.test(spelling);
  }

  get isCapitalised(): boolean {
    return this.shape >= ONE_CAPITAL && this.shape <= CAPITALISED;
  }

  get isMark(): boolean {
    return this.shape === MARK;
  }

  /** Whether it is letters that start without a capital. */
  get isPlain(): boolean {
    return this.shape > CAPITALISED;
  }
}

/** A model's words: folded, the most frequent first. */
export class WordList {
  private readonly rows = new Map<string, number>();
  private seen = new Spellings();
  /** For each id of `seen`. */
  private words: Word[] = [];

  constructor(tokens: readonly string[]) {
    for (let row = 0; row < tokens.length; row++) this.rows.set(tokens[row], row);
  }

  /** The word that a text has from `start` to `end`, or that is all of it. */
  wordOf(text: string, start = 0, end = text.length): Word {
    if (this.words.length >= MOST_CACHED) [this.seen, this.words] = [new Spellings(), []];
    const { seen, words } = this;
    const id = seen.idAt(text, start, end);
    if (id === words.length) words.push(new Word(seen.spellings[id], this.rows));
    return words[id];
  }
}

/** Cut to what V8 keeps as a small integer. */
function hashOf(text: string): number {
  const hash = fnv1a(text);
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
}
