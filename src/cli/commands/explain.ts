import { DynctxError } from "../../errors.js";
import type { Reply } from "../../index.js";
import { checkNotInputs } from "../../io/overwriting.js";
import { SPLITS } from "../../io/splits.js";
import { percent } from "../../report/markup.js";
import { askAbout, askingOptions, filesOf, sourceOf } from "../asking.js";
import { choice, command, deviceOf, path, QUOTING_OPTION } from "../options.js";
import { note } from "../output.js";

export const explain = command({
  command: "explain [question] [files..]",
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
      ...QUOTING_OPTION,
    }),
  async handler(args) {
    if (args.question === undefined && args.data === undefined) {
      throw new DynctxError("INVALID_OPTION", "Nothing to explain. Give a question and its passage, or --data.");
    }
    const [{ explanationPage, loadReader, prepareText }, { withOutputs }, { writeAtomically }] = await Promise.all([
      import("../../index.js"),
      import("../../io/outputs.js"),
      import("../../io/files.js"),
    ]);
    await checkNotInputs([args.out], [args.model, ...(args.data === undefined ? filesOf(args) : [])], [args.data]);
    await withOutputs([args.out], args, async () => {
      const reader = await loadReader(args.model, deviceOf(args));
      const { data, id, split, quoting, threshold } = args;
      const askAboutText = async (): Promise<Reply> => {
        const text = await prepareText(await sourceOf(args));
        await checkNotInputs(
          [args.out],
          text.documents.map(({ file }) => file),
        ); // a folder's files are known only now
        return askAbout(reader, text, args);
      };
      const reply = await (data === undefined
        ? askAboutText()
        : reader.explain(data, { id, split, quoting, threshold }));
      await writeAtomically(args.out, explanationPage(reply));
      const { answer, candidates } = reply;
      const what =
        answer === null
          ? "why there is no answer"
          : `the answer ${JSON.stringify(answer)} (${percent(candidates[0].probability)})`;
      note(`${args.out} explains ${what}.`);
    });
  },
});
