import type { ClozeRecord, TrainingPlan } from "../../index.js";
import type { Trial } from "../../reader/demo/compare.js";
import { PAIRS } from "../../reader/demo/stories.js";
import { percent } from "../../report/markup.js";
import { command, DEVICE_OPTIONS, JSON_OPTION } from "../options.js";
import { counted, note, noteDevice, print } from "../output.js";

export const demo = command({
  command: "demo",
  describe: "Train two small readers on generated stories, and compare them",
  builder: (parser) => parser.options({ ...DEVICE_OPTIONS, ...JSON_OPTION }),
  async handler({ device, precision, threads, json }) {
    const [{ compareVariants }, { withProgress }] = await Promise.all([
      import("../../reader/demo/compare.js"),
      import("../progress.js"),
    ]);
    const result = await withProgress((progress) =>
      compareVariants((variant) => ({
        device,
        precision,
        threads,
        onStart: notePlan,
        onProgress: progress.update.bind(progress, variant),
      })),
    );
    await print(json ? JSON.stringify(result) : describe(result.example, result.trials));
  },
});

function notePlan({ device, settings: { variant }, questions }: TrainingPlan): void {
  if (variant === "full") noteDevice(device);
  note(`Training a reader ${labelOf(variant)} on ${counted(questions, "generated question")}.`);
}

function describe(
  { passage, questions: [{ question, answer }], names }: ClozeRecord,
  trials: readonly Trial[],
): string {
  const prose = (text: string): string =>
    text
      .replace(/@entity\d+/g, (marker) => names?.[marker] ?? marker)
      .replace(/^@placeholder(.*)/, "who$1?")
      .replace(/ \.$/, ".")
      .replace(/^./, (first) => first.toUpperCase());
  const rows = (cell: (trial: Trial) => string): string[] =>
    trials.map((trial) => `  ${labelOf(trial.variant).padEnd(30)}${cell(trial)}`);
  const guesses = ({ answer: { candidates } }: Trial): string =>
    candidates
      .slice(0, PAIRS)
      .map(({ name, probability }) => `${name} ${percent(probability)}`)
      .join(", ");
  return [
    "\nA story that neither reader has seen:",
    ...[passage].flat().map((sentence) => `  ${prose(sentence)}`),
    `\n${prose(question)} (${prose(answer ?? "")})`,
    ...rows(guesses),
    `\nAccuracy on unseen questions that take two facts (a guess among ${PAIRS} gets ${percent(1 / PAIRS)}):`,
    ...rows(({ accuracy }) => percent(accuracy).padStart(6)),
    "\nMax-pooling carries what was said about a person into each later sentence that mentions them.",
  ].join("\n");
}

function labelOf(variant: Trial["variant"]): string {
  return `${variant === "full" ? "with" : "without"} max-pooling (${variant})`;
}
