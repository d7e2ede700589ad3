import { BEGIN, END, UNKNOWN } from "../data/tokens.js";
import { InputError } from "../io/input.js";
import { giveTurn, isOverdue } from "../turns.js";
import { learnPieces, mostFrequent, splitIntoPieces } from "./subwords.js";
import type { Span } from "./words.js";

export type TokenizerName = "subword" | "word" | "space";

export interface TokenizerSettings {
  readonly tokenizer: TokenizerName;
  /** How many pieces longer than a character `subword` learns for each language. */
  readonly subwords: number;
  /** Rarer words become `<unk>`. With subwords, rarer characters are spelt in bytes. */
  readonly minCount: number;
}

/** A stretch of text that one token stands for. */
export interface Slot extends Span {
  /** Such as `<number 1>`. No word has a space within it. Without a name, the stretch is left out. */
  readonly name?: string;
  /** A tag takes no room, so the space before it goes to the word after it. */
  readonly isTag: boolean;
}

/** A text and its slots, in order. */
export type Slotted = readonly [text: string, slots: readonly Slot[]];

const SPECIAL = [UNKNOWN, BEGIN, END];
export const [UNKNOWN_ROW, BEGIN_ROW, END_ROW] = SPECIAL.keys();
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);

const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{Script_Extensions=${script}}`)
  .join("");

/** Except in text that is already tokenised, a word keeps the space before it, so that joining restores the text. */
const WORDS: Record<TokenizerName, RegExp> = {
  // Splitting a word takes time in the square of its length.
  subword: / ?(?:[\p{L}\p{M}]{1,32}|[^ ])/gu,
  word: new RegExp(` ?(?:(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+|[^ ]\\p{M}*)`, "gu"),
  space: /[^ ]+/g,
};

const MOST_CACHED_WORDS = 200_000;

const NO_BREAK_SPACE = /[\u00a0\u202f]/;
const [ANY_SPACES, BREAKING_SPACES] = [/\s+/g, /[^\S\u00a0\u202f]+/g];

/** Makes a text's words. Each run of `spaces` counts as one plain space. */
function splitter(name: TokenizerName, spaces: RegExp) {
  const isRaw = name !== "space";
  const wordsIn = (text: string): string[] =>
    (isRaw ? text.normalize("NFC") : text).replace(spaces, " ").match(WORDS[name]) ?? [];

  /** `beforeSlot` is told how many words precede each slot. */
  return (text: string, slots: readonly Slot[], beforeSlot?: (words: number) => void): string[] => {
    if (slots.length === 0) return wordsIn(` ${text}`);
    const words: string[] = [];
    let [from, space] = [0, " "];
    for (const slot of slots) {
      const before = space + text.slice(from, slot.start);
      for (const word of wordsIn(before)) words.push(word);
      beforeSlot?.(words.length);
      space = isRaw && before.slice(-1).replace(spaces, " ") === " " ? " " : "";
      if (slot.name) words.push(slot.isTag ? slot.name : space + slot.name);
      from = slot.end;
      if (!slot.isTag && (slot.name || !/\p{L}/u.test(text.charAt(from)))) space = "";
    }
    return words.concat(wordsIn(space + text.slice(from)));
  };
}

export function isSlot(token: string): boolean {
  return token.includes(" ", 1);
}

function reservedBy(name: TokenizerName): string[] {
  return name === "subword" ? [...SPECIAL, ...BYTES] : SPECIAL;
}

/** Turns one language's text into rows of an embedding, and back. */
export class Tokenizer {
  /** Lacks the reserved tokens, which text cannot name. */
  private readonly rows = new Map<string, number>();
  private readonly cache = new Map<string, number[]>();
  private readonly spaces: RegExp;
  private readonly wordsOf: ReturnType<typeof splitter>;

  /** With `exactSpaces`, which a language needs only to be written, no-break spaces and those before slots count. */
  static async learn(
    texts: Iterable<string | Slotted>,
    { tokenizer, subwords, minCount }: TokenizerSettings,
    exactSpaces = false,
  ): Promise<Tokenizer> {
    const wordsOf = splitter(tokenizer, exactSpaces ? BREAKING_SPACES : ANY_SPACES);
    const counts = new Map<string, number>();
    for (const text of texts) {
      const words = typeof text === "string" ? wordsOf(text, []) : wordsOf(...text);
      for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
      if (isOverdue()) await giveTurn();
    }
    const slots = [...counts.keys()].filter(isSlot);
    for (const token of [...SPECIAL, ...slots]) counts.delete(token);
    const learned =
      tokenizer === "subword" ? await learnPieces(counts, subwords, minCount) : mostFrequent(counts, minCount);
    const slotTokens = [...new Set(exactSpaces ? slots : slots.map((slot) => slot.trimStart()))];
    return new Tokenizer(tokenizer, reservedBy(tokenizer).concat(learned, slotTokens.sort()));
  }

  constructor(
    readonly name: TokenizerName,
    readonly tokens: readonly string[],
  ) {
    const reserved = reservedBy(name);
    const wrong = reserved.findIndex((token, row) => tokens[row] !== token);
    if (wrong >= 0) throw new InputError(`the vocabulary lacks ${reserved[wrong]} in row ${wrong}.`);
    for (let row = reserved.length; row < tokens.length; row++) this.rows.set(tokens[row], row);
    this.spaces = tokens.some((token) => NO_BREAK_SPACE.test(token)) ? BREAKING_SPACES : ANY_SPACES;
    this.wordsOf = splitter(name, this.spaces);
  }

  has(token: string): boolean {
    return this.rows.has(token);
  }

  encode(text: string, slots: readonly Slot[] = []): number[] {
    return this.rowsOf(this.wordsOf(text, slots));
  }

  /** The text of each row that `encode` gives, where an unknown word keeps its spelling. */
  split(text: string, slots: readonly Slot[] = []): string[] {
    if (this.name !== "subword") return this.wordsOf(text, slots);
    return this.encode(text, slots).map((row) => this.tokens[row]);
  }

  /** How many of the rows that `encode` gives precede each slot. */
  placesOf(text: string, slots: readonly Slot[]): number[] {
    const ends: number[] = [];
    const words = this.wordsOf(text, slots, (count) => ends.push(count));
    let rows = 0;
    return ends.map((end, at) => (rows += this.rowsOf(words.slice(ends[at - 1] ?? 0, end)).length));
  }

  /** Always one line. */
  decode(rows: readonly number[]): string {
    return this.write(rows).trim();
  }

  /** A part of a line, with the spaces at its ends. */
  write(rows: readonly number[]): string {
    const tokens = rows.filter((row) => row >= SPECIAL.length || (row === UNKNOWN_ROW && this.name !== "subword"));
    if (this.name === "space") return tokens.map((row) => ` ${this.tokens[row]}`).join("");
    const text = this.name === "word" ? tokens.map((row) => this.spacedToken(row)).join("") : this.fromPieces(tokens);
    return text.replace(this.spaces, " ");
  }

  private rowsOf(words: readonly string[]): number[] {
    if (this.name !== "subword") return words.map((word) => this.rows.get(word) ?? this.slotRow(word) ?? UNKNOWN_ROW);
    const rows: number[] = [];
    for (const word of words) for (const row of this.spell(word)) rows.push(row);
    return rows;
  }

  /** The vocabulary may have a slot only with a space before it, or only without. */
  private slotRow(word: string): number | undefined {
    if (!isSlot(word)) return undefined;
    return this.rows.get(word) ?? this.rows.get(word.trimStart()) ?? this.rows.get(` ${word}`);
  }

  private spacedToken(row: number): string {
    return row === UNKNOWN_ROW ? ` ${UNKNOWN}` : this.tokens[row];
  }

  /** Bytes that make no character are dropped. */
  private fromPieces(rows: readonly number[]): string {
    let [text, bytes] = ["", [] as number[]];
    const flush = (): string => (bytes.length ? Buffer.from(bytes.splice(0)).toString().replaceAll("\uFFFD", "") : "");
    for (const row of rows) {
      if (row < SPECIAL.length + BYTES.length) bytes.push(row - SPECIAL.length);
      else text += flush() + this.tokens[row];
    }
    return text + flush();
  }

  private spell(word: string): number[] {
    let rows = this.cache.get(word);
    if (rows) return rows;
    const slot = this.slotRow(word);
    if (slot !== undefined) return [slot];
    rows = splitIntoPieces(word, this.rows).flatMap(
      (piece) => this.rows.get(piece) ?? Array.from(Buffer.from(piece), (byte) => SPECIAL.length + byte),
    );
    if (this.cache.size === MOST_CACHED_WORDS) this.cache.clear();
    this.cache.set(word, rows);
    return rows;
  }
}
