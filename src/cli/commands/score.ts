import type { ScoreOptions, Scores, TranslatorTrainingPlan } from "../../index.js";
import { CHECKS, DEFAULTS } from "../../metrics/defaults.js";
import { PAPER_PRESET, DEFAULTS as TRANSLATOR } from "../../seq2seq/defaults.js";
import { asFlag } from "../flags.js";
import { choice, command, DEVICE_OPTIONS, JSON_OPTION, number, path } from "../options.js";
import { counted, EXIT, note, noteDevice, print } from "../output.js";
import { describeScores } from "../score-report.js";
import { METHOD_OPTIONS, RESAMPLING_OPTIONS } from "../scoring.js";

export const score = command({
  command: "score [systems..]",
  describe: "Score translations against a reference",
  takesDash: true,
  builder: (parser) =>
    parser
      .positional("systems", {
        type: "string",
        array: true,
        describe: "Each system's output, or WMT's XML; - is standard input",
        defaultDescription: "those in the reference's XML, or standard input",
      })
      .options({
        reference: {
          ...path("One sentence a line, or WMT's XML; repeat it for several"),
          array: true,
          demandOption: true,
        },
        "reference-name": path("Take only this translator's reference from the XML"),
        ...METHOD_OPTIONS,
        method: {
          ...METHOD_OPTIONS.method,
          array: true,
          describe: `${METHOD_OPTIONS.method.describe}. Repeat it for several; the gates go by the first`,
        },
        source: path("What was translated: context and mean train a model on it"),
        "save-model": path("Train on --source whatever the method, use that model and keep it there"),
        preset: choice("The paper's score: --method context", ["paper"]),
        dim: number("The size of a model trained on --source", TRANSLATOR.dim),
        epochs: number("Its passes over the pairs; 0 leaves it untrained", `${PAPER_PRESET.epochs}`),
        out: path("Write each line's score there, as TSV"),
        force: { type: "boolean", describe: "Replace existing files" },
        baseline: path("Test each system against this one"),
        worst: number("Show so many of the worst lines, or of those that fell most against the baseline", 0),
        checks: {
          type: "boolean",
          describe: "Count lines that are empty, or differ in numbers, placeholders, tags or URLs",
        },
        "fail-under": number(`Exit with ${EXIT.gate} if a system's score is lower`, "none"),
        "fail-over": number(`For TER: exit with ${EXIT.gate} if it is higher`, "none"),
        "fail-if-worse-than": path(`Exit with ${EXIT.gate} if a system is significantly worse than this one`),
        "fail-on": {
          ...choice(`Exit with ${EXIT.gate} if a line fails this check; repeat it for several`, CHECKS),
          array: true,
        },
        significance: number("The largest p that is significant", DEFAULTS.significance),
        ...RESAMPLING_OPTIONS,
        ...DEVICE_OPTIONS,
        ...JSON_OPTION,
      }),
  async handler({ json, reference, ...args }) {
    const [references, systems] = [reference.map(textOf), await systemsOf(args.systems ?? [], reference)];
    const scores = await scoreWithProgress({
      ...args,
      references,
      systems,
      source: args.source && textOf(args.source),
    });
    const results = scores.scores ?? [scores];
    const hasModel = results.some(({ signature }) => /\|model:(?!none)/.test(signature));
    if (args.source !== undefined && !args.worst && !hasModel) {
      note(`Nothing was trained on --source: ${scores.method} needs no model.`);
    }
    for (const line of new Set(results.flatMap(({ notes }) => notes))) note(line);
    if (scores.failures.length > 0) process.exitCode = EXIT.gate;
    await print(json ? JSON.stringify(scores) : describeScores(scores));
    for (const failure of scores.failures) note(`Failed: ${failure}`);
  },
});

function textOf(path: string): string | typeof process.stdin {
  return path === "-" ? process.stdin : path;
}

async function systemsOf(paths: readonly string[], references: readonly string[]): Promise<ScoreOptions["systems"]> {
  if (paths.length > 0) return paths.map(textOf);
  const { isXml } = await import("../../data/parallel/test-set.js");
  return references.some(isXml) || process.stdin.isTTY ? undefined : [process.stdin];
}

async function scoreWithProgress(options: ScoreOptions): Promise<Scores> {
  const { scoreSpelled } = await import("../../metrics/score.js");
  if (options.source === undefined) return scoreSpelled(options, asFlag);
  const { withProgress } = await import("../progress.js");
  return withProgress((progress) =>
    scoreSpelled(
      {
        ...options,
        onStart: notePlan,
        onProgress: (now) => progress.update(`epoch ${now.epoch}, loss ${now.loss.toFixed(3)}`, now),
      },
      asFlag,
    ),
  );
}

function notePlan({ device, pairs, settings }: TranslatorTrainingPlan): void {
  noteDevice(device);
  note(`Training from reference to source on ${counted(pairs, "pair")} for ${counted(settings.epochs, "epoch")}.`);
}
