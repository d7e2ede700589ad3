import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import type { Ragged } from "../../runtime/groups.js";
import type { Pausable } from "../../turns.js";
import type { Clues } from "./clues.js";
import { Describer, ENTITY_FEATURES, MENTION_FEATURES } from "./features.js";
import { PassageIndex } from "./passage-index.js";

/** The match features of some passages. */
export interface MatchBatch {
  /** A row for each question and each mention in its passage. */
  readonly mentions: Float32Array;
  /** A row for each candidate of each question. */
  readonly entities: Float32Array;
  /** Each candidate's rows of `mentions`, in the passage's order. */
  readonly links: Ragged;
}

export function* describePassages(passages: readonly Passage[], stems: Int32Array, clues: Clues): Pausable<MatchBatch> {
  const indexes: PassageIndex[] = [];
  for (const passage of passages) {
    indexes.push(new PassageIndex(passage, stems));
    yield;
  }
  let [rowTotal, candidateTotal] = [0, 0];
  for (const { passage, mentions } of indexes) {
    rowTotal += passage.questions.length * mentions.length;
    for (const question of passage.questions) candidateTotal += candidateCount(passage, question);
  }
  const mentions = new Float32Array(rowTotal * MENTION_FEATURES);
  const entities = new Float32Array(candidateTotal * ENTITY_FEATURES);
  const [offsets, members] = [new Int32Array(candidateTotal + 1), new Int32Array(rowTotal)];

  let [row, candidate, link] = [0, 0, 0];
  for (const index of indexes) {
    const { passage, byEntity } = index;
    const describer = new Describer(index, clues);
    for (const [ordinal, question] of passage.questions.entries()) {
      const start = row * MENTION_FEATURES;
      describer.ask(ordinal);
      describer.describeMentions(mentions, start);
      for (let at = 0; at < candidateCount(passage, question); at++) {
        const entity = question.candidates ? question.candidates[at] : at;
        describer.describeEntity(entity, mentions, start, entities, candidate * ENTITY_FEATURES);
        for (let member = byEntity.offsets[entity]; member < byEntity.offsets[entity + 1]; member++) {
          members[link++] = row + byEntity.members[member];
        }
        offsets[++candidate] = link;
      }
      row += index.mentions.length;
      yield;
    }
  }
  return { mentions, entities, links: { offsets, members: members.subarray(0, link) } };
}
