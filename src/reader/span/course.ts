import type { SetCounts } from "../../data/cloze/load.js";
import { loadSpanQuestions, type SpanPassage, type SpanSet, type SpanSource } from "../../data/questions/load.js";
import { throwIfAborted } from "../../errors.js";
import { invalidData } from "../../io/input.js";
import { Tape } from "../../nn/tape.js";
import { Random } from "../../random.js";
import { pipeline } from "../../runtime/pipeline.js";
import type { Contents } from "../../training/identity.js";
import type { Validation } from "../../training/loop.js";
import { countQuestions, setAside } from "../cloze/batching.js";
import type { Course, DataCounts, Sources } from "../course.js";
import type { ReaderModel } from "../model.js";
import { batchOf } from "./batch.js";
import { bestSpan } from "./decode.js";
import { labelledIn } from "./examples.js";
import type { SpanNetwork } from "./network.js";
import { Paragraph } from "./paragraph.js";
import { matchOf } from "./scoring.js";
import { create } from "./stored.js";
import { spanTask } from "./task.js";
import { questionWords, tokenize } from "./tokens.js";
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
      return { ...task, validate: valid && ((signal) => validate(model, spans, valid, signal)) };
    },
  };
}

async function loadData(
  { train, valid: validSource, signal, quoting }: Sources<SpanSource>,
  maySetAside: boolean,
  seed: number,
): Promise<{ train: readonly SpanPassage[]; valid?: SpanSet; counts: DataCounts }> {
  const valid = validSource === undefined ? undefined : await loadSpanQuestions(validSource, { signal, quoting });
  const unlabelled = valid?.passages.flatMap(({ questions }) => questions).find(({ labelled }) => !labelled);
  if (unlabelled) {
    throw invalidData(`${valid?.name}: question "${unlabelled.id}" has no answer. Validating needs one for each.`);
  }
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

async function validate(
  model: ReaderModel,
  spans: SpanNetwork,
  { passages }: SpanSet,
  signal?: AbortSignal,
): Promise<Validation> {
  const { vocabulary } = spans;
  const scoreOf = async ({ context, questions }: SpanPassage): Promise<{ exact: number; f1: number }[]> => {
    const tokens = tokenize(context, vocabulary.words);
    const paragraph = new Paragraph(tokens.words);
    const batch = batchOf(
      questions.map(({ question }) => ({ paragraph, question: questionWords(question, vocabulary.words) })),
      vocabulary,
    );
    const [starts, ends] = await model.device.run((step) =>
      Object.values(spans.score(new Tape(step), batch)).map(({ value }) => value),
    );
    return questions.map(({ answers }, at) => {
      const own = (scores: Float32Array): Float32Array =>
        scores.subarray(batch.choices.offsets[at] + 1, batch.choices.offsets[at + 1]);
      const { first, last } = bestSpan(tokens, own(starts), own(ends));
      return matchOf(
        context.slice(tokens.starts[first], tokens.ends[last]),
        answers.map(({ text }) => text),
      );
    });
  };
  const scores: { exact: number; f1: number }[] = [];
  for await (const some of pipeline(passages, scoreOf)) {
    throwIfAborted(signal);
    scores.push(...some);
  }
  const mean = (key: "exact" | "f1"): number => scores.reduce((sum, score) => sum + score[key], 0) / scores.length;
  return { score: mean("f1"), exactMatch: mean("exact") };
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
