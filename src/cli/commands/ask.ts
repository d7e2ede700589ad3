import type { Reply } from "../../index.js";
import { oneLine } from "../../io/cells.js";
import { percent } from "../../report/markup.js";
import { askAbout, askingOptions } from "../asking.js";
import { command, deviceOf, JSON_OPTION, number } from "../options.js";
import { print } from "../output.js";

const TOP = 5;
/** The answer's sentences that are printed: the best, and a few more if they have this much of the weight. */
const SUPPORT = { most: 3, least: 0.1 };

export const ask = command({
  command: "ask <question> [file]",
  describe: "Fill a question's blank with a name from plain text",
  takesDash: true,
  builder: (parser) =>
    askingOptions(parser)
      .options({ top: number("Candidates to print", TOP), ...JSON_OPTION })
      .example('$0 ask "[X] presents a child with a bionic arm" article.txt', ""),
  async handler(args) {
    const { loadReader } = await import("../../index.js");
    const reply = await askAbout(await loadReader(args.model, deviceOf(args)), { ...args, top: args.top ?? TOP });
    await print(args.json ? JSON.stringify(reply) : describe(reply));
  },
});

function describe({ candidates }: Reply): string {
  const support = candidates[0].sentences
    .slice(0, SUPPORT.most)
    .filter(({ match, attention }, at) => at === 0 || (match ?? attention ?? 0) >= SUPPORT.least);
  return [
    ...candidates.map(({ name, probability }) => `${percent(probability).padStart(6)}  ${oneLine(name)}`),
    "",
    ...support.map(({ start, end, text }) => `${start}-${end}  ${oneLine(text.replace(/\s+/g, " "))}`),
  ].join("\n");
}
