import type { Groups } from "../../nn/sequences.js";
import { groupBy } from "../../runtime/groups.js";
import { integers } from "../../runtime/pool.js";
import type { Word } from "./words.js";

/** The most frequent words are no entity, however often they come. */
const COMMON_RARITY = 0.5;

/** A passage's words, with all that does not depend on the question. */
export class Paragraph {
  /** Numbers the distinct stems. */
  readonly stemIds = new Map<number, number>();
  /** For each token, its stem's number and its sentence's. */
  readonly stems: Int32Array;
  readonly sentences: Int32Array;
  /** For each stem, how many tokens have it. */
  readonly counts: Int32Array;
  /** For each token, its entity from 1, or 0. An entity is an uncommon stem that comes more than once. */
  readonly entities: Int32Array;
  /** Each entity's tokens, after those that have none. */
  readonly mentions: Groups;

  /** There must be at least one word. */
  constructor(readonly words: readonly Word[]) {
    const { stemIds } = this;
    const [stems, sentences, entities, counts, entityOfStem] = Array.from({ length: 5 }, () => integers(words.length));
    for (let at = 0, sentence = 0; at < words.length; at++) {
      const { stem, endsSentence } = words[at];
      stems[at] = stemIds.get(stem) ?? stemIds.set(stem, stemIds.size).size - 1;
      counts[stems[at]]++;
      sentences[at] = sentence;
      if (endsSentence && !isAbbreviation(words, at)) sentence++;
    }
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
}

/** A stop after an initial or a short title, as in "J. Smith", "U.S." and "Dr. Lee". */
function isAbbreviation(words: readonly Word[], stop: number): boolean {
  return words[stop].spelling === "." && stop > 0 && /^(?:\p{L}|Mrs?|Ms|Dr|St|No|vs)$/u.test(words[stop - 1].spelling);
}
