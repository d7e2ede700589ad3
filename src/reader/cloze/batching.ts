// Which passages and questions go into which batch.

import type { ClozeSet } from "../../data/cloze/load.js";
import { candidateCount, type Passage, type Question } from "../../data/cloze/passage.js";
import type { Random } from "../../random.js";

/** A set, or some of its passages. */
export type Examples = Pick<ClozeSet, "lexicon" | "passages">;

export function countQuestions(passages: readonly Passage[]): number {
  return passages.reduce((sum, { questions }) => sum + questions.length, 0);
}

/** The passage with only the questions that pass. */
export function withQuestions(passage: Passage, keep: (question: Question) => boolean): Passage {
  return passage.questions.every(keep) ? passage : { ...passage, questions: passage.questions.filter(keep) };
}

const SET_ASIDE = { share: 0.1, most: 1000 };

/** Draws passages to validate on. With fewer than ten, it draws none. */
export function setAside(passages: readonly Passage[], random: Random): { rest: Passage[]; drawn: Passage[] } {
  const count = Math.min(Math.floor(SET_ASIDE.share * passages.length), SET_ASIDE.most);
  const shuffled = random.shuffle([...passages], count);
  return { rest: shuffled.slice(count), drawn: shuffled.slice(0, count) };
}

/** Its tokens and candidates, which its cost follows. */
export function rowsOf(passage: Passage): number {
  let rows = passage.tokens.length;
  for (const question of passage.questions) rows += question.tokens.length + candidateCount(passage, question);
  return rows;
}

/** Takes whole passages until a batch holds `size` questions, or `mostRows` tokens and candidates. */
export function* splitIntoBatches(
  passages: Iterable<Passage>,
  size: number,
  mostRows = Number.POSITIVE_INFINITY,
): Generator<Passage[]> {
  let [batch, questions, rows]: [Passage[], number, number] = [[], 0, 0];
  for (const passage of passages) {
    batch.push(passage);
    questions += passage.questions.length;
    rows += rowsOf(passage);
    if (questions < size && rows < mostRows) continue;
    yield batch;
    [batch, questions, rows] = [[], 0, 0];
  }
  if (batch.length > 0) yield batch;
}
