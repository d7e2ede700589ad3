import { answerLine } from "../answer-line.js";
import { answeringOptions, command, deviceOf } from "../options.js";
import { counted, note, noteCounts, noteDevice, noteUnknown, print } from "../output.js";

export const answer = command({
  command: "answer <data>",
  describe: "Answer each question in a file",
  builder: (parser) =>
    answeringOptions(parser).options({
      details: { type: "boolean", describe: "Add the question, the right answer and whether it was met" },
    }),
  async handler(args) {
    const [{ loadQuestions, loadReader }, { withProgress }] = await Promise.all([
      import("../../index.js"),
      import("../progress.js"),
    ]);
    const reader = await loadReader(args.model, deviceOf(args));
    noteDevice(reader.device);
    const data = await loadQuestions(args.data, { split: args.split });
    noteCounts(data.counts);
    noteUnknown(await reader.familiarity(data));
    let unanswered = 0;
    // Answers that scroll by on the terminal would tear a bar.
    const drawBar = Boolean(process.stderr.isTTY && !process.stdout.isTTY);
    await withProgress(async (progress) => {
      const onProgress = progress.update.bind(progress, "answering");
      for await (const one of reader.answers(data, { batch: args.batch, details: args.details, onProgress })) {
        if (one.answer === null) unanswered++;
        await print(args.json ? JSON.stringify(one) : answerLine(one));
      }
    }, drawBar);
    if (unanswered > 0) note(`No answer to ${counted(unanswered, "question")}: the passage has no candidate entity.`);
  },
});
