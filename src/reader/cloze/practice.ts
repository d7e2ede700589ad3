// Before the first epoch, the network practises on questions made from the passages themselves. A few thousand real
// questions are too few for it to learn which kind of entity fits a blank, but their passages hold many more.

import { BEGIN_ID, BLANK_ID, END_ID } from "../../data/cloze/lexicon.js";
import type { Passage, Question } from "../../data/cloze/passage.js";
import type { Random } from "../../random.js";
import type { RunOptions } from "../../training/fit.js";
import { Loop, type Task } from "../../training/loop.js";
import { MOST_PRACTICE, type ReaderSettings } from "../defaults.js";
import { type Examples, rowsOf, splitIntoBatches } from "./batching.js";
import type { ReaderTask, TrainingBatch } from "./task.js";

/** Less text teaches nothing. */
const LEAST_TOKENS = 100_000;
/** For all passes together. Data that is too large for one pass has real questions enough. */
const BUDGET = { tokens: 13_000_000, passages: 15_000 };
const HIDDEN_SHARE = 0.4;
/** The tokens on each side of a blank. */
const REACH = 4;
const QUESTIONS_A_PASSAGE = 32;
/** About six news articles. */
const A_BATCH = { most: 6000, costOf: rowsOf };
const OPTIMIZER = { optimizer: "adam", rate: 4e-3, rateDecay: 1, clip: 10 } as const;

export function defaultPractice({ passages }: Examples): number {
  const tokens = passages.reduce((sum, passage) => sum + passage.tokens.length, 0);
  if (tokens < LEAST_TOKENS) return 0;
  return Math.floor(Math.min(MOST_PRACTICE, BUDGET.tokens / tokens, BUDGET.passages / passages.length));
}

/** Its progress is that of epoch 0, in passages. */
export async function practise(
  real: ReaderTask,
  settings: ReaderSettings,
  { signal, onProgress }: Pick<RunOptions<unknown>, "signal" | "onProgress">,
): Promise<void> {
  const passes = settings.practice ?? 0;
  if (passes === 0) return;
  const { passages, random, build } = real;
  let done = 0;
  const task: Task<TrainingBatch> = {
    ...real,
    *batches() {
      for (const group of splitIntoBatches(random.shuffle([...passages]), Number.POSITIVE_INFINITY, A_BATCH)) {
        yield () => {
          done += group.length;
          const made = group
            .map((passage) => exerciseOn(passage, random))
            .filter(({ questions }) => questions.length > 0);
          // Passages that are too short for any exercise lend their real questions.
          return build(made.length > 0 ? made : group);
        };
      }
    },
    // The rate holds for half of the passes, and then falls in a line.
    rateFactor: (_, pass) => Math.min(1, (2 * (passes + 1 - pass)) / passes),
  };
  const loop = new Loop(task, { ...OPTIMIZER, batch: settings.batch, epochs: passes });
  const total = passes * passages.length;
  while (!loop.finished) {
    await loop.advance(Number.POSITIVE_INFINITY, {
      signal,
      onProgress: ({ loss }) => onProgress?.({ epoch: 0, done, total, loss }),
    });
  }
}

/** The passage less some sentences, whose mentions of the entities that remain become its questions. */
export function exerciseOn({ tokens, sentenceOffsets, entities }: Passage, random: Random): Passage {
  const hidden: Int32Array[] = [];
  const [text, offsets]: number[][] = [[], [0]];
  const ranks = new Map<number, number>();
  const reranked = (token: number): number =>
    token >= 0 ? token : ~(ranks.get(token) ?? ranks.set(token, ranks.size).size - 1);
  for (let at = 0; at + 1 < sentenceOffsets.length; at++) {
    const sentence = tokens.subarray(sentenceOffsets[at], sentenceOffsets[at + 1]);
    if (sentence.every((token) => token >= 0)) continue;
    if (random.uniform() < HIDDEN_SHARE) {
      hidden.push(sentence);
    } else {
      for (const token of sentence) text.push(reranked(token));
      offsets.push(text.length);
    }
  }

  const remaining = new Map(ranks);
  const blanks = hidden.flatMap((sentence) =>
    [...sentence.keys()]
      .filter((at) => remaining.size > 1 && remaining.has(sentence[at]))
      .map((at) => ({ sentence, at })),
  );
  const questions = random
    .shuffle(blanks, QUESTIONS_A_PASSAGE)
    .slice(0, QUESTIONS_A_PASSAGE)
    .flatMap(({ sentence, at }, place): Question[] => {
      const before = sentence.subarray(Math.max(1, at - REACH), at);
      const after = sentence.subarray(at + 1, Math.min(sentence.length - 1, at + 1 + REACH));
      if (before.includes(sentence[at]) || after.includes(sentence[at])) return [];
      const asked = new Int32Array([BEGIN_ID, ...before, BLANK_ID, ...after, END_ID].map(reranked));
      return [
        { id: place, place, tokens: asked, blank: before.length + 1, hasAnswer: true, answer: ~reranked(sentence[at]) },
      ];
    });
  return {
    tokens: new Int32Array(text),
    sentenceOffsets: new Int32Array(offsets),
    entities: Array.from(remaining.keys(), (token) => entities[~token]),
    questions,
  };
}
