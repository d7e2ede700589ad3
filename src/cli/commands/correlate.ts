import type { Correlation, Interval } from "../../index.js";
import { checkNotInputs } from "../../io/overwriting.js";
import { DEFAULTS } from "../../metrics/defaults.js";
import { optionError } from "../../options.js";
import { asFlag } from "../flags.js";
import { command, JSON_OPTION, number, path, QUOTING_OPTION } from "../options.js";
import { counted, note, print } from "../output.js";
import { formatInterval, RESAMPLING_OPTIONS } from "../scoring.js";

export const correlate = command({
  command: "correlate <scores>",
  describe: "Measure how well scores agree with people's",
  builder: (parser) =>
    parser
      .positional("scores", { type: "string", demandOption: true, describe: "What dynctx score --out wrote" })
      .options({
        "human-system": path("A human score for each system, for Pearson"),
        "human-segment": path("Human scores for each system's lines, for τ"),
        "test-set": path("WMT's XML of the test set, which WMT21's segment scores need"),
        "lower-is-better": { type: "boolean", describe: "For another program's scores that count errors" },
        exclude: { ...path("Leave this system out; repeat it for several"), array: true },
        threshold: number("The least difference of two human scores that makes a pair", DEFAULTS.threshold),
        plot: path("Write a scatter plot of the systems there, as SVG"),
        force: { type: "boolean", describe: "Replace an existing plot" },
        ...RESAMPLING_OPTIONS,
        ...QUOTING_OPTION,
        ...JSON_OPTION,
      }),
  async handler({ plot, force, json, ...args }) {
    const [library, { scatterPlot }, { writeAtomically }, { withOutputs }] = await Promise.all([
      import("../../metrics/correlate.js"),
      import("../../metrics/plot.js"),
      import("../../io/files.js"),
      import("../../io/outputs.js"),
    ]);
    if (plot !== undefined && args.humanSystem === undefined) {
      throw optionError("plot", "it shows systems, so give --human-system too.");
    }
    await checkNotInputs([plot], [args.scores, args.humanSystem, args.humanSegment, args.testSet]);
    const result = await withOutputs([plot], { force }, async () => {
      const found = await library.correlateSpelled(args, asFlag);
      if (plot !== undefined) await writeAtomically(plot, scatterPlot(found));
      return found;
    });
    for (const line of result.notes) note(line);
    await print(json ? JSON.stringify(result) : describe(result));
  },
});

function describe(result: Correlation): string {
  const figure = (value: number | null, interval: Interval | null, basis: string): string =>
    value === null
      ? "none"
      : `${value.toFixed(3)}${interval ? ` (95% interval ${formatInterval(interval, 3)})` : ""} over ${basis}`;
  return [
    `Pearson    ${figure(result.pearson, result.pearsonInterval, counted(result.systems.length, "system"))}`,
    `Kendall τ  ${figure(result.kendall, result.kendallInterval, counted(result.pairs, "pair"))}`,
    ...(result.kendall === null ? [] : [`Variant    ${result.kendallVariant}`]),
  ].join("\n");
}
