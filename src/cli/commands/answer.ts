import type { Answer } from "../../index.js";
import { oneLine, tsvCell } from "../../io/cells.js";
import { percent } from "../../report/markup.js";
import { answeringOptions, command, deviceOf } from "../options.js";
import { counted, note, noteCounts, noteDevice, noteUnknown, print } from "../output.js";

export const answer = command({
  command: "answer <data>",
  describe: "Answer each question in a file",
  builder: answeringOptions,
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
      for await (const one of reader.answers(data, { batch: args.batch, onProgress })) {
        if (one.answer === null) unanswered++;
        await print(args.json ? JSON.stringify(one) : describe(one));
      }
    }, drawBar);
    if (unanswered > 0) note(`No answer to ${counted(unanswered, "question")}: the passage has no candidate entity.`);
  },
});

function describe({ id, candidates: [best] }: Answer): string {
  const cell = (text: string): string => tsvCell(oneLine(text));
  const name = best?.name === undefined ? [] : [cell(best.name)];
  return [cell(`${id}`), ...(best ? [best.entity, percent(best.probability), ...name] : ["(none)"])].join("\t");
}
