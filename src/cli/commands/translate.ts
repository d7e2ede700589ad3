import { DEFAULT_BEAM } from "../../seq2seq/defaults.js";
import { command, DEVICE_OPTIONS, number, path } from "../options.js";
import { noteDevice, print } from "../output.js";

export const translate = command({
  command: "translate [file]",
  describe: "Translate each line of a file, or of standard input",
  builder: (parser) =>
    parser
      .positional("file", { type: "string", describe: "One sentence a line; - or none is standard input" })
      .nargs("file", 1) // or yargs would empty a "-"
      .options({
        model: { ...path("A model from dynctx-train seq2seq"), demandOption: true },
        beam: number("Hypotheses kept for each sentence; 1 is greedy", DEFAULT_BEAM),
        ...DEVICE_OPTIONS,
      }),
  async handler(args) {
    const { loadTranslator } = await import("../../index.js");
    const translator = await loadTranslator(args.model, args);
    noteDevice(translator.device);
    const input = args.file === undefined || args.file === "-" ? process.stdin : args.file;
    for await (const lines of translator.translateLines(input, args)) await print(lines.join("\n"));
  },
});
