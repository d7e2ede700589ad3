import type { Comparison, Evaluation, MentionBand, QuestionGroup, Reader } from "../../index.js";
import { percent } from "../../report/markup.js";
import { answerLine } from "../answer-line.js";
import { answeringOptions, command, deviceOf, path } from "../options.js";
import { counted, note, noteCounts, noteDevice, noteUnknown, print } from "../output.js";

export const evaluate = command({
  command: "evaluate <data>",
  describe: "Measure a model's accuracy on questions with answers",
  builder: (parser) =>
    answeringOptions(parser).options({
      model: { ...path("A model from dynctx-train; repeat it for an ensemble"), array: true, demandOption: true },
      against: path("Compare with this model, question by question"),
      errors: { type: "boolean", describe: "List the wrong answers" },
    }),
  async handler(args) {
    const [{ loadQuestions, loadReader }, { withProgress }] = await Promise.all([
      import("../../index.js"),
      import("../progress.js"),
    ]);
    const readers: Reader[] = [];
    for (const model of args.model) readers.push(await loadReader(model, deviceOf(args)));
    const [reader, ...ensemble] = readers;
    const against = args.against === undefined ? undefined : await loadReader(args.against, deviceOf(args));
    noteDevice(reader.device);
    const data = await loadQuestions(args.data, { split: args.split });
    noteCounts(data.counts);
    for (const one of readers) noteUnknown(await one.familiarity(data));
    const result = await withProgress((progress) =>
      reader.evaluate(data, {
        ensemble,
        against,
        errors: args.errors,
        batch: args.batch,
        onProgress: progress.update.bind(progress, "evaluating"),
      }),
    );
    if (result.unanswerable > 0)
      note(`Counted as wrong: ${counted(result.unanswerable, "question")} whose answer is not in the passage.`);
    await print(args.json ? JSON.stringify(result) : describe(result));
  },
});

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
    `  McNemar's exact test: p ${pValue < 0.001 ? "< 0.001" : `= ${pValue.toFixed(3)}`}`,
  ];
}
