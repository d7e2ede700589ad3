import type { Evaluation, Reader } from "../../index.js";
import { percent } from "../../report/markup.js";
import { answeringOptions, command, deviceOf, path } from "../options.js";
import { counted, note, noteCounts, noteDevice, noteUnknown, print } from "../output.js";

export const evaluate = command({
  command: "evaluate <data>",
  describe: "Measure a model's accuracy on questions with answers",
  builder: (parser) =>
    answeringOptions(parser).options({
      model: { ...path("A model from dynctx-train; repeat it for an ensemble"), array: true, demandOption: true },
    }),
  async handler(args) {
    const [{ loadQuestions, loadReader }, { withProgress }] = await Promise.all([
      import("../../index.js"),
      import("../progress.js"),
    ]);
    const readers: Reader[] = [];
    for (const model of args.model) readers.push(await loadReader(model, deviceOf(args)));
    const [reader, ...ensemble] = readers;
    noteDevice(reader.device);
    const data = await loadQuestions(args.data, { split: args.split });
    noteCounts(data.counts);
    for (const one of readers) noteUnknown(await one.familiarity(data));
    const result = await withProgress((progress) =>
      reader.evaluate(data, { ensemble, batch: args.batch, onProgress: progress.update.bind(progress, "evaluating") }),
    );
    if (result.unanswerable > 0)
      note(`Counted as wrong: ${counted(result.unanswerable, "question")} whose answer is not in the passage.`);
    await print(args.json ? JSON.stringify(result) : describe(result));
  },
});

function describe({ accuracy, interval, baselines, correct, questions, questionsPerSecond }: Evaluation): string {
  const summary = `${correct.toLocaleString("en")} of ${counted(questions, "question")}`;
  return [
    `Accuracy ${percent(accuracy)} (${summary}), ${counted(questionsPerSecond, "question")} a second`,
    `95% interval: ${interval.map(percent).join(" to ")}`,
    `The most frequent entity: ${percent(baselines.mostFrequent)}`,
    `The most frequent that is not in the question: ${percent(baselines.mostFrequentNotInQuestion)}`,
  ].join("\n");
}
