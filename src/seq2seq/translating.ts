// From lines to their translations: sentences, slots, the search, and back.

import { throwIfAborted } from "../errors.js";
import { checkLimit, InputError, locating } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { isSlot } from "../text/tokenizer.js";
import { giveTurn, isOverdue, mapInTurns } from "../turns.js";
import { type Attention, attentionOf } from "./alignment.js";
import type { Found } from "./beam.js";
import type { TranslatorModel } from "./model.js";
import type { LineTranslation, SentenceTranslation, TranslationHypothesis } from "./results.js";
import { Search } from "./search.js";
import { sentencesIn } from "./sentences.js";
import { Draft } from "./spans/draft.js";
import { checkSpans } from "./spans/report.js";
import { type SlotCounts, slotCountsOf } from "./spans/slots.js";
import { type Source, SPLITTING_REMEDY, sourceOf } from "./spans/source.js";
import { joined, written } from "./spans/writing.js";

/** How a message points at a line, given its place from 1. */
export type Place = (at: number) => string;

export interface Job {
  readonly beam: number;
  readonly split: boolean;
  /** How many hypotheses of each sentence are described. With 0, a line's `sentences` stay empty. */
  readonly listed: number;
  readonly place: Place;
  readonly signal?: AbortSignal;
}

interface Candidate {
  readonly source: Source;
  readonly found: Found;
  /** Absent where neither side has a slot. */
  readonly draft?: Draft;
  attention?: Attention;
}

export function checkText(text: string): string {
  if (typeof text !== "string") throw new InputError(`expected a string, got ${typeof text}.`);
  checkLimit(text.length, LIMITS.sentenceCharacters, "characters", SPLITTING_REMEDY);
  return text;
}

export class Translating {
  private readonly search: Search;
  private readonly slots?: SlotCounts;
  /** The target's slots are the rows from this one on. */
  private readonly firstSlot: number;

  constructor(private readonly model: TranslatorModel) {
    const { network, settings, languages } = model;
    this.search = new Search(network);
    if (settings.protect) this.slots = slotCountsOf(languages.source);
    this.firstSlot = languages.target.tokens.findLastIndex((token) => !isSlot(token)) + 1;
  }

  async lines(texts: readonly string[], job: Job): Promise<LineTranslation[]> {
    const { beam, listed, signal } = job;
    const { sources, ends } = await this.read(texts, job);
    const found = await this.search.translate(
      sources.map(({ rows }) => rows),
      beam,
      signal,
    );
    const lists = await mapInTurns(sources, (source, at) => this.ranked(source, found[at]).slice(0, listed || 1));
    const aligned = lists.flat().filter(({ draft }) => listed > 0 || draft?.needsAttention);
    const attention = await attentionOf(
      this.model,
      aligned.map(({ source, found }) => [source.rows, found.words]),
      signal,
    );
    for (const [at, candidate] of aligned.entries()) candidate.attention = attention[at];

    const sentences = await mapInTurns(sources, (source, at) => {
      const [best] = lists[at];
      return {
        text: best ? this.textOf(best) : source.text.trim(),
        guessed: best?.draft?.guessed.map(({ text }) => text) ?? [],
        details: listed > 0 && source.text.trim() ? [this.describe(source, lists[at])] : [],
      };
    });
    return mapInTurns(texts, (source, line) => {
      const own = sentences.slice(ends[line - 1], ends[line]);
      const translation =
        own.length === 1
          ? own[0].text
          : joined(
              own.map(({ text }) => text),
              this.model.languages.target,
            );
      const guessed = own.flatMap(({ guessed }) => guessed);
      return {
        source,
        translation,
        ...checkSpans(source, translation),
        guessed,
        sentences: own.flatMap(({ details }) => details),
      };
    });
  }

  /** The sentences of all lines, and where each line's end. */
  private async read(texts: readonly string[], { split, place, signal }: Job) {
    const [sources, ends] = [[] as Source[], [] as number[]];
    for (const [at, text] of texts.entries()) {
      const where = place(at + 1);
      locating(where, () => checkText(text));
      for (const sentence of split ? sentencesIn(text) : [text]) {
        throwIfAborted(signal);
        sources.push(locating(where, () => sourceOf(sentence, this.model.languages.source, this.slots)));
        if (isOverdue()) await giveTurn();
      }
      ends.push(sources.length);
    }
    return { sources, ends };
  }

  /** Of the hypotheses that ended, those that got most slots right come first. */
  private ranked(source: Source, hypotheses: readonly Found[]): Candidate[] {
    const candidates = hypotheses.map((found) => {
      const hasSlots = source.spans.length > 0 || found.words.some((word) => word >= this.firstSlot);
      return {
        source,
        found,
        draft: hasSlots ? new Draft(source, found.words, this.model.languages.target) : undefined,
      };
    });
    return candidates.sort(
      (a, b) => Number(a.found.isCutOff) - Number(b.found.isCutOff) || (a.draft?.faults ?? 0) - (b.draft?.faults ?? 0),
    );
  }

  private textOf({ source, found, draft, attention }: Candidate): string {
    const { target } = this.model.languages;
    return draft ? written(draft.complete(attention), source.text, target) : target.decode(found.words);
  }

  private describe(
    { text, rows, spans, slots, places }: Source,
    candidates: readonly Candidate[],
  ): SentenceTranslation {
    const tokens = rows.length > 0 ? this.model.languages.source.split(text, slots) : [];
    for (const [at, { name }] of slots.entries()) if (name) tokens[places[at]] = spans[at].text;
    return {
      source: text.trim(),
      tokens,
      hypotheses: candidates.map((candidate) => this.describeHypothesis(candidate)),
      attention: candidates[0]?.attention?.map((weights) => Array.from(weights)) ?? [],
    };
  }

  private describeHypothesis(candidate: Candidate): TranslationHypothesis {
    const { found, draft, attention = [] } = candidate;
    return {
      translation: this.textOf(candidate),
      score: found.score,
      logProbability: found.logProbability,
      tokens: found.words.map((word, at) => draft?.spanAt(at)?.text ?? this.model.languages.target.tokens[word]),
      alignment: attention.map((weights) => weights.indexOf(Math.max(...weights))),
    };
  }
}
