// Trains every variant of the reader on the given data, and prints the paper's table 1 beside its own figures.

import { type Evaluation, loadQuestions, type TrainOptions, trainReader } from "dynctx";
import yargs from "yargs";
import { printHeader, printRow } from "./table.js";

const args = yargs(process.argv.slice(2))
  .scriptName("npm run bench:variants --")
  .options({
    train: { type: "string", demandOption: true, describe: "Questions, or a download with all three splits" },
    valid: { type: "string", defaultDescription: "the validation split of --train" },
    test: { type: "string", defaultDescription: "the test split of --train" },
    vectors: { type: "string", describe: "Word vectors, for the paper's last row" },
    preset: { choices: ["paper"] as const },
    seeds: { type: "number", default: 1, describe: "Each figure is the mean of this many runs" },
    only: { type: "string", array: true, describe: "The rows to run, by their first words" },
    dim: { type: "number" },
    epochs: { type: "number" },
    device: { choices: ["auto", "cpu", "cuda"] as const },
    threads: { type: "number" },
  })
  .strict()
  .parseSync();

/** The paper's figures are on CNN QA's validation and test splits, after training on its 380,298 questions. */
const ROWS: readonly { name: string; paper?: string; options: Partial<TrainOptions> }[] = [
  { name: "basic", paper: "58.5 / 61.2", options: { variant: "basic" } },
  { name: "byway", paper: "66.4 / 67.0", options: { variant: "byway" } },
  { name: "max-pooling", paper: "67.4 / 68.3", options: { variant: "max-pooling" } },
  { name: "full", paper: "67.5 / 68.9", options: { variant: "full" } },
  ...(args.vectors
    ? [
        {
          name: "full with vectors",
          paper: "68.1 / 69.8",
          options: { variant: "full", vectors: args.vectors } as const,
        },
      ]
    : []),
  { name: "features alone", options: { variant: "matched", network: false } },
  { name: "matched", options: { variant: "matched" } },
];

const train = await loadQuestions(args.train, { split: "training" });
const valid = await loadQuestions(args.valid ?? args.train, { split: "validation" });
const test = await loadQuestions(args.test ?? args.train, { split: "test" });
if ((!args.valid && valid.split !== "validation") || (!args.test && test.split !== "test")) {
  console.error(`${args.train} does not hold all three splits. Give --valid and --test.`);
  process.exit(2);
}

interface Run {
  readonly valid: Evaluation;
  readonly test: Evaluation;
  readonly seconds: number;
}

async function run(options: Partial<TrainOptions>): Promise<Run> {
  const { preset, dim, epochs, device, threads } = args;
  const start = performance.now();
  const training = await trainReader({ preset, dim, epochs, device, threads, train, valid, ...options });
  const seconds = (performance.now() - start) / 1000;
  await using reader = training.reader;
  return { valid: await reader.evaluate(valid), test: await reader.evaluate(test), seconds };
}

const percent = (share: number): string => (100 * share).toFixed(1);

const HEADER = ["Model", "Paper, valid / test", "Valid", "Test", "Test, by seed", "Seconds to train"];
printHeader(HEADER);
let last: Run | undefined;
for (const { name, paper = "", options } of ROWS) {
  if (args.only && !args.only.some((start) => name.startsWith(start))) continue;
  const runs: Run[] = [];
  for (let seed = 1; seed <= args.seeds; seed++) runs.push(await run({ ...options, seed }));
  const mean = (of: (one: Run) => number): number => runs.reduce((sum, one) => sum + of(one), 0) / runs.length;
  const accuracies = (["valid", "test"] as const).map((split) => percent(mean((one) => one[split].accuracy)));
  const bySeed = runs.map((one) => percent(one.test.accuracy)).join(", ");
  printRow([name, paper, ...accuracies, bySeed, mean(({ seconds }) => seconds).toFixed(0)]);
  [last] = runs;
}
const BASELINES = [
  ["Most frequent entity", "mostFrequent"],
  ["Most frequent that is not in the question", "mostFrequentNotInQuestion"],
] as const;
for (const [name, key] of BASELINES) {
  if (last) printRow([name, "", percent(last.valid.baselines[key]), percent(last.test.baselines[key]), "", ""]);
}
