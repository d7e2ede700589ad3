import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import type { Ragged } from "../../runtime/groups.js";
import { integers } from "../../runtime/pool.js";
import type { Step } from "../../runtime/step.js";
import type { Tensor } from "../../runtime/tensor.js";
import { type Clues, MOST_CLUES } from "./clues.js";
import { Distances } from "./distances.js";
import { Describer, DISTANCE_COLUMNS, ENTITY_FEATURES, MENTION_FEATURES } from "./features.js";
import { PassageIndex } from "./passage-index.js";

/** The match features of some passages. A row of `mentions` is a question and a mention in its passage. */
export class MatchBatch {
  /** Each candidate's rows of `mentions`, in the passage's order. */
  readonly links: Ragged;
  private readonly indexes: readonly PassageIndex[];
  private readonly totals = { mentions: 0, candidates: 0, clues: 0 };

  constructor(
    passages: readonly Passage[],
    stems: Int32Array,
    private readonly clues: Clues,
  ) {
    const { totals } = this;
    this.indexes = passages.map((passage) => new PassageIndex(passage, stems));
    for (const { passage, mentions } of this.indexes) {
      for (const question of passage.questions) {
        totals.mentions += mentions.length;
        totals.candidates += candidateCount(passage, question);
        totals.clues += Math.min(question.tokens.length, MOST_CLUES);
      }
    }
    this.links = this.linksOf();
  }

  /** They are large, so they are written straight into the step. `entities` has a row for each candidate. */
  featuresOn(step: Step): Record<"mentions" | "entities", Tensor> {
    const { totals } = this;
    const distances = new Distances(totals.mentions, totals.clues);
    const [mentions, entities] = step.filled(
      [
        [totals.mentions, MENTION_FEATURES],
        [totals.candidates, ENTITY_FEATURES],
      ],
      (ofMentions, ofEntities) => this.describe(ofMentions, ofEntities, distances),
    );
    distances.measure(step, mentions.sliceColumns(DISTANCE_COLUMNS));
    return { mentions, entities };
  }

  private describe(ofMentions: Float32Array, ofEntities: Float32Array, distances: Distances): void {
    let mentionsAt = 0;
    let entityAt = 0;
    for (const index of this.indexes) {
      const { passage, mentions } = index;
      const describer = new Describer(index, this.clues);
      passage.questions.forEach((question, ordinal) => {
        describer.ask(ordinal);
        describer.describeMentions(ofMentions, mentionsAt, distances);
        for (let at = 0; at < candidateCount(passage, question); at++, entityAt += ENTITY_FEATURES) {
          const entity = question.candidates ? question.candidates[at] : at;
          describer.describeEntity(entity, ofMentions, mentionsAt, ofEntities, entityAt);
        }
        mentionsAt += mentions.length * MENTION_FEATURES;
      });
    }
  }

  private linksOf(): Ragged {
    const offsets = integers(this.totals.candidates + 1);
    const members = integers(this.totals.mentions);
    let [row, candidate, link] = [0, 0, 0];
    for (const { passage, mentions, byEntity } of this.indexes) {
      for (const question of passage.questions) {
        for (let at = 0; at < candidateCount(passage, question); at++) {
          const entity = question.candidates ? question.candidates[at] : at;
          for (let member = byEntity.offsets[entity]; member < byEntity.offsets[entity + 1]; member++) {
            members[link++] = row + byEntity.members[member];
          }
          offsets[++candidate] = link;
        }
        row += mentions.length;
      }
    }
    return { offsets, members: members.subarray(0, link) };
  }
}
