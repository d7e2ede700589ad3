// Runs one of the reader's rows through the public API.
import { type ClozeSource, loadQuestions, loadReader, trainReader, type Variant } from "dynctx";
import { generatePassages, QUESTIONS_A_PASSAGE } from "./generate.js";
import type { Row, Setup } from "./rows.js";

export interface Job extends Row, Omit<Setup, "data"> {
  readonly data: ClozeSource;
  /** By default, the paper's. */
  readonly variant?: Variant;
  /** Written by training and read by answering. */
  readonly model?: string;
}

interface Passes {
  readonly questions: number;
  readonly speeds: readonly number[];
}

export const CNN_QA_QUESTIONS = 380_000;

async function train(job: Job, data: ClozeSource, epochs: number): Promise<Passes> {
  const { device, precision, threads, variant, dim, batch, model } = job;
  let questions = 0;
  const training = await trainReader({
    preset: "paper",
    ...{ device, precision, threads, variant, dim, batch, epochs },
    train: data,
    out: model,
    onStart: (plan) => {
      questions = plan.questions;
    },
  });
  await training.reader.dispose();
  return { questions, speeds: training.epochs.map((epoch) => epoch.trainQuestionsPerSecond) };
}

async function answer({ model = "", data, device, precision, threads, batch }: Job, passes: number): Promise<Passes> {
  await using reader = await loadReader(model, { device, precision, threads });
  const set = await loadQuestions(data);
  const speeds: number[] = [];
  while (speeds.length < passes) speeds.push((await reader.evaluate(set, { batch })).questionsPerSecond);
  return { questions: set.questionCount, speeds };
}

/** The speed of each pass, the warm-up included. */
export function readerPasses(job: Job): Promise<Passes> {
  const withWarmUp = 1 + job.turns;
  switch (job.work) {
    case "train":
      return train(job, job.data, withWarmUp);
    case "answer":
      return answer(job, withWarmUp);
    case "epoch":
      return train(job, generatePassages(Math.round(CNN_QA_QUESTIONS / QUESTIONS_A_PASSAGE), 1), 1);
  }
}
