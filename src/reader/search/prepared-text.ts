import { basename } from "node:path";
import { throwIfAborted, unlessAborted } from "../../errors.js";
import { SIGNAL_OPTION } from "../../option-types.js";
import { checkOptions } from "../../options.js";
import type { CallOptions } from "../../serving/loaded-model.js";
import type { Span } from "../../text/words.js";
import { inTurns, type Pausable } from "../../turns.js";
import { Bm25Index } from "./bm25.js";
import type { SearchDocument } from "./document.js";
import { cutPassages } from "./passages.js";
import { Gathering, type TextPart } from "./sources.js";
import { termsOf } from "./terms.js";

export type SearchSource = TextPart | readonly TextPart[] | PreparedText;

/** `text` is `document.text.slice(start, end)`. */
export interface TextPassage extends Span {
  readonly document: SearchDocument;
  readonly text: string;
}

export interface RankedPassage {
  readonly passage: TextPassage;
  /** BM25, from 0. It compares the passages of one text for one question, and a lone passage has 0. */
  readonly score: number;
}

/** A question's terms past this many characters are not searched for. */
const QUESTION_CHARACTERS = 2000;
const NAME_CHARACTERS = 100;

/** Documents that are cut into passages and indexed, for any number of questions. */
export class PreparedText {
  /** @internal */
  constructor(
    readonly documents: readonly SearchDocument[],
    /** In the order of the documents. There is at least one. */
    readonly passages: readonly TextPassage[],
    /** How many of the folders' files were not read, by their ending, "no ending" or "unreadable". */
    readonly skipped: ReadonlyMap<string, number>,
    private readonly index?: Bm25Index,
  ) {}

  /**
   * The best `count` passages, or all if there are fewer. Among equals the earlier comes first. With `needed`, only
   * those that have one of its words, unless there is just one passage.
   * @internal
   */
  search(question: string, count: number, needed?: string): RankedPassage[] {
    const allowed = needed === undefined ? undefined : this.index?.score(needed);
    const scores = this.index?.score(question.slice(0, QUESTION_CHARACTERS)) ?? [0];
    const best: RankedPassage[] = [];
    for (let at = 0; at < scores.length; at++) {
      if (allowed?.[at] === 0) continue;
      const score = scores[at];
      let place = best.length;
      while (place > 0 && best[place - 1].score < score) place--;
      if (place >= count) continue;
      best.splice(place, 0, { passage: this.passages[at], score });
      if (best.length > count) best.pop();
    }
    return best;
  }
}

/** A string is the text itself, and `{ path }` a file or a folder. */
export async function prepareText(source: SearchSource, options: CallOptions = {}): Promise<PreparedText> {
  return prepared(source, checkOptions(SIGNAL_OPTION, options).signal);
}

export async function prepared(source: SearchSource, signal?: AbortSignal): Promise<PreparedText> {
  throwIfAborted(signal);
  if (source instanceof PreparedText) return source;
  const gathering = new Gathering(signal);
  for (const part of Array.isArray(source) ? source : [source]) await unlessAborted(gathering.add(part), signal);
  gathering.checkNotEmpty();
  return inTurns(indexed(gathering), signal);
}

function* indexed({ documents, skipped }: Gathering): Pausable<PreparedText> {
  const passages: (TextPassage & { readonly heading?: Span })[] = [];
  for (const document of documents) {
    for (const { start, end, heading } of cutPassages(document.text)) {
      if (passages.push({ document, start, end, text: document.text.slice(start, end), heading }) > 1) yield;
    }
  }
  if (passages.length === 1) return new PreparedText(documents, passages, skipped);
  const terms: Int32Array[] = [];
  for (const { document, text, heading } of passages) {
    const name = basename(document.file ?? "").replace(/\.\w+$/, "");
    terms.push(
      termsOf(text, heading ? document.text.slice(heading.start, heading.end) : "", name.slice(0, NAME_CHARACTERS)),
    );
    yield;
  }
  return new PreparedText(documents, passages, skipped, yield* Bm25Index.build(terms));
}
