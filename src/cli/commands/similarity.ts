import { spellOptions } from "../../errors.js";
import { optionError } from "../../options.js";
import { asFlag } from "../flags.js";
import { command, DEVICE_OPTIONS, JSON_OPTION, path, QUOTING_OPTION } from "../options.js";
import { note, print } from "../output.js";
import { decimalsOf, METHOD_OPTIONS } from "../scoring.js";

export const similarity = command({
  command: "similarity [first] [second]",
  describe: "Score how alike two sentences are",
  takesDash: true,
  builder: (parser) =>
    parser
      .positional("first", { type: "string", describe: "A sentence; put -- before one that starts with a dash" })
      .positional("second", { type: "string", describe: "Another sentence" })
      .options({
        pairs: path("A file of pairs instead: tab-separated, .csv or .jsonl"),
        ...QUOTING_OPTION,
        ...METHOD_OPTIONS,
        ...DEVICE_OPTIONS,
        ...JSON_OPTION,
      }),
  async handler({ first, second, pairs, json, ...args }) {
    const sentences = [first, second].filter((text) => text !== undefined);
    if (sentences.length !== (pairs === undefined ? 2 : 0)) {
      throw optionError("pairs", "give either this file or two sentences, each in quotes.");
    }
    const { comparePairs } = await import("../../metrics/similarity.js");
    const format = (value: number): string =>
      json ? JSON.stringify({ similarity: value }) : value.toFixed(decimalsOf(args.method));
    const { values, notes } = await comparePairs(pairs ?? [[sentences[0], sentences[1]]], args);
    for (const line of notes) note(spellOptions(line, asFlag));
    await print(values.map(format).join("\n"));
  },
});
