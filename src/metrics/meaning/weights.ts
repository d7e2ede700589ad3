// How the features of `meaning` add up to a score.

import type { Agreements, Faults, Features } from "./features.js";

export interface Weights {
  /** Of a weighted mean. */
  readonly agreements: Agreements;
  /** The share of the score that each takes away at its worst. */
  readonly faults: Faults;
  /**
   * The share that a changed number or negation takes from an otherwise perfect line. It is set and not fitted, since
   * rated translations seldom differ in that alone. Above a third, a closer line could score less.
   */
  readonly contradiction: number;
}

/** From `npm run fit:meaning`, on the ratings of WMT15 and WMT16. */
export const TRANSLATION_WEIGHTS: Weights = {
  agreements: { words: 0.07, phrases: 0.29, order: 0.45, characters: 0.19 },
  faults: { unknown: 0.28, added: 0.13, short: 0.42 },
  contradiction: 0.3,
};

/** Only what is symmetric. Two sentences may say the same in another order, which a translation is marked down for. */
export const SIMILARITY_WEIGHTS: Weights = {
  agreements: { words: 0.8, phrases: 0.2, order: 0, characters: 0 },
  faults: { unknown: 0, added: 0, short: 0 },
  contradiction: 0.3,
};

export function combine({ agreements, faults, changesNumber, changesNegation }: Features, weights: Weights): number {
  let [sum, total] = [0, 0];
  for (const name of Object.keys(agreements) as (keyof Agreements)[]) {
    sum += weights.agreements[name] * agreements[name];
    total += weights.agreements[name];
  }
  let score = sum / total;
  for (const name of Object.keys(faults) as (keyof Faults)[]) score *= 1 - weights.faults[name] * faults[name];
  // The more the rest differs, the likelier it is that "not able" stands for "unable".
  for (const isChanged of [changesNumber, changesNegation])
    if (isChanged) score *= 1 - weights.contradiction * score ** 2;
  return score;
}
