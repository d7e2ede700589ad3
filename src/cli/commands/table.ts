import type { SystemResult } from "../../index.js";
import { DEFAULTS } from "../../reader/defaults.js";
import { DEFAULT_MEMBERS, SYSTEM_NAMES } from "../../reader/table/systems.js";
import { choice, command, DEVICE_OPTIONS, JSON_OPTION, number, path } from "../options.js";
import { note, report } from "../output.js";
import { RUN_OPTIONS, stoppable } from "../training.js";

const TITLES = [
  "System",
  "Valid",
  "Test",
  "95% interval",
  "Epochs",
  "Training, s",
  "Answers a second",
  "Published on CNN QA",
];

export const table = command({
  command: "table",
  describe: "Train and test every system of the reader's paper, and print its table 1",
  builder: (parser) =>
    parser.options({
      train: { ...path("Questions, or a download with all three splits"), demandOption: true },
      valid: { ...path("Questions that choose each run's epoch"), defaultDescription: "the download's, or set aside" },
      test: { ...path("Questions to measure on"), defaultDescription: "the download's" },
      ...RUN_OPTIONS,
      out: { ...path("A folder for each run's model, checkpoint, log and curve"), demandOption: true },
      resume: { type: "boolean", describe: "Keep the runs that have ended, and go on with the rest" },
      vectors: path("Word vectors, for the row full-vectors"),
      only: { ...choice("A row to run; repeat it for more", SYSTEM_NAMES), array: true, defaultDescription: "all" },
      preset: choice("Each system's settings in its paper", ["paper"]),
      dim: number("The size of every vector", "each system's own"),
      epochs: number("Passes over the questions", "until validation stops improving"),
      members: number("Models in the ensemble", DEFAULT_MEMBERS),
      seed: number("Of every run; the ensemble's members count up from it", DEFAULTS.seed),
      ...DEVICE_OPTIONS,
      ...JSON_OPTION,
    }),
  async handler({ json, ...args }) {
    const [{ compareReaders }, { withProgress }] = await Promise.all([
      import("../../index.js"),
      import("../progress.js"),
    ]);
    const results = await stoppable((signal) =>
      withProgress((progress) =>
        compareReaders({
          ...args,
          signal,
          onProgress: (now) => progress.update(`${now.run}, ${now.epoch > 0 ? `epoch ${now.epoch}` : "practice"}`, now),
          onRow: (row) =>
            json
              ? report(JSON.stringify(row))
              : note(`${row.system}: ${points(row.test.accuracy)}% on the test questions.`),
        }),
      ),
    );
    if (!json) report(describe(results));
    if (args.vectors === undefined && !args.only) note("The row full-vectors needs --vectors, and was left out.");
  },
});

function points(share: number | null): string {
  return share === null ? "" : (100 * share).toFixed(1);
}

/** As Markdown that also reads well on a terminal. */
function describe(results: readonly SystemResult[]): string {
  const { baselines } = results[0].test;
  const rows = [
    ...results.map(({ system, validAccuracy, test, epochs, trainSeconds, published }) => [
      system,
      points(validAccuracy),
      points(test.accuracy),
      test.interval.map(points).join(" to "),
      ...[epochs, trainSeconds, test.questionsPerSecond].map((value) => Math.round(value).toLocaleString("en")),
      published ? `${points(published.valid)} / ${points(published.test)}` : "",
    ]),
    ["Most frequent entity", "", points(baselines.mostFrequent)],
    ["The same, not in the question", "", points(baselines.mostFrequentNotInQuestion)],
  ];
  const widths = TITLES.map((title, at) => Math.max(title.length, ...rows.map((row) => row[at]?.length ?? 0)));
  const rule = widths.map((width, at) => (at === 0 ? "" : ":").padStart(width, "-"));
  const line = (cells: readonly string[]): string =>
    `| ${widths.map((width, at) => (at === 0 ? cells[0].padEnd(width) : (cells[at] ?? "").padStart(width))).join(" | ")} |`;
  const remark = "Accuracies are in percent. The published ones (valid / test) are quoted, not rerun.";
  return [...[TITLES, rule, ...rows].map(line), "", remark].join("\n");
}
