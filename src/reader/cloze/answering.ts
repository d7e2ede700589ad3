import { z } from "zod";
import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { ClozeSet } from "../../data/cloze/load.js";
import { candidateCount, type Passage, type Question } from "../../data/cloze/passage.js";
import type { Id } from "../../data/cloze/record.js";
import { logSoftmax } from "../../nn/losses.js";
import { Tape } from "../../nn/tape.js";
import { callback, SIGNAL_OPTION } from "../../option-types.js";
import { Batcher } from "../../serving/batcher.js";
import type { CallOptions } from "../../serving/loaded-model.js";
import { giveTurn, isOverdue } from "../../turns.js";
import { DEFAULT_ANSWERING_BATCH } from "../defaults.js";
import type { ReaderModel } from "../model.js";
import { countQuestions, type Examples, splitIntoBatches, splitQuestions, withQuestions } from "./batching.js";
import { type Asked, inOneLexicon } from "./one-lexicon.js";
import { rankOfAnswer, spellQuestion } from "./spelling.js";

export interface Progress {
  /** In questions. */
  readonly done: number;
  readonly total: number;
}

export interface AnswerOptions extends CallOptions {
  /** Questions a batch. */
  readonly batch?: number;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Candidate {
  readonly entity: string;
  readonly probability: number;
  /** From the passage's `names`. */
  readonly name?: string;
}

export interface Answer {
  readonly id: Id;
  /** The most probable candidate, or null if the passage has none. */
  readonly answer: string | null;
  /** All of them, the most probable first. */
  readonly candidates: readonly Candidate[];
}

export interface DetailedAnswer extends Answer {
  /** With names in place of markers where the passage has them, and `[X]` as the blank. */
  readonly question: string;
  /** The right answer, or null if the data gives none that is among the candidates. */
  readonly expected: string | null;
  /** Null if the data gives no answer. */
  readonly correct: boolean | null;
}

export interface Scored {
  readonly passage: Passage;
  readonly question: Question;
  /** One for each candidate. */
  readonly logProbabilities: Float32Array;
}

/** Ends a batch early, so that long passages cannot exhaust memory. A row takes up to 5 kB at d = 300. */
const MOST_ROWS = 1 << 17;

/** A CPU is near its full speed with this many, in a fraction of the memory. */
const ROWS_A_THREAD = 6144;

/** A passage whose questions cost more is read again, so that no batch is one long stretch of work for the host. */
const ROWS_OF_QUESTIONS = 4096;

/** The most that concurrent calls put in one batch, in passages and in rows. */
const SHARED_BATCH = { items: 512, tokens: 1 << 14 };

const batchers = new WeakMap<ReaderModel, Batcher<Asked, Scored[]>>();

export const ANSWER_OPTIONS = { batch: z.int().min(1).optional(), onProgress: callback, ...SIGNAL_OPTION };

export async function* answer(
  model: ReaderModel,
  set: ClozeSet,
  options: AnswerOptions & { readonly details?: boolean },
): AsyncGenerator<Answer> {
  // Questions that share a passage are scored together, wherever they stood.
  const early = new Map<number, Scored>();
  let next = 0;
  for await (const batch of score(model, set, options)) {
    for (const scored of batch) early.set(scored.question.place, scored);
    for (let due = early.get(next); due; due = early.get(next)) {
      early.delete(next++);
      yield options.details ? toDetailedAnswer(due, set.lexicon) : toAnswer(due);
      if (isOverdue()) await giveTurn();
    }
  }
}

/** Yields every question, passage by passage and a batch at a time. The batches are those that suit all of `ensemble`. */
export async function* score(
  model: ReaderModel,
  set: Examples,
  options: AnswerOptions,
  ensemble: readonly ReaderModel[] = [model],
): AsyncGenerator<Scored[]> {
  const { backend, threads } = ensemble[0].device.settings;
  const most = backend === "cpu" ? Math.min(threads * ROWS_A_THREAD, MOST_ROWS) : MOST_ROWS;
  const costOf = (passage: Passage): number => Math.max(...ensemble.map(({ network }) => network.costOf(passage)));
  const pieces = splitQuestions(set.passages, { most: ROWS_OF_QUESTIONS, costOf });
  const batches = splitIntoBatches(pieces, options.batch ?? DEFAULT_ANSWERING_BATCH, { most, costOf });
  const total = countQuestions(set.passages);
  function* groups(): Generator<Asked[]> {
    for (const passages of batches) yield passages.map((passage) => ({ passage, lexicon: set.lexicon }));
  }
  let done = 0;
  for await (const byPassage of batcherOf(model).results(groups(), options.signal)) {
    const scored = byPassage.flat();
    done += scored.length;
    options.onProgress?.({ done, total });
    yield scored;
  }
}

function batcherOf(model: ReaderModel): Batcher<Asked, Scored[]> {
  const batcher =
    batchers.get(model) ??
    new Batcher({
      backend: model.device.settings.backend,
      capacity: SHARED_BATCH,
      tokensOf: ({ passage }) => model.network.costOf(passage),
      run: (asked: readonly Asked[]) => scoreBatch(model, asked),
    });
  batchers.set(model, batcher);
  return batcher;
}

async function scoreBatch(model: ReaderModel, given: readonly Asked[]): Promise<Scored[][]> {
  const { passages, lexicon } = inOneLexicon(given);
  const asked = passages
    .map((passage) => withQuestions(passage, (question) => candidateCount(passage, question) > 0))
    .filter(({ questions }) => questions.length > 0);
  const batch = asked.length > 0 && (await model.answeringBatchOf(asked, lexicon));
  if (isOverdue()) await giveTurn();
  const [output = new Float32Array()] = await model.device.run((step) =>
    batch ? [logSoftmax(model.network.predict(new Tape(step), batch).scores, batch.candidates).value] : [],
  );
  let end = 0;
  return given.map(({ passage }) =>
    passage.questions.map((question) => {
      const start = end;
      end += candidateCount(passage, question);
      return { passage, question, logProbabilities: output.subarray(start, end) };
    }),
  );
}

export function toDetailedAnswer(scored: Scored, lexicon: Lexicon): DetailedAnswer {
  const { passage, question } = scored;
  const labels = question.labels ?? passage;
  const { id, answer, candidates } = toAnswer(scored);
  const expected = labels.entities[rankOfAnswer(question) ?? -1] ?? null;
  const correct = question.hasAnswer ? expected !== null && answer === expected : null;
  return { id, question: spellQuestion(question, labels, lexicon), answer, expected, correct, candidates };
}

function toAnswer({ passage, question, logProbabilities }: Scored): Answer {
  const { entities, names } = question.labels ?? passage;
  const candidates: Candidate[] = [];
  for (let at = 0; at < logProbabilities.length; at++) {
    const rank = question.candidates?.[at] ?? at;
    const candidate = { entity: entities[rank], probability: Math.exp(logProbabilities[at]) };
    const name = names?.[rank];
    candidates.push(name === undefined ? candidate : { ...candidate, name });
  }
  candidates.sort((a, b) => b.probability - a.probability);
  return { id: question.id, answer: candidates.at(0)?.entity ?? null, candidates };
}
