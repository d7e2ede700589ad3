import { marker } from "../data/tokens.js";
import { checkLimit } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { Directory, keyOf, type Mention } from "./aliases.js";
import { NameFinder, type Run } from "./names.js";
import { splitSentences } from "./sentences.js";
import { isCapitalised, type Span, splitWords, type Word } from "./words.js";

/** An entity's name, or all its names with the main one first. */
export type GivenEntity = string | readonly string[];

export interface Token extends Span {
  /** A word as CNN QA spells it, `@entityN`, or in a question `@placeholder`. */
  readonly text: string;
  /** For `@entityN`, N: a place in `names`, or past its end for a name that only a question has. */
  readonly entity?: number;
}

export interface Sentence extends Span {
  readonly tokens: readonly Token[];
}

/** Plain text as the reader takes it: sentences of words and entity markers, each with its place in the text. */
export class MarkedText {
  /** None is empty. */
  readonly sentences: readonly Sentence[];
  /** What each `@entityN` stands for: its fullest name in the text, or the one given, which the text may lack. */
  readonly names: string[] = [];
  private readonly directory: Directory;
  private readonly finder: NameFinder;

  /** Without `given` entities, it finds English names. With them, it marks only those, in any language. */
  constructor(
    readonly text: string,
    private readonly given?: readonly GivenEntity[],
  ) {
    const sentences = splitSentences(splitWords(text), text);
    this.directory = new Directory(!sentences.some((words) => words.some(isCapitalised)));
    this.finder = new NameFinder(sentences);
    const runs = sentences.map((words) => this.finder.find(words));
    if (given) this.enterGiven(given);
    else this.enterFound(sentences.flatMap((words, at) => runs[at].map(({ from, to }) => words.slice(from, to))));
    this.sentences = sentences.map((words, at) => ({
      start: words[0].start,
      end: words[words.length - 1].end,
      tokens: this.mark(words, runs[at]),
    }));
  }

  /**
   * Marks a question or a summary's sentence with this text's entities. `[X]`, `___`, `XXXXX` and `@placeholder` are
   * blanks. Offsets are into `question`.
   */
  markQuestion(question: string): Token[] {
    const words = splitWords(question, true);
    checkLimit(words.length, LIMITS.sentenceTokens, "tokens in a question", "Shorten it.");
    return this.mark(words, this.finder.find(words), this.given ? undefined : new Map());
  }

  private enterGiven(given: readonly GivenEntity[]): void {
    for (const entity of given) {
      const names = [entity].flat();
      for (const name of names) this.directory.add(splitWords(name), this.names.length);
      this.names.push(names[0]);
    }
  }

  /** The longest first, so that short forms find them. */
  private enterFound(found: readonly (readonly Word[])[]): void {
    const distinct = new Map<string, readonly Word[]>();
    for (const name of found) if (!distinct.has(keyOf(name))) distinct.set(keyOf(name), name);
    for (const name of [...distinct.values()].sort((a, b) => b.length - a.length)) {
      const written = this.text.slice(name[0].start, name[name.length - 1].end).replace(/\s+/g, " ");
      this.directory.add(name, this.directory.lookUp(name) ?? this.names.push(written.normalize()) - 1);
    }
  }

  /** With `strangers`, names that the text lacks are numbered there. Otherwise they stay words. */
  private mark(words: readonly Word[], runs: readonly Run[], strangers?: Map<string, number>): Token[] {
    const tokens: Token[] = [];
    for (let at = 0, nextRun = 0; at < words.length; ) {
      while (runs[nextRun]?.from < at) nextRun++;
      const run = runs[nextRun]?.from === at ? runs[nextRun] : undefined;
      const mention = this.mentionAt(words, at, run, strangers);
      const { text, start } = words[at];
      at = mention?.to ?? at + 1;
      const { end } = words[at - 1];
      tokens.push({ text: mention ? marker(mention.entity) : text, start, end, entity: mention?.entity });
    }
    return tokens;
  }

  private mentionAt(
    words: readonly Word[],
    at: number,
    run: Run | undefined,
    strangers?: Map<string, number>,
  ): Mention | undefined {
    const exact = this.directory.longestAt(words, at);
    if (!run || (exact && exact.to >= run.to)) return exact;
    const name = words.slice(run.from, run.to);
    const entity = this.directory.lookUp(name);
    if (entity !== undefined) return { ...run, entity };
    const holdsKnown = name.some((_, offset) => this.directory.longestAt(words, at + offset));
    if (holdsKnown || !strangers) return exact;
    if (!strangers.has(keyOf(name))) strangers.set(keyOf(name), this.names.length + strangers.size);
    return { ...run, entity: strangers.get(keyOf(name)) as number };
  }
}

/** A sentence or a question as a record holds it. */
export function spaced(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => text).join(" ");
}

/** The `names` of a record with these sentences. */
export function namesIn(sentences: readonly Sentence[], names: readonly string[]): Record<string, string> {
  const used: Record<string, string> = {};
  for (const { tokens } of sentences) {
    for (const { text, entity } of tokens) if (entity !== undefined) used[text] = names[entity];
  }
  return used;
}
