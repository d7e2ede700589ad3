import { DEFAULT_BEAM } from "../../seq2seq/defaults.js";
import { command, DEVICE_OPTIONS, deviceOf, number, path } from "../options.js";
import { noteDevice, print } from "../output.js";

export const translate = command({
  command: "translate [file]",
  describe: "Translate each line of a file, or of standard input",
  takesDash: true,
  builder: (parser) =>
    parser
      .positional("file", { type: "string", describe: "One sentence a line; - or none is standard input" })
      .options({
        model: { ...path("A model from dynctx-train seq2seq"), demandOption: true },
        beam: number("Hypotheses kept for each sentence; 1 is greedy", DEFAULT_BEAM),
        ...DEVICE_OPTIONS,
      }),
  async handler(args) {
    const { loadTranslator } = await import("../../index.js");
    const translator = await loadTranslator(args.model, deviceOf(args));
    noteDevice(translator.device);
    const input = args.file === undefined || args.file === "-" ? process.stdin : args.file;
    for await (const lines of translator.translateLines(input, { beam: args.beam })) await print(lines.join("\n"));
  },
});
