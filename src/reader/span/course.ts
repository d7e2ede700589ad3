import { loadSpanQuestions, type SpanPassage, type SpanSet, type SpanSource } from "../../data/questions/load.js";
import { throwIfAborted } from "../../errors.js";
import { invalidData } from "../../io/input.js";
import type { TableOptions } from "../../io/quoting.js";
import { Tape } from "../../nn/tape.js";
import { optionError } from "../../options.js";
import { pipeline } from "../../runtime/pipeline.js";
import type { Contents } from "../../training/identity.js";
import type { Validation } from "../../training/loop.js";
import type { Course } from "../course.js";
import type { ReaderModel } from "../model.js";
import { batchOf } from "./batch.js";
import { bestSpan } from "./decode.js";
import { labelledIn } from "./examples.js";
import type { SpanNetwork } from "./network.js";
import { Paragraph } from "./paragraph.js";
import { matchOf } from "./scoring.js";
import { spanTask } from "./task.js";
import { questionWords, tokenize } from "./tokens.js";

interface Sources extends TableOptions {
  readonly train: SpanSource;
  readonly valid?: SpanSource;
  readonly signal?: AbortSignal;
}

export async function spanCourse({ train, valid: validSource, signal, quoting }: Sources): Promise<Course> {
  const set = await loadSpanQuestions(train, { signal, quoting });
  const valid = validSource === undefined ? undefined : await loadSpanQuestions(validSource, { signal, quoting });
  const questions = set.passages.reduce(
    (sum, passage) => sum + passage.questions.filter(({ labelled }) => labelled).length,
    0,
  );
  if (questions === 0) {
    throw invalidData(
      `Nothing to learn from in ${set.name}. Training needs questions whose answer is in their context.`,
    );
  }
  const countsOf = ({ name, questionCount, passages }: SpanSet) => ({
    name,
    questions: questionCount,
    passages: passages.length,
  });
  return {
    counts: {
      data: (valid ? [set, valid] : [set]).map(countsOf),
      questions,
      unanswerable: set.misplaced + set.questionCount - questions,
    },
    contents: { train: contentsOf(set), valid: valid && contentsOf(valid) },
    measure: "F1",
    practice: 0,
    async create(architecture, settings, vectors) {
      if (architecture.createForSpans) return architecture.createForSpans(settings, textsIn(set), vectors);
      throw optionError("variant", `${settings.variant} fills blanks, and ${set.name} has span answers. Leave it out.`);
    },
    async task(model, settings, random) {
      const { spans } = model.network;
      if (!spans)
        throw optionError("init", `that model fills blanks, and ${set.name} has span answers. Give a span reader.`);
      const task = spanTask(model, spans, await labelledIn(set, spans.vocabulary.words), settings, random);
      return { ...task, validate: valid && ((signal) => validate(model, spans, valid, signal)) };
    },
  };
}

async function validate(
  model: ReaderModel,
  spans: SpanNetwork,
  { passages }: SpanSet,
  signal?: AbortSignal,
): Promise<Validation> {
  const { vocabulary } = spans;
  const scoreOf = async ({ context, questions }: SpanPassage): Promise<number[]> => {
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
      ).f1;
    });
  };
  const scores: number[] = [];
  for await (const some of pipeline(passages, scoreOf)) {
    throwIfAborted(signal);
    scores.push(...some);
  }
  return { score: scores.reduce((sum, score) => sum + score) / scores.length };
}

function* textsIn({ passages }: SpanSet): Generator<string> {
  for (const { context, questions } of passages) yield* [context, ...questions.map(({ question }) => question)];
}

function* contentsOf({ passages }: SpanSet): Contents {
  for (const { context, article, questions } of passages) {
    yield JSON.stringify([
      context,
      article,
      questions.map(({ question, answers, labelled }) => [question, answers, labelled]),
    ]);
  }
}
