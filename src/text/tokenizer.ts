import { BEGIN, END, UNKNOWN } from "../data/tokens.js";
import { InputError } from "../io/input.js";
import { giveTurn, isOverdue } from "../turns.js";
import { learnPieces, mostFrequent, splitIntoPieces } from "./subwords.js";

export type TokenizerName = "subword" | "word" | "space";

export interface TokenizerSettings {
  readonly tokenizer: TokenizerName;
  /** How many pieces longer than a character `subword` learns for each language. */
  readonly subwords: number;
  /** Rarer words become `<unk>`. With subwords, rarer characters are spelt in bytes. */
  readonly minCount: number;
}

const SPECIAL = [UNKNOWN, BEGIN, END];
export const [UNKNOWN_ROW, BEGIN_ROW, END_ROW] = SPECIAL.keys();
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);

const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{Script_Extensions=${script}}`)
  .join("");

/** Except in text that is already tokenised, a word keeps the space before it, so that joining restores the text. */
const WORDS: Record<TokenizerName, RegExp> = {
  // Splitting a word takes time in the square of its length.
  subword: / ?(?:[\p{L}\p{M}]{1,32}|\S)/gu,
  word: new RegExp(` ?(?:(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+|\\S\\p{M}*)`, "gu"),
  space: /\S+/g,
};

const MOST_CACHED_WORDS = 200_000;

function wordsOf(text: string, name: TokenizerName): string[] {
  return (name === "space" ? text : ` ${text}`.normalize("NFC").replace(/\s+/g, " ")).match(WORDS[name]) ?? [];
}

function reservedBy(name: TokenizerName): string[] {
  return name === "subword" ? [...SPECIAL, ...BYTES] : SPECIAL;
}

/** Turns one language's text into rows of an embedding, and back. */
export class Tokenizer {
  /** Lacks the reserved tokens, which text cannot name. */
  private readonly rows = new Map<string, number>();
  private readonly cache = new Map<string, number[]>();

  static async learn(
    texts: Iterable<string>,
    { tokenizer, subwords, minCount }: TokenizerSettings,
  ): Promise<Tokenizer> {
    const counts = new Map<string, number>();
    for (const text of texts) {
      for (const word of wordsOf(text, tokenizer)) counts.set(word, (counts.get(word) ?? 0) + 1);
      if (isOverdue()) await giveTurn();
    }
    for (const token of SPECIAL) counts.delete(token);
    const learned =
      tokenizer === "subword" ? await learnPieces(counts, subwords, minCount) : mostFrequent(counts, minCount);
    return new Tokenizer(tokenizer, reservedBy(tokenizer).concat(learned));
  }

  constructor(
    readonly name: TokenizerName,
    readonly tokens: readonly string[],
  ) {
    const reserved = reservedBy(name);
    const wrong = reserved.findIndex((token, row) => tokens[row] !== token);
    if (wrong >= 0) throw new InputError(`the vocabulary lacks ${reserved[wrong]} in row ${wrong}.`);
    for (let row = reserved.length; row < tokens.length; row++) this.rows.set(tokens[row], row);
  }

  encode(text: string): number[] {
    const words = wordsOf(text, this.name);
    if (this.name !== "subword") return words.map((word) => this.rows.get(word) ?? UNKNOWN_ROW);
    const rows: number[] = [];
    for (const word of words) for (const row of this.spell(word)) rows.push(row);
    return rows;
  }

  /** The text of each row that `encode` gives, where an unknown word keeps its spelling. */
  split(text: string): string[] {
    return this.name === "subword" ? this.encode(text).map((row) => this.tokens[row]) : wordsOf(text, this.name);
  }

  /** Always one line. */
  decode(rows: readonly number[]): string {
    const tokens = rows.filter((row) => row >= SPECIAL.length || (row === UNKNOWN_ROW && this.name !== "subword"));
    if (this.name === "space") return tokens.map((row) => this.tokens[row]).join(" ");
    const text = this.name === "word" ? tokens.map((row) => this.spacedToken(row)).join("") : this.fromPieces(tokens);
    return text.replace(/\s+/g, " ").trim();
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
    rows = splitIntoPieces(word, this.rows).flatMap(
      (piece) => this.rows.get(piece) ?? Array.from(Buffer.from(piece), (byte) => SPECIAL.length + byte),
    );
    if (this.cache.size === MOST_CACHED_WORDS) this.cache.clear();
    this.cache.set(word, rows);
    return rows;
  }
}
