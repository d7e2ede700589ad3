import { integers } from "../../runtime/pool.js";

/** A sentence or a question: a range of tokens. */
export interface Line {
  readonly tokens: Int32Array;
  readonly start: number;
  readonly end: number;
  /** The batch's entity at each of its mentions. */
  readonly mentioned: readonly number[];
  /** A question's blank, as a place in `tokens`; -1 for a sentence. */
  readonly blank: number;
}

/** How many waves a sentence may be put off. The bound keeps scheduling linear. */
const MOST_DELAY = 32;

export function lengthOf({ start, end }: Line): number {
  return end - start;
}

export function longestFirst<Item extends Line>(lines: Item[]): Item[] {
  return lines.sort((a, b) => lengthOf(b) - lengthOf(a));
}

/**
 * Splits sentences into the fewest waves that can each run at once. A sentence waits only for the earlier ones
 * that share an entity with it, so no entity is in two sentences of a wave.
 *
 * A wave takes as many steps as its longest sentence. So a sentence that has time to spare waits for a wave
 * that is long anyway, which saves a tenth of the steps on news.
 */
export function scheduleWaves(sentences: readonly Line[], entityCount: number): Line[][] {
  const earliest = place(sentences, entityCount, (_, ready) => ready);
  const heights = place(sentences.toReversed(), entityCount, (_, ready) => ready).reverse();
  const count = earliest.reduce((most, wave) => Math.max(most, wave + 1), 0);
  const latest = heights.map((height) => count - 1 - height);

  const steps = integers(count);
  const stretch = (wave: number, at: number): void => {
    steps[wave] = Math.max(steps[wave], lengthOf(sentences[at]));
  };
  earliest.forEach((wave, at) => {
    if (wave === latest[at]) stretch(wave, at);
  });
  const waves = Array.from(steps, (): Line[] => []);
  place(sentences, entityCount, (at, ready) => {
    const length = lengthOf(sentences[at]);
    const last = Math.min(latest[at], ready + MOST_DELAY);
    let best = ready;
    for (let wave = ready + 1; wave <= last && steps[best] < length; wave++) if (steps[wave] > steps[best]) best = wave;
    stretch(best, at);
    waves[best].push(sentences[at]);
    return best;
  });
  return waves;
}

/** Lets each sentence in turn choose its wave, given the first in which all its entities are ready. */
function place(
  sentences: readonly Line[],
  entityCount: number,
  choose: (at: number, ready: number) => number,
): number[] {
  const readyAt = integers(entityCount);
  return sentences.map(({ mentioned }, at) => {
    let ready = 0;
    for (const entity of mentioned) ready = Math.max(ready, readyAt[entity]);
    const wave = choose(at, ready);
    for (const entity of mentioned) readyAt[entity] = wave + 1;
    return wave;
  });
}
