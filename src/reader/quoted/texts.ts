// A batch as plain sequences of embedding rows, in which an entity is its slot.

import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import { Sequences } from "../../nn/sequences.js";
import type { Random } from "../../random.js";
import { countUp, joined } from "../../runtime/groups.js";
import { integers } from "../../runtime/pool.js";
import type { SlotDescription, SlotWords } from "../slots.js";

export interface Text {
  /** The embedding's row for each token. */
  readonly rows: Int32Array;
  readonly sequences: Sequences;
}

export interface Texts {
  readonly passages: Text;
  readonly questions: Text;
  /** Each passage's range of questions. */
  readonly asked: Sequences;
  /** For each candidate of each question. */
  readonly candidateSlots: Int32Array;
}

export function textsOf(
  batch: readonly Passage[],
  { rows }: SlotWords,
  { settings, vocabulary: { slots } }: SlotDescription,
  random?: Random,
): Texts {
  const [passages, questions, candidateSlots]: Int32Array[][] = [[], [], []];
  for (const passage of batch) {
    const order = countUp(slots.length);
    if (settings.shuffleEntities) random?.shuffle(order);
    const slotOf = (rank: number): number => order[rank % order.length];
    const embed = (tokens: Int32Array): Int32Array => {
      const own = integers(tokens.length);
      for (let at = 0; at < own.length; at++) own[at] = tokens[at] < 0 ? slots[slotOf(~tokens[at])] : rows[tokens[at]];
      return own;
    };
    passages.push(embed(passage.tokens));
    for (const question of passage.questions) {
      questions.push(embed(question.tokens));
      candidateSlots.push((question.candidates ?? countUp(candidateCount(passage, question))).map(slotOf));
    }
  }
  return {
    passages: endToEnd(passages),
    questions: endToEnd(questions),
    asked: new Sequences(batch.map((passage) => passage.questions.length)),
    candidateSlots: joined(candidateSlots),
  };
}

function endToEnd(texts: readonly Int32Array[]): Text {
  return { rows: joined(texts), sequences: new Sequences(texts.map(({ length }) => length)) };
}
