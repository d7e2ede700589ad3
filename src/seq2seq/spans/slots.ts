// A model never sees a span's text, only a slot such as `<number 2>`, which it learns to copy.

import type { Slot, Slotted, Tokenizer, TokenizerName } from "../../text/tokenizer.js";
import { giveTurn, isOverdue } from "../../turns.js";
import { grouped } from "./grouped.js";
import { identityOf, type KeptSpan, keptSpansOf, pairTags, type Role } from "./kept.js";

/** How many slots a model has for each role. A sentence with more spans uses them again. */
export type SlotCounts = Readonly<Record<Role, number>>;

const ROLES: readonly Role[] = ["word", "number", "mark", "open", "close"];
const MOST_SLOTS = 16;

/** A slot is learnt only from so many uses, and from this share of those of its role's first slot. */
const LEAST_USES = { count: 4, share: 0.02 };

/** Whose slots serve a role that has none. */
const STAND_INS: Partial<Record<Role, Role>> = { word: "number", number: "word" };

const nameOf = (role: Role, index: number): string => `<${role} ${index + 1}>`;

function countWhile(fits: (role: Role, index: number) => boolean): SlotCounts {
  const countOf = (role: Role): number => {
    let count = 0;
    while (count < MOST_SLOTS && fits(role, count)) count++;
    return count;
  };
  return Object.fromEntries(ROLES.map((role) => [role, countOf(role)])) as SlotCounts;
}

export function slotCountsOf(source: Tokenizer): SlotCounts {
  return countWhile((role, index) => source.has(nameOf(role, index)));
}

/** The slots that these sources use often enough. */
export async function slotCountsFor(sources: Iterable<readonly KeptSpan[]>): Promise<SlotCounts> {
  const [uses, all] = [new Map<string | undefined, number>(), countWhile(() => true)];
  for (const spans of sources) {
    for (const name of assignSlots(spans, all)) uses.set(name, (uses.get(name) ?? 0) + 1);
    if (isOverdue()) await giveTurn();
  }
  const usesOf = (role: Role, index: number): number => uses.get(nameOf(role, index)) ?? 0;
  return countWhile(
    (role, index) => usesOf(role, index) >= Math.max(LEAST_USES.count, LEAST_USES.share * usesOf(role, 0)),
  );
}

/**
 * Numbers the spans of each role in order. A pair's tags get one number, and so do equal spans, since nothing tells
 * which of them is which in a translation. Those that get no slot get no name.
 */
export function assignSlots(
  spans: readonly KeptSpan[],
  counts: SlotCounts,
  skipped?: ReadonlySet<KeptSpan>,
): (string | undefined)[] {
  const next = { word: 0, number: 0, mark: 0, open: 0, close: 0 };
  const indices = new Map<string, number>();
  return spans.map((span) => {
    const role = counts[span.role] > 0 ? span.role : STAND_INS[span.role];
    if (!role || counts[role] === 0 || skipped?.has(span)) return undefined;
    const key = role === "close" ? `open ${span.partner?.text}` : `${role} ${span.text}`;
    const index = indices.get(key) ?? next[role]++ % counts[role];
    indices.set(key, index);
    return nameOf(role, index);
  });
}

/** The spans of a source that its target has too, and for each its counterpart. Others stay text, as "3" for "three". */
export function sharedSpans(source: string, target: string, tokenizer: TokenizerName) {
  const [inSource, inTarget]: KeptSpan[][] = [[], []];
  const candidates = keptSpansOf(source, tokenizer);
  const keyOf = ({ text, role }: KeptSpan): string => identityOf(text, role === "number");
  const unmatched = grouped(candidates.length > 0 ? keptSpansOf(target, tokenizer).reverse() : [], keyOf);
  for (const span of candidates) {
    const counterpart = unmatched.get(keyOf(span))?.pop();
    if (!counterpart) continue;
    inSource.push(span);
    inTarget.push(counterpart);
  }
  pairTags(inSource);
  return { inSource, inTarget };
}

/** Both sides of a training pair, with the same slots for the same spans. */
export function slottedPair(
  source: string,
  target: string,
  tokenizer: TokenizerName,
  counts: SlotCounts,
): [Slotted, Slotted] {
  const { inSource, inTarget } = sharedSpans(source, target, tokenizer);
  const names = assignSlots(inSource, counts);
  const slotsOf = (spans: readonly KeptSpan[]): Slot[] =>
    spans.flatMap((span, at) => (names[at] ? { ...span, name: names[at] } : [])).sort((a, b) => a.start - b.start);
  return [
    [source, slotsOf(inSource)],
    [target, slotsOf(inTarget)],
  ];
}
