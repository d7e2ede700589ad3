import type {
  Comparison,
  Evaluation,
  MentionBand,
  QuestionGroup,
  Reader,
  SpanEvaluation,
  SpanScore,
} from "../../index.js";
import { percent } from "../../report/markup.js";
import { answerLine, spanAnswerLine } from "../answer-line.js";
import { answeringOptions, command, deviceOf, MODEL_OPTION, path } from "../options.js";
import { counted, note, print } from "../output.js";

export const evaluate = command({
  command: "evaluate <data>",
  describe: "Measure a model on questions with answers",
  builder: (parser) =>
    answeringOptions(parser).options({
      model: { ...MODEL_OPTION, describe: "A model from dynctx-train; repeat it for an ensemble", array: true },
      against: path("Compare with this model, question by question"),
      errors: { type: "boolean", describe: "List the wrong answers" },
    }),
  async handler(args) {
    const [{ loadReader }, { questionsFor }, { withProgress }] = await Promise.all([
      import("../../reader/reader.js"),
      import("../answering.js"),
      import("../progress.js"),
    ]);
    const readers: Reader[] = [];
    for (const model of args.model ?? [undefined]) readers.push(await loadReader(model, deviceOf(args)));
    const [reader, ...ensemble] = readers;
    const against = args.against === undefined ? undefined : await loadReader(args.against, deviceOf(args));
    const data = await questionsFor(readers, args);
    const { errors, batch, threshold } = args;
    const result = await withProgress<Evaluation | SpanEvaluation>((progress) => {
      const onProgress = progress.update.bind(progress, "evaluating");
      return reader.evaluate(data, { ensemble, against, errors, batch, threshold, onProgress });
    });
    if ("accuracy" in result && result.unanswerable > 0)
      note(`Counted as wrong: ${counted(result.unanswerable, "question")} whose answer is not in the passage.`);
    if ("misplaced" in result && result.misplaced > 0)
      note(`Left out: ${counted(result.misplaced, "question")} whose answer is not in the context.`);
    await print(args.json ? JSON.stringify(result) : "accuracy" in result ? describe(result) : describeSpans(result));
  },
});

function describeSpans(evaluation: SpanEvaluation): string {
  const { questions, questionsPerSecond, unanswerable, abstained, errors, comparison } = evaluation;
  const scores = ({ exactMatch, f1 }: SpanScore): string => `match ${percent(exactMatch)}, F1 ${percent(f1)}`;
  const size = `${counted(questions, "question")}${unanswerable > 0 ? `, ${unanswerable.toLocaleString("en")} without an answer` : ""}`;
  return [
    `Exact ${scores(evaluation)} (${size}), ${counted(questionsPerSecond, "question")} a second`,
    `By the best candidate: exact ${scores(evaluation.bestCandidate)}`,
    `Abstaining on ${percent(abstained)}: exact ${scores(evaluation.withAbstentions)}`,
    ...(comparison
      ? [
          `\nThe other model: exact ${scores(comparison)}`,
          `  Right in this one alone: ${counted(comparison.onlyThis, "question")}`,
          `  Right in the other alone: ${counted(comparison.onlyOther, "question")}`,
          describeTest(comparison.pValue),
        ]
      : []),
    ...(errors?.length ? ["\nWrong answers:", ...errors.map(spanAnswerLine)] : []),
  ].join("\n");
}

function describe(evaluation: Evaluation): string {
  const { accuracy, interval, baselines, correct, questions, questionsPerSecond, errors, comparison } = evaluation;
  const summary = `${correct.toLocaleString("en")} of ${counted(questions, "question")}`;
  return [
    `Accuracy ${percent(accuracy)} (${summary}), ${counted(questionsPerSecond, "question")} a second`,
    `95% interval: ${interval.map(percent).join(" to ")}`,
    `The most frequent entity: ${percent(baselines.mostFrequent)}`,
    `The most frequent that is not in the question: ${percent(baselines.mostFrequentNotInQuestion)}`,
    "\nBy the answer's mentions in the passage:",
    ...evaluation.byMentions.map(describeBand),
    ...(comparison ? describeComparison(comparison) : []),
    ...(errors?.length ? ["\nWrong answers:", ...errors.map(answerLine)] : []),
  ].join("\n");
}

function describeBand({ least, most, questions, correct }: MentionBand): string {
  const range = most === null ? `${least} or more` : most === least ? `${least}` : `${least} to ${most}`;
  return `${range.padStart(12)}  ${percent(correct / questions).padStart(6)} of ${counted(questions, "question")}`;
}

function describeComparison({ accuracy, both, onlyThis, onlyOther, pValue }: Comparison): string[] {
  const line = (who: string, { questions, meanMentions }: QuestionGroup): string =>
    `  Right in ${who}: ${counted(questions, "question")}${meanMentions === null ? "" : `, whose answer has ${meanMentions.toFixed(1)} mentions on average`}`;
  return [
    `\nThe other model: ${percent(accuracy)}`,
    line("both", both),
    line("this one alone", onlyThis),
    line("the other alone", onlyOther),
    describeTest(pValue),
  ];
}

function describeTest(pValue: number): string {
  return `  McNemar's exact test: p ${pValue < 0.001 ? "< 0.001" : `= ${pValue.toFixed(3)}`}`;
}
