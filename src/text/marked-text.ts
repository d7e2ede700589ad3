import { marker } from "../data/tokens.js";
import { checkLimit } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { atOnce, type Pausable } from "../turns.js";
import { Directory, keyOf, type Mention } from "./aliases.js";
import { MONTH_NAMES } from "./english.js";
import { NameFinder, type Run } from "./names.js";
import { sentenceEnd } from "./sentences.js";
import { isCapitalised, type Span, splitWords, type Word, wordsOf } from "./words.js";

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

/** A run without any stop, such as a table, is cut here. */
const [SENTENCE_WORDS, SENTENCE_CHARACTERS] = [1000, 8000];
/** A name's words make one token, but seldom this many for each. */
const WORDS_A_TOKEN = 3;

/** Plain text as the reader takes it: sentences of words and entity markers, each with its place in the text. */
export class MarkedText {
  /** None is empty. */
  readonly sentences: Sentence[] = [];
  /** What each `@entityN` stands for: its fullest name in the text, or the one given, which the text may lack. */
  readonly names: string[] = [];
  private directory = new Directory(false);
  private readonly finder = new NameFinder();

  /** Without `given` entities, it finds English names. With them, it marks only those, in any language. */
  constructor(
    text: string,
    private readonly given?: readonly GivenEntity[],
  ) {
    if (text) atOnce(this.read(text, LIMITS.passageTokens));
  }

  /** As the constructor does, with pauses. A text that is plainly past `mostTokens` is refused early. */
  static *reading(text: string, given: readonly GivenEntity[] | undefined, mostTokens: number): Pausable<MarkedText> {
    const marked = new MarkedText("", given);
    yield* marked.read(text, mostTokens);
    return marked;
  }

  /**
   * Marks a question or a summary's sentence with this text's entities. `[X]`, `___`, `XXXXX` and `@placeholder` are
   * blanks. Offsets are into `question`.
   */
  markQuestion(question: string): Token[] {
    const words: Word[] = [];
    for (const word of wordsOf(question, true))
      checkLimit(words.push(word), LIMITS.sentenceTokens, "tokens in a question", "Shorten it.");
    return this.mark(words, this.finder.find(words), this.given ? undefined : new Map());
  }

  private *read(text: string, mostTokens: number): Pausable<void> {
    const sentences: Word[][] = [];
    let count = 0;
    for (const words of sentencesOf(text)) {
      count += words.length;
      checkLimit(count / WORDS_A_TOKEN, mostTokens, "tokens in a passage", "Split the text.");
      this.finder.learn(words);
      sentences.push(words);
      yield;
    }
    this.directory = new Directory(!sentences.some((words) => words.some(isCapitalised)));
    const runs: Run[][] = [];
    const distinct = new Map<string, readonly Word[]>();
    for (const words of sentences) {
      runs.push(this.finder.find(words));
      for (const { from, to } of runs[runs.length - 1]) {
        const name = words.slice(from, to);
        if (!distinct.has(keyOf(name))) distinct.set(keyOf(name), name);
      }
      yield;
    }
    if (this.given) this.enterGiven(this.given);
    else yield* this.enterFound([...distinct.values()], text);
    for (const [at, words] of sentences.entries()) {
      this.sentences.push({
        start: words[0].start,
        end: words[words.length - 1].end,
        tokens: this.mark(words, runs[at]),
      });
      yield;
    }
  }

  private enterGiven(given: readonly GivenEntity[]): void {
    for (const entity of given) {
      const names = [entity].flat();
      for (const name of names) this.directory.add(splitWords(name), this.names.length);
      this.names.push(names[0]);
    }
  }

  /** The longest first, so that short forms find them. */
  private *enterFound(found: (readonly Word[])[], text: string): Pausable<void> {
    for (const name of found.sort((a, b) => b.length - a.length)) {
      yield;
      const written = text.slice(name[0].start, name[name.length - 1].end).replace(/\s+/g, " ");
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
    // Someone may be called April, and the month is still no mention of her.
    if (!run && !this.given && exact?.to === at + 1 && MONTH_NAMES.has(words[at].key)) return undefined;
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

/** The words of each sentence. */
export function* sentencesOf(text: string): Generator<Word[]> {
  let words: Word[] = [];
  let end = 0;
  for (const word of wordsOf(text)) {
    if (words.length > 0 && (word.start >= end || words.length > SENTENCE_WORDS)) {
      yield words;
      words = [];
    }
    if (words.length === 0)
      end = sentenceEnd(text, word.start, Math.min(text.length, word.start + SENTENCE_CHARACTERS));
    words.push(word);
  }
  if (words.length > 0) yield words;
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
