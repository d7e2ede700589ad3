// Which passages and questions go into which batch.

import type { ClozeSet } from "../../data/cloze/load.js";
import { candidateCount, type Passage, type Question } from "../../data/cloze/passage.js";
import type { Random } from "../../random.js";

/** A set, or some of its passages. */
export type Examples = Pick<ClozeSet, "lexicon" | "passages">;

export function countQuestions(passages: readonly { readonly questions: readonly unknown[] }[]): number {
  return passages.reduce((sum, { questions }) => sum + questions.length, 0);
}

/** The passage with only the questions that pass. */
export function withQuestions(passage: Passage, keep: (question: Question) => boolean): Passage {
  return passage.questions.every(keep) ? passage : { ...passage, questions: passage.questions.filter(keep) };
}

const SET_ASIDE = { share: 0.1, most: 1000 };

/** Draws passages to validate on. With fewer than ten, it draws none. */
export function setAside<Item>(passages: readonly Item[], random: Random): { rest: Item[]; drawn: Item[] } {
  const count = Math.min(Math.floor(SET_ASIDE.share * passages.length), SET_ASIDE.most);
  const shuffled = random.shuffle([...passages], count);
  return { rest: shuffled.slice(count), drawn: shuffled.slice(0, count) };
}

export function countMentions({ tokens }: Passage): number {
  let count = 0;
  for (let at = 0; at < tokens.length; at++) count += tokens[at] >>> 31;
  return count;
}

/** Its tokens and candidates: the cost for a network that reads each once. */
export function rowsOf(passage: Passage): number {
  let rows = passage.tokens.length;
  for (const question of passage.questions) rows += question.tokens.length + candidateCount(passage, question);
  return rows;
}

export interface Budget {
  readonly most: number;
  costOf(passage: Passage): number;
}

/**
 * Repeats a passage, each time with some of its questions, until their cost is within the budget or within that of
 * the passage alone. So reading it again at most triples the work.
 */
export function* splitQuestions(passages: Iterable<Passage>, budget: Budget): Generator<Passage> {
  for (const passage of passages) {
    const { questions } = passage;
    const cost = questions.length > 1 ? budget.costOf(passage) : 0;
    const shared = cost > budget.most ? budget.costOf({ ...passage, questions: [] }) : 0;
    if (cost - shared <= Math.max(budget.most, shared)) {
      yield passage;
      continue;
    }
    const halves = [questions.slice(0, questions.length >> 1), questions.slice(questions.length >> 1)];
    yield* splitQuestions(
      halves.map((half) => ({ ...passage, questions: half })),
      budget,
    );
  }
}

/** Takes whole passages until a batch holds `size` questions, or has spent the budget. */
export function* splitIntoBatches(passages: Iterable<Passage>, size: number, budget?: Budget): Generator<Passage[]> {
  let [batch, questions, cost]: [Passage[], number, number] = [[], 0, 0];
  for (const passage of passages) {
    batch.push(passage);
    questions += passage.questions.length;
    cost += budget?.costOf(passage) ?? 0;
    if (questions < size && !(budget && cost >= budget.most)) continue;
    yield batch;
    [batch, questions, cost] = [[], 0, 0];
  }
  if (batch.length > 0) yield batch;
}
