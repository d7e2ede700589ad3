import type { Answer, SpanAnswer } from "../../index.js";
import { answerLine, spanAnswerLine } from "../answer-line.js";
import { answeringOptions, command, deviceOf } from "../options.js";
import { counted, note, print } from "../output.js";

export const answer = command({
  command: "answer <data>",
  describe: "Answer each question in a file",
  builder: (parser) =>
    answeringOptions(parser).options({
      details: { type: "boolean", describe: "Add the question, the right answer and whether it was met" },
    }),
  async handler(args) {
    const [{ loadReader }, { questionsFor }, { withProgress }] = await Promise.all([
      import("../../reader/reader.js"),
      import("../answering.js"),
      import("../progress.js"),
    ]);
    const reader = await loadReader(args.model, deviceOf(args));
    const data = await questionsFor([reader], args);
    const { batch, details, threshold } = args;
    let unanswered = 0;
    // Answers that scroll by on the terminal would tear a bar.
    const drawBar = Boolean(process.stderr.isTTY && !process.stdout.isTTY);
    await withProgress(async (progress) => {
      const onProgress = progress.update.bind(progress, "answering");
      const answers: AsyncIterable<Answer | SpanAnswer> = reader.answers(data, {
        batch,
        details,
        threshold,
        onProgress,
      });
      for await (const one of answers) {
        if (one.answer === null) unanswered++;
        await print(args.json ? JSON.stringify(one) : "noAnswer" in one ? spanAnswerLine(one) : answerLine(one));
      }
    }, drawBar);
    const reason = "misplaced" in data ? "" : ": the passage has no candidate entity";
    if (unanswered > 0) note(`No answer to ${counted(unanswered, "question")}${reason}.`);
  },
});
