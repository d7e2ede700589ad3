import { type ClozeSource, loadForTraining } from "../../data/cloze/load.js";
import { DynctxError } from "../../errors.js";
import { Random } from "../../random.js";
import type { Validation } from "../../training/loop.js";
import type { Course, DataCounts, Sources } from "../course.js";
import type { ReaderModel } from "../model.js";
import { countQuestions, type Examples, setAside } from "./batching.js";
import { mark } from "./evaluation.js";
import { defaultPractice, practise } from "./practice.js";
import { answerable, contentsOf, readerTask } from "./task.js";

export async function clozeCourse(sources: Sources<ClozeSource>, maySetAside: boolean, seed: number): Promise<Course> {
  const { set, valid, counts } = await loadData(sources, maySetAside, seed);
  return {
    counts,
    contents: { train: contentsOf(set), valid: valid && contentsOf(valid) },
    practice: defaultPractice(set),
    create: (architecture, settings, vectors) => architecture.create(settings, set, vectors),
    async task(model, settings, random) {
      const task = await readerTask(model, set, settings.batch, random);
      return {
        ...task,
        practise: (options) => practise(task, settings, options),
        validate: valid && ((signal) => validate(model, valid, signal)),
      };
    },
  };
}

async function loadData(
  options: Sources<ClozeSource>,
  maySetAside: boolean,
  seed: number,
): Promise<{ set: Examples; valid?: Examples; counts: DataCounts }> {
  const { set, valid } = await loadForTraining(options.train, options.valid, options.signal);
  const usable = answerable(set);
  const questions = countQuestions(usable);
  if (questions === 0) {
    const remedy = 'Training needs questions whose "answer" is an entity of their passage, such as "@entity7".';
    throw new DynctxError("INVALID_DATA", `Nothing to learn from in ${set.name}. ${remedy}`);
  }
  const counts: DataCounts = {
    task: "cloze",
    data: valid ? [set.counts, valid.counts] : [set.counts],
    questions,
    unanswerable: set.questionCount - questions,
    validUnanswerable: valid && valid.questionCount - countQuestions(answerable(valid)),
  };
  const { rest, drawn } = setAside(!valid && maySetAside ? usable : [], new Random(seed));
  if (drawn.length === 0) return { set, valid, counts };
  const taken = { passages: drawn.length, questions: countQuestions(drawn) };
  return {
    set: { lexicon: set.lexicon, passages: rest },
    valid: { lexicon: set.lexicon, passages: drawn },
    counts: { ...counts, setAside: taken, questions: questions - taken.questions, validUnanswerable: 0 },
  };
}

async function validate(model: ReaderModel, valid: Examples, signal?: AbortSignal): Promise<Validation> {
  const { right, loss } = await mark([model], valid, { signal });
  return { score: right.size / countQuestions(valid.passages), validLoss: loss ?? undefined };
}
