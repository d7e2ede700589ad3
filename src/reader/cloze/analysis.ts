// Where a reader is right and wrong: by how often the answer is mentioned, and beside another reader.

import type { Passage, Question } from "../../data/cloze/passage.js";
import { mapInTurns } from "../../turns.js";
import { rankOfAnswer } from "./spelling.js";

/** The questions whose answer is mentioned from `least` to `most` times in the passage. Null is no bound. */
export interface MentionBand {
  readonly least: number;
  readonly most: number | null;
  readonly questions: number;
  readonly correct: number;
}

export interface QuestionGroup {
  readonly questions: number;
  /** The mean number of the answer's mentions, or null without questions. */
  readonly meanMentions: number | null;
}

export interface Comparison {
  /** The other reader's. */
  readonly accuracy: number;
  /** The questions that both get right, and those that only one does. */
  readonly both: QuestionGroup;
  readonly onlyThis: QuestionGroup;
  readonly onlyOther: QuestionGroup;
  /** McNemar's exact test: how often two equally good readers would split those they differ on so unevenly. */
  readonly pValue: number;
}

/** How often each question's answer is mentioned: 0 if it is no candidate. */
export type Mentions = ReadonlyMap<Question, number>;

const BAND_STARTS = [0, 1, 2, 3, 5, 10, 20];

export function mentionCounts({ tokens, entities }: Passage): Int32Array {
  const counts = new Int32Array(entities.length);
  for (const token of tokens) if (token < 0) counts[~token]++;
  return counts;
}

export async function mentionsOfAnswers(passages: readonly Passage[]): Promise<Mentions> {
  const mentions = new Map<Question, number>();
  await mapInTurns(passages, (passage) => {
    const counts = mentionCounts(passage);
    for (const question of passage.questions) mentions.set(question, counts[rankOfAnswer(question) ?? -1] ?? 0);
  });
  return mentions;
}

/** Only the bands that have questions. */
export function byMentions(mentions: Mentions, right: ReadonlySet<Question>): MentionBand[] {
  const bands = BAND_STARTS.map((least, at) => {
    const most = at + 1 < BAND_STARTS.length ? BAND_STARTS[at + 1] - 1 : null;
    return { least, most, questions: 0, correct: 0 };
  });
  for (const [question, count] of mentions) {
    const band = bands[BAND_STARTS.findLastIndex((least) => least <= count)];
    band.questions++;
    if (right.has(question)) band.correct++;
  }
  return bands.filter(({ questions }) => questions > 0);
}

export function compare(mentions: Mentions, own: ReadonlySet<Question>, other: ReadonlySet<Question>): Comparison {
  const group = (questions: readonly Question[]): QuestionGroup => {
    const sum = questions.reduce((total, question) => total + (mentions.get(question) ?? 0), 0);
    return { questions: questions.length, meanMentions: questions.length > 0 ? sum / questions.length : null };
  };
  const onlyThis = group([...own].filter((question) => !other.has(question)));
  const onlyOther = group([...other].filter((question) => !own.has(question)));
  return {
    accuracy: other.size / mentions.size,
    both: group([...own].filter((question) => other.has(question))),
    onlyThis,
    onlyOther,
    pValue: signTest(onlyThis.questions, onlyOther.questions),
  };
}

/** Two-sided. The terms are built as logarithms, because 2^−n underflows. */
export function signTest(wins: number, losses: number): number {
  const tosses = wins + losses;
  let [tail, logTerm] = [0, -tosses * Math.LN2];
  for (let heads = 0; heads <= Math.min(wins, losses); heads++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((tosses - heads) / (heads + 1));
  }
  return Math.min(1, 2 * tail);
}
