// From the tokens that a model wrote to a list that has each span of the source once, with its tags nested.

import { UNSPACED } from "../../data/scripts.js";
import { isSlot, type Slot, type Tokenizer } from "../../text/tokenizer.js";
import type { Attention } from "../alignment.js";
import type { Sentence } from "../batch.js";
import { grouped } from "./grouped.js";
import type { KeptSpan, Role } from "./kept.js";
import { nested, type Part, type Placed } from "./nesting.js";
import type { Source } from "./source.js";

/** The weight of the guess that a word keeps its place in the sentence. It decides where attention is flat. */
const DIAGONAL = 0.1;

const WITHIN_WORD = new RegExp(String.raw`^(?:(?![${UNSPACED}])[\p{L}\p{M}]|<0x[89AB].>)`, "u");

export class Draft {
  /** One for each token. A slot that stands for nothing in the source has none. */
  private readonly parts: (Part | undefined)[];
  /** Spans that the model did not place, and whose place is not known either. */
  readonly guessed: KeptSpan[];
  /** Slots that the model left out, repeated or made up. */
  readonly faults: number;
  private readonly missing: Set<KeptSpan>;
  /** Groups of tokens that have one slot, but stand for different texts. */
  private readonly rivals: number[][];

  constructor(
    private readonly source: Source,
    private readonly words: Sentence,
    private readonly target: Tokenizer,
  ) {
    const { spans, slots, fixed } = source;
    this.missing = new Set(spans);
    this.parts = [...words];
    const written = [...words.keys()].filter((at) => isSlot(this.tokenAt(at)));
    const strays = written.filter((at) => !this.fill(at, (name) => name));
    this.faults = strays.length + spans.filter((span, at) => slots[at].name && this.missing.has(span)).length;
    // A slot with the wrong number still shows where a span of its role belongs.
    for (const at of strays) this.fill(at, (name) => name.split(" ")[0]);
    this.pairUp(written);
    this.guessed = spans.filter((span) => this.missing.has(span) && !fixed.has(span));
    const filled = written.filter((at) => this.spanAt(at) && this.spanAt(at)?.role !== "close");
    this.rivals = [...grouped(filled, (at) => this.tokenAt(at).trimStart()).values()].filter((group) =>
      group.some((at) => this.spanAt(at)?.text !== this.spanAt(group[0])?.text),
    );
  }

  get needsAttention(): boolean {
    return this.guessed.length + this.rivals.length > 0;
  }

  complete(attention: Attention = []): Part[] {
    for (const group of this.rivals.splice(0)) this.shareOut(group, attention);
    const missing = [...this.source.spans.entries()].filter(([, span]) => this.missing.has(span));
    const inserted = grouped(missing, ([at]) => this.placeOf(at, attention));
    const parts = [...this.parts, undefined].flatMap((part, at) => [
      ...(inserted.get(at) ?? []).map(([, span]) => ({ span })),
      ...(part === undefined ? [] : [part]),
    ]);
    return nested(parts, this.source.spans);
  }

  spanAt(at: number): KeptSpan | undefined {
    const part = this.parts[at];
    return typeof part === "object" ? part.span : undefined;
  }

  /** Gives a token the first span still missing whose slot has the same `key`. */
  private fill(at: number, key: (name: string) => string): boolean {
    const { spans, slots } = this.source;
    const token = this.tokenAt(at);
    const wanted = key(token.trimStart());
    const span = spans.find((other, index) => this.missing.has(other) && key(slots[index].name ?? "") === wanted);
    this.parts[at] = span && { span, isSpaced: token.startsWith(" ") };
    return span !== undefined && this.missing.delete(span);
  }

  /** Gives each start tag its own end tag, at the nearest place that is left. Half a pair counts as none. */
  private pairUp(written: readonly number[]): void {
    const placesOf = (role: Role): number[] => written.filter((at) => this.spanAt(at)?.role === role);
    const ends = grouped(placesOf("close"), (at) => this.slotOf(this.spanAt(at) as KeptSpan).name);
    for (const at of [...ends.values()].flat()) {
      this.missing.add(this.spanAt(at) as KeptSpan);
      this.parts[at] = undefined;
    }
    for (const start of placesOf("open").reverse()) {
      const span = this.spanAt(start) as KeptSpan;
      const partner = span.partner as KeptSpan;
      const free = ends.get(this.slotOf(partner).name) ?? [];
      const [end] = free.splice(
        free.findIndex((at) => at > start),
        1,
      );
      if (end === undefined) {
        this.missing.add(span);
        this.parts[start] = undefined;
      } else {
        this.missing.delete(partner);
        this.parts[end] = { span: partner };
      }
    }
  }

