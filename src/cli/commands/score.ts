import type { ScoreOptions, Scores, TranslatorTrainingPlan } from "../../index.js";
import { DEFAULTS } from "../../metrics/defaults.js";
import { PAPER_PRESET, DEFAULTS as TRANSLATOR } from "../../seq2seq/defaults.js";
import { choice, command, DEVICE_OPTIONS, JSON_OPTION, number, path } from "../options.js";
import { counted, note, noteDevice, print } from "../output.js";
import { EXIT } from "../run.js";
import { decimalsOf, formatInterval, METHOD_OPTIONS, RESAMPLING_OPTIONS } from "../scoring.js";

export const score = command({
  command: "score [systems..]",
  describe: "Score translations against a reference",
  builder: (parser) =>
    parser
      .positional("systems", {
        type: "string",
        array: true,
        describe: "Each system's output, or WMT's XML",
        defaultDescription: "those in the reference's XML",
      })
      .options({
        reference: {
          ...path("One sentence a line, or WMT's XML; repeat it for several"),
          array: true,
          demandOption: true,
        },
        ...METHOD_OPTIONS,
        source: path("What was translated: context and mean train a model on it"),
        "save-model": path("Train on --source whatever the method, use that model and keep it there"),
        preset: choice("The paper's score: --method context", ["paper"]),
        dim: number("The size of a model trained on --source", TRANSLATOR.dim),
        epochs: number("Its passes over the pairs; 0 leaves it untrained", `${PAPER_PRESET.epochs}`),
        out: path("Write each line's score there, as TSV"),
        force: { type: "boolean", describe: "Replace existing files" },
        baseline: path("Test each system against this one"),
        "fail-under": number(`Exit with ${EXIT.gate} if a system's score is lower`, "none"),
        "fail-if-worse-than": path(`Exit with ${EXIT.gate} if a system is significantly worse than this one`),
        significance: number("The largest p that is significant", DEFAULTS.significance),
        ...RESAMPLING_OPTIONS,
        ...DEVICE_OPTIONS,
        ...JSON_OPTION,
      }),
  async handler(args) {
    const systems = args.systems?.length ? args.systems : undefined;
    const scores = await scoreWithProgress({ ...args, references: args.reference, systems });
    if (args.source !== undefined && scores.signature.includes("model:none")) {
      note("Nothing was trained on --source: aligned needs no model.");
    }
    if (scores.failures.length > 0) process.exitCode = EXIT.gate;
    await print(args.json ? JSON.stringify(scores) : describe(scores));
    for (const failure of scores.failures) note(`Failed: ${failure}`);
  },
});

async function scoreWithProgress(options: ScoreOptions): Promise<Scores> {
  const library = await import("../../metrics/score.js");
  if (options.source === undefined) return library.score(options);
  const { withProgress } = await import("../progress.js");
  return withProgress((progress) =>
    library.score({
      ...options,
      onStart: notePlan,
      onProgress: (now) => progress.update(`epoch ${now.epoch}, loss ${now.loss.toFixed(3)}`, now),
    }),
  );
}

function notePlan({ device, pairs, settings }: TranslatorTrainingPlan): void {
  noteDevice(device);
  note(`Training from reference to source on ${counted(pairs, "pair")} for ${counted(settings.epochs, "epoch")}.`);
}

function describe({ method, systems, baseline, signature }: Scores): string {
  const decimals = decimalsOf(method);
  const rows = systems
    .toSorted((one, other) => other.score - one.score)
    .map(({ name, score, interval, difference, p }) => [
      name,
      score.toFixed(decimals),
      interval ? formatInterval(interval, decimals) : "",
      name === baseline ? "baseline" : (difference?.toFixed(decimals).replace(/^(?!-)/, "+") ?? ""),
      p?.toFixed(3) ?? "",
    ]);
  const header = ["System", method, "95% interval", "Difference", "p"];
  const used = header.flatMap((_, column) => (rows.some((row) => row[column]) ? column : []));
  const table = [header, ...rows];
  const widths = header.map((_, column) => Math.max(...table.map((row) => row[column].length)));
  const lines = table.map((row) =>
    used
      .map((column) => row[column][column === 0 ? "padEnd" : "padStart"](widths[column]))
      .join("  ")
      .trimEnd(),
  );
  return [...lines, `Signature: ${signature}`].join("\n");
}
