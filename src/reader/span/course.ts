import type { SetCounts } from "../../data/cloze/load.js";
import { loadSpanQuestions, type SpanPassage, type SpanSet, type SpanSource } from "../../data/questions/load.js";
import { invalidData } from "../../io/input.js";
import { Random } from "../../random.js";
import type { Contents } from "../../training/identity.js";
import type { Validation } from "../../training/loop.js";
import { countQuestions, setAside } from "../cloze/batching.js";
import type { Course, DataCounts, Sources } from "../course.js";
import type { ReaderModel } from "../model.js";
import { evaluateSpans, questionsToMark } from "./evaluation.js";
import { labelledIn } from "./examples.js";
import type { SpanNetwork } from "./network.js";
import { PassageReader } from "./reading.js";
import { create } from "./stored.js";
import { spanTask } from "./task.js";
import { inWindows } from "./windows.js";

export async function spanCourse(sources: Sources<SpanSource>, maySetAside: boolean, seed: number): Promise<Course> {
  const { train, valid, counts } = await loadData(sources, maySetAside, seed);
  const passages = sources.wholeContexts ? train : await inWindows(train);
  return {
    counts,
    contents: { train: contentsOf(passages), valid: valid && contentsOf(valid.passages) },
    practice: 0,
    create: (_, settings, vectors) => create(settings, textsIn(passages), vectors),
    async task(model, settings, random) {
      const spans = model.network.spans as SpanNetwork;
      const task = spanTask(model, spans, await labelledIn(passages, spans.vocabulary.words), settings, random);
      return { ...task, validate: valid && ((signal) => validate(model, valid, signal)) };
    },
  };
}

async function loadData(
  { train, valid: validSource, signal, quoting }: Sources<SpanSource>,
  maySetAside: boolean,
  seed: number,
): Promise<{ train: readonly SpanPassage[]; valid?: SpanSet; counts: DataCounts }> {
  const valid = validSource === undefined ? undefined : await loadSpanQuestions(validSource, { signal, quoting });
  if (valid) questionsToMark(valid); // now, and not after an epoch
  const set = await loadSpanQuestions(train, { signal, quoting });
  const usable = set.passages.map((passage) => ({
    ...passage,
    questions: passage.questions.filter(({ labelled }) => labelled),
  }));
  if (!usable.some(({ questions }) => questions.some(({ answers }) => answers.length > 0))) {
    const remedy = "Training needs questions with an answer that is in their context.";
    throw invalidData(`Nothing to learn from in ${set.name}. ${remedy}`);
  }
  const counts: DataCounts = {
    task: "span",
    data: (valid ? [set, valid] : [set]).map(countsOf),
    questions: countQuestions(usable),
    unanswerable: countsOf(set).questions - countQuestions(usable),
    validUnanswerable: valid && 0,
    validLeftOut: valid?.misplaced,
  };
  const asked = usable.filter(({ questions }) => questions.length > 0);
  const { rest, drawn } = setAside(!valid && maySetAside ? asked : [], new Random(seed));
  if (drawn.length === 0) return { train: usable, valid, counts };
  const taken = { passages: drawn.length, questions: countQuestions(drawn) };
  return {
    train: rest,
    valid: { name: set.name, passages: renumbered(drawn), questionCount: taken.questions, misplaced: 0 },
    counts: { ...counts, setAside: taken, questions: counts.questions - taken.questions, validUnanswerable: 0 },
  };
}

function countsOf({ name, questionCount, misplaced, passages }: SpanSet): SetCounts {
  return { name, questions: questionCount + misplaced, passages: passages.length };
}

/** As a set of their own. */
function renumbered(passages: readonly SpanPassage[]): SpanPassage[] {
  let place = 0;
  return passages.map((passage) => ({
    ...passage,
    questions: passage.questions.map((question) => ({ ...question, place: place++ })),
  }));
}

async function validate(model: ReaderModel, valid: SpanSet, signal?: AbortSignal): Promise<Validation> {
  const { f1, exactMatch } = await evaluateSpans([PassageReader.of(model) as PassageReader], valid, { signal });
  return { score: f1, exactMatch };
}

function* textsIn(passages: readonly SpanPassage[]): Generator<string> {
  for (const { context, questions } of passages) yield* [context, ...questions.map(({ question }) => question)];
}

function* contentsOf(passages: readonly SpanPassage[]): Contents {
  for (const { context, article, questions } of passages) {
    yield JSON.stringify([
      context,
      article,
      questions.map(({ question, answers, labelled }) => [question, answers, labelled]),
    ]);
  }
}
