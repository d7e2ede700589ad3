import { DynctxError } from "../../errors.js";
import { checkNotInputs } from "../../io/overwriting.js";
import { SPLITS } from "../../io/splits.js";
import { percent } from "../../report/markup.js";
import { askAbout, askingOptions, passageFile } from "../asking.js";
import { choice, command, deviceOf, path } from "../options.js";
import { note } from "../output.js";

export const explain = command({
  command: "explain [question] [file]",
  describe: "Write an HTML page that shows how a question was answered",
  takesDash: true,
  builder: (parser) =>
    askingOptions(parser).options({
      out: { ...path("The page to write"), demandOption: true },
      force: { type: "boolean", describe: "Replace it if it exists" },
      data: {
        ...path("Explain one of these prepared questions, in place of plain text"),
        conflicts: ["question", "text", "entity"],
      },
      id: { ...path("Which of them"), implies: "data", defaultDescription: "the first" },
      split: { ...choice("Which to take from a download that holds several", SPLITS, "test"), implies: "data" },
    }),
  async handler(args) {
    if (args.question === undefined && args.data === undefined) {
      throw new DynctxError("INVALID_OPTION", "Nothing to explain. Give a question and its passage, or --data.");
    }
    const [{ explanationPage, loadQuestions, loadReader }, { withOutputs }, { writeAtomically }] = await Promise.all([
      import("../../index.js"),
      import("../../io/outputs.js"),
      import("../../io/files.js"),
    ]);
    await checkNotInputs([args.out], [args.model, args.data ?? passageFile(args)], [args.data]);
    await withOutputs([args.out], args, async () => {
      const reader = await loadReader(args.model, deviceOf(args));
      const reply =
        args.data === undefined
          ? await askAbout(reader, args)
          : await reader.explain(await loadQuestions(args.data, { split: args.split }), { id: args.id });
      await writeAtomically(args.out, explanationPage(reply));
      note(
        `${args.out} explains the answer ${JSON.stringify(reply.answer)} (${percent(reply.candidates[0].probability)}).`,
      );
    });
  },
});
