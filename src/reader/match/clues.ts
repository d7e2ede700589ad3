import type { Question } from "../../data/cloze/passage.js";
import type { PassageIndex } from "./passage-index.js";

/** A set of clues is the bits of one integer. */
export const MOST_CLUES = 32;
const ENTITY_RARITY = 0.6;
/** Even a word that every passage has tells something. */
const LEAST_RARITY = 0.05;
const NEARNESS_POWER = 0.7;
/** Keeps the shares of a question that has hardly any clue small. */
const SMOOTHING = 0.05;
const REMOTENESS = Float64Array.from({ length: 64 }, (_, distance) => distance ** NEARNESS_POWER);

/**
 * The words and entities of a question that its passage has too, the nearest to the blank first. One object serves
 * question after question, because allocating would cost more than matching.
 */
export class Clues {
  count = 0;
  readonly keys = new Int32Array(MOST_CLUES);
  /** From the blank. */
  readonly offsets = new Int32Array(MOST_CLUES);
  /** Shares of the whole: by rarity, and by rarity and nearness to the blank. */
  readonly weights = new Float64Array(MOST_CLUES);
  readonly nearWeights = new Float64Array(MOST_CLUES);
  /** The set of those that are entities. */
  entities = 0;
  /** How much of the question the passage has. */
  found = 0;

  /** `rows` is the vocabulary's row for each word, and `idf` has a number for each row. */
  constructor(
    private readonly rows: Int32Array,
    private readonly idf: Float32Array,
  ) {}

  rarityOf(token: number): number {
    return token < 0 ? ENTITY_RARITY : LEAST_RARITY + this.idf[this.rows[token]];
  }

  gather({ tokens, blank }: Question, keys: Int32Array, { places }: PassageIndex): void {
    const { weights, nearWeights } = this;
    let count = 0;
    let total = SMOOTHING;
    let nearTotal = SMOOTHING;
    let missing = 0;
    this.entities = 0;
    // The offsets run −1, 1, −2, 2, …
    for (let offset = -1; offset < tokens.length && count < MOST_CLUES; offset = offset < 0 ? -offset : ~offset) {
      const at = blank + offset;
      if (at < 1 || at >= tokens.length - 1 || (count > 0 && this.keys.lastIndexOf(keys[at], count - 1) >= 0)) continue;
      const occurrences = places.offsets[keys[at] + 1] - places.offsets[keys[at]];
      if (occurrences === 0) {
        missing += this.rarityOf(tokens[at]);
        continue;
      }
      this.keys[count] = keys[at];
      this.offsets[count] = offset;
      weights[count] = this.rarityOf(tokens[at]) / Math.sqrt(occurrences);
      nearWeights[count] = weights[count] / remotenessOf(Math.abs(offset));
      total += weights[count];
      nearTotal += nearWeights[count];
      if (tokens[at] < 0) this.entities |= 1 << count;
      count++;
    }
    for (let clue = 0; clue < count; clue++) {
      weights[clue] /= total;
      nearWeights[clue] /= nearTotal;
    }
    this.count = count;
    this.found = total / (total + missing);
  }
}

function remotenessOf(distance: number): number {
  return distance < REMOTENESS.length ? REMOTENESS[distance] : distance ** NEARNESS_POWER;
}

export function weightOf(set: number, weights: Float64Array): number {
  let sum = 0;
  for (let rest = set; rest !== 0; rest &= rest - 1) sum += weights[31 - Math.clz32(rest & -rest)];
  return sum;
}