  /** Deals the spans of these tokens anew, the strongest attention first. End tags follow their start tags. */
  private shareOut(group: readonly number[], attention: Attention): void {
    const { spans, places } = this.source;
    const tokenOf = (span?: KeptSpan): number => this.parts.findIndex((_, at) => span && this.spanAt(at) === span);
    const dealt = group.map((at) => this.parts[at] as Placed);
    const ends = dealt.map(({ span }) => tokenOf(span.partner));
    const ranges = dealt.map(({ span }) => [span, span.partner ?? span].map((tag) => places[spans.indexOf(tag)]));
    const bids = group.flatMap((at, token) =>
      ranges.map(([from, to], span) => {
        // A start tag shows what it stands for by the word after it.
        const weights = attention[ends[token] > at ? at + 1 : at].subarray(from, to + 1);
        return { token, span, bid: weights.reduce((sum, weight) => sum + weight, token === span ? DIAGONAL : 0) };
      }),
    );
    const [served, taken] = [new Set<number>(), new Set<number>()];
    for (const { token, span } of bids.sort((a, b) => b.bid - a.bid)) {
      if (served.has(token) || taken.has(span)) continue;
      served.add(token);
      taken.add(span);
      const winner = dealt[span].span;
      this.parts[group[token]] = { ...dealt[token], span: winner };
      if (winner.partner) this.parts[ends[token]] = { span: winner.partner };
    }
  }

  /** How many tokens precede a missing span. */
  private placeOf(index: number, attention: Attention): number {
    const { text, rows, spans, slots, places, fixed } = this.source;
    const [span, place] = [spans[index], places[index]];
    const next = place + (slots[index].name ? 1 : 0);
    const other = span.partner && !fixed.has(span) ? places[spans.indexOf(span.partner)] : place;
    if (other !== place) {
      const [start, end] = this.imageOf(Math.min(place, other), Math.max(place, other), attention);
      return span.role === "open" ? start : end;
    }
    if (place === 0) return 0;
    if (next === rows.length) return this.words.length;
    // Spans at one place stay together. A number or a name goes with the next word, and an emoji with the last.
    const together = spans.filter((_, at) => places[at] === place);
    const { end } = together[together.length - 1];
    const leads = together.every(({ role }) => role !== "mark") && /^\s?\p{L}/u.test(text.slice(end, end + 3));
    return leads ? this.imageOf(place, next + 1, attention)[0] : this.imageOf(place - 1, next, attention)[1];
  }

  /** The stretch of whole words that attends most to the source's tokens from `from` to below `to`. */
  private imageOf(from: number, to: number, attention: Attention): [start: number, end: number] {
    const { length } = this.words;
    const { rows, spans, places } = this.source;
    const ratio = rows.length / length;
    const within = new Set(spans.filter((_, at) => places[at] >= from && places[at] < to));
    const shares = attention.map((weights, at) => {
      const span = this.spanAt(at);
      if (span) return Number(within.has(span));
      const middle = (at + 0.5) * ratio;
      const nearness = 1 / (1 + Math.max(from - middle, middle - to, 0));
      return weights.subarray(from, to).reduce((sum, weight) => sum + weight, DIAGONAL * nearness);
    });
    const threshold = (Math.max(...shares) + Math.min(...shares)) / 2;
    let [start, end, best] = [0, length, 0];
    for (let at = 0, first = 0, sum = 0; at < length; at++) {
      if (sum <= 0) [first, sum] = [at, 0];
      sum += shares[at] - threshold;
      if (sum > best) [start, end, best] = [first, at + 1, sum];
    }
    while (start > 0 && this.isWithinWord(start)) start--;
    while (end < length && this.isWithinWord(end)) end++;
    return [start, end];
  }

  private isWithinWord(at: number): boolean {
    return this.target.name !== "space" && WITHIN_WORD.test(this.tokenAt(at));
  }

  private slotOf(span: KeptSpan): Slot {
    return this.source.slots[this.source.spans.indexOf(span)];
  }

  private tokenAt(at: number): string {
    return this.target.tokens[this.words[at]];
  }
}
