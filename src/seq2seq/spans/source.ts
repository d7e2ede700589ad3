import { checkLimit } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import type { Slot, Tokenizer } from "../../text/tokenizer.js";
import type { Sentence } from "../batch.js";
import { type KeptSpan, keptSpansOf, pairTags } from "./kept.js";
import { assignSlots, type SlotCounts } from "./slots.js";

/** A sentence as the encoder gets it. */
export interface Source {
  readonly text: string;
  /** None if the sentence is to be copied. */
  readonly rows: Sentence;
  readonly spans: readonly KeptSpan[];
  /** For each span, its slot and how many rows precede it. */
  readonly slots: readonly Slot[];
  readonly places: readonly number[];
  /** The spans whose place is known without the model. */
  readonly fixed: ReadonlySet<KeptSpan>;
}

export const SPLITTING_REMEDY = "Split the text into sentences, and give each on its own.";

const NO_SPANS = { spans: [], slots: [], places: [], fixed: new Set<KeptSpan>() };

/** Without `counts`, spans are read as any other text. */
export function sourceOf(text: string, tokenizer: Tokenizer, counts?: SlotCounts): Source {
  const spans = counts ? keptSpansOf(text, tokenizer.name) : [];
  const source =
    counts && spans.length > 0
      ? withSlots(text, spans, tokenizer, counts)
      : { text, rows: tokenizer.encode(text), ...NO_SPANS };
  checkLimit(Math.max(source.rows.length, spans.length), LIMITS.translatedTokens, "tokens", SPLITTING_REMEDY);
  return source;
}

function withSlots(text: string, spans: readonly KeptSpan[], tokenizer: Tokenizer, counts: SlotCounts): Source {
  const gaps = [...spans, undefined].map((span, at) => text.slice(spans[at - 1]?.end, span?.start));
  if (!gaps.some((gap) => /\p{L}/u.test(gap))) return { text, rows: [], ...NO_SPANS };
  pairTags(spans);
  const fixed = outerTags(spans, gaps);
  const slots = assignSlots(spans, counts, fixed).map((name, at) => ({ ...spans[at], name }));
  return { text, rows: tokenizer.encode(text, slots), spans, slots, places: tokenizer.placesOf(text, slots), fixed };
}

/** Pairs around the whole sentence, and single tags at its ends. `gaps` has the text before each span, and the rest. */
function outerTags(spans: readonly KeptSpan[], gaps: readonly string[]): Set<KeptSpan> {
  const first = gaps.findIndex((gap, at) => gap.trim() || !spans[at].isTag);
  const last = gaps.findLastIndex((gap, at) => gap.trim() || !spans[at - 1].isTag);
  const [leading, trailing] = [new Set(spans.slice(0, first)), new Set(spans.slice(last))];
  const keep = (tags: Set<KeptSpan>, others: Set<KeptSpan>): KeptSpan[] =>
    [...tags].filter(({ partner }) => !partner || others.has(partner));
  return new Set([...keep(leading, trailing), ...keep(trailing, leading)]);
}
