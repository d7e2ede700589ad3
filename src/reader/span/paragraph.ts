import type { Groups } from "../../nn/sequences.js";
import { groupBy } from "../../runtime/groups.js";
import { integers } from "../../runtime/pool.js";
import type { Word } from "./words.js";

/** The most frequent words are no entity, however often they come. */
const COMMON_RARITY = 0.5;

/** A passage's words, with all that does not depend on the question. */
export class Paragraph {
  /** For each token, its stem's number, which is that of the first token with it, and its sentence's. */
  readonly stems: Int32Array;
  readonly sentences: Int32Array;
  /** For each stem, how many tokens have it. */
  readonly counts: Int32Array;
  /** For each token, its entity from 1, or 0. An entity is an uncommon stem that comes more than once. */
  readonly entities: Int32Array;
  /** Each entity's tokens, after those that have none. */
  readonly mentions: Groups;
  /** Open addressing over the stems: one more than the first token with each, or zero. */
  private readonly firstTokens: Int32Array;

  /** There must be at least one word. */
  constructor(readonly words: readonly Word[]) {
    const { length } = words;
    const [stems, sentences, entities, counts] = [
      integers(length),
      integers(length),
      integers(length),
      integers(length),
    ];
    this.firstTokens = integers(2 ** (33 - Math.clz32(length)));
    for (let at = 0, sentence = 0; at < length; at++) {
      const { stem, endsSentence } = words[at];
      const slot = this.slotOf(stem);
      this.firstTokens[slot] ||= at + 1;
      stems[at] = this.firstTokens[slot] - 1;
      counts[stems[at]]++;
      sentences[at] = sentence;
      if (endsSentence && !isAbbreviation(words, at)) sentence++;
    }
    const entityOfStem = integers(length);
    let entityCount = 0;
    for (let at = 0; at < words.length; at++) {
      if (counts[stems[at]] === 1 || words[at].rarity < COMMON_RARITY) continue;
      entityOfStem[stems[at]] ||= ++entityCount;
      entities[at] = entityOfStem[stems[at]];
    }
    [this.stems, this.sentences, this.counts, this.entities] = [stems, sentences, counts, entities];
    this.mentions = groupBy(entities, entityCount + 1);
  }

  get sentenceCount(): number {
    return this.sentences[this.words.length - 1] + 1;
  }

  /** The number of a word's stem, or -1 if no token has it. */
  stemOf({ stem }: Word): number {
    return this.firstTokens[this.slotOf(stem)] - 1;
  }

  private slotOf(stem: number): number {
    const { firstTokens, words } = this;
    const mask = firstTokens.length - 1;
    let slot = stem & mask;
    while (firstTokens[slot] > 0 && words[firstTokens[slot] - 1].stem !== stem) slot = (slot + 1) & mask;
    return slot;
  }
}

/** A stop after an initial or a short title, as in "J. Smith", "U.S." and "Dr. Lee". */
function isAbbreviation(words: readonly Word[], stop: number): boolean {
  return words[stop].spelling === "." && stop > 0 && /^(?:\p{L}|Mrs?|Ms|Dr|St|No|vs)$/u.test(words[stop - 1].spelling);
}
