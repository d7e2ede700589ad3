// Sentence pairs as a model learns from them.

import type { Pair, Pairs } from "../data/parallel/pairs.js";
import { DynctxError } from "../errors.js";
import { LIMITS } from "../io/limits.js";
import { type Slotted, Tokenizer } from "../text/tokenizer.js";
import { giveTurn, isOverdue, mapInTurns } from "../turns.js";
import type { EncodedPair } from "./batch.js";
import type { TranslatorSettings } from "./defaults.js";
import { sharedSpans, slotCountsFor, slotCountsOf, slottedPair } from "./spans/slots.js";
import type { Languages } from "./stored.js";

/** The usable pairs. */
export interface Corpus {
  readonly pairs: readonly EncodedPair[];
  readonly texts: readonly Pair[];
}

export async function learnLanguages({ sources, targets }: Pairs, settings: TranslatorSettings): Promise<Languages> {
  const { tokenizer, protect } = settings;
  if (!protect)
    return { source: await Tokenizer.learn(sources, settings), target: await Tokenizer.learn(targets, settings) };
  const shared = await mapInTurns(sources, (source, at) => sharedSpans(source, targets[at], tokenizer).inSource);
  const counts = await slotCountsFor(shared);
  function* side(which: 0 | 1): Generator<string | Slotted> {
    for (const [at, source] of sources.entries()) {
      const pair = [source, targets[at]] as const;
      yield (shared[at].length > 0 ? slottedPair(...pair, tokenizer, counts) : pair)[which];
    }
  }
  return { source: await Tokenizer.learn(side(0), settings), target: await Tokenizer.learn(side(1), settings, true) };
}

export async function corpusOf({ name, sources, targets }: Pairs, { source, target }: Languages): Promise<Corpus> {
  const counts = slotCountsOf(source);
  const hasSlots = Object.values(counts).some((count) => count > 0);
  const encoded = (pair: Pair): EncodedPair => {
    if (!hasSlots) return [source.encode(pair[0]), target.encode(pair[1])];
    const [from, to] = slottedPair(...pair, source.name, counts);
    return [source.encode(...from), target.encode(...to)];
  };
  const [pairs, texts] = [[] as EncodedPair[], [] as Pair[]];
  for (const [at, first] of sources.entries()) {
    const text = [first, targets[at]] as const;
    const pair = encoded(text);
    if (pair.every(({ length }) => length > 0 && length <= LIMITS.translatedTokens)) {
      pairs.push(pair);
      texts.push(text);
    }
    if (isOverdue()) await giveTurn();
  }
  if (pairs.length > 0) return { pairs, texts };
  const remedy = `Give one sentence a line, of 1 to ${LIMITS.translatedTokens} tokens on each side.`;
  throw new DynctxError("INVALID_DATA", `No usable pair in ${name}. ${remedy}`);
}
