// The command line of compare.ts.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import yargs from "yargs";
import { FEATURES, GPU_FEATURES } from "./features/all.js";
import { NATIVE_BENCH, NATIVE_TESTS } from "./gpu-tests.js";
import { LAYOUTS } from "./peer.js";
import { DEFAULT_GPU_ROWS, ROWS } from "./rows.js";

const DEVICE_DEFAULTS = {
  cpu: { passages: 120, seconds: 20, timeout: 600 },
  cuda: { passages: 2000, seconds: 2, timeout: 60 },
};

/** The row that compares a GPU's families of kernels. */
const LSTM_KERNELS = "lstm-kernels";
const ON_A_GPU = [...[...ROWS, ...GPU_FEATURES].map(({ name }) => name), LSTM_KERNELS];

export type Options = ReturnType<typeof parseOptions>;

export function parseOptions(words: readonly string[]) {
  const byDevice = (name: keyof typeof DEVICE_DEFAULTS.cpu) => ({
    type: "number" as const,
    defaultDescription: `${DEVICE_DEFAULTS.cuda[name]} on a GPU, ${DEVICE_DEFAULTS.cpu[name]} on a CPU`,
  });
  const given = yargs(words)
    .scriptName("npm run bench --")
    .usage("Times every feature beside its peer. On a GPU, it builds and runs the CUDA tests, and times the models.")
    .options({
      device: { choices: ["cpu", "cuda"] as const, default: "cpu" as const },
      rows: {
        array: true,
        choices: [...FEATURES.map(({ name }) => name), LSTM_KERNELS],
        describe: "Only these; some run only if named",
      },
      only: { choices: ["ours", "peer"] as const, describe: "Time one side" },
      json: { type: "boolean", default: false, describe: "Print every configuration and turn as JSON" },
      data: { type: "string", describe: "Questions in JSON Lines, instead of generated ones" },
      pairs: { type: "string", array: true, nargs: 2, describe: "SOURCE TARGET, tokenised, instead of generated ones" },
      wmt: {
        type: "string",
        describe: "A folder with reference.txt, systems/, human-system.csv and human-segment.csv",
      },
      spans: { type: "string", describe: "Questions with span answers, for the row evaluate" },
      text: { type: "string", describe: "Raw text for dynctx prepare" },
      vectors: { type: "string", describe: "Word vectors of size 300" },
      passages: { ...byDevice("passages"), conflicts: "data", describe: "How many to generate" },
      seed: { type: "number", default: 1, describe: "Of the generated inputs" },
      turns: { type: "number", default: 3, describe: "Timed passes after the warm-up; the median counts" },
      threads: { type: "number", default: Math.min(availableParallelism(), 16), describe: "For both sides" },
      timeout: { ...byDevice("timeout"), describe: "Seconds after which a measurement is given up" },
      python: { type: "string", default: "python3", describe: "One that has torch, numpy, safetensors and sacrebleu" },
      layouts: { array: true, choices: LAYOUTS, default: [...LAYOUTS], describe: "Those that the peer tries" },
      seconds: { ...byDevice("seconds"), describe: "The budget of each configuration of the reader's peer" },
      build: {
        type: "boolean",
        default: true,
        describe: "--no-build takes the CUDA binaries and dynctx-bench as they are",
      },
      tests: { type: "boolean", default: true, describe: "--no-tests skips the CUDA tests" },
      thorough: { type: "boolean", default: false, describe: "On a GPU, also memcheck, racecheck and every row" },
      "native-tests": { type: "string", default: NATIVE_TESTS, describe: "A dynctx-test built with CUDA" },
      "native-bench": { type: "string", default: NATIVE_BENCH, describe: "A dynctx-bench built with CUDA" },
    })
    .check((given) => {
      for (const name of ["data", "spans", "pairs", "wmt", "text", "vectors"] as const) {
        const missing = [given[name] ?? []].flat().find((path) => !existsSync(path));
        if (missing !== undefined) return `--${name}: there is no ${missing}`;
      }
      const cpuOnly = given.rows?.find((row) => !ON_A_GPU.includes(row));
      if (given.device === "cuda" && cpuOnly) return `--rows: ${cpuOnly} runs only on a CPU`;
      if (given.device === "cpu" && given.rows?.includes(LSTM_KERNELS)) return `--rows: ${LSTM_KERNELS} needs a GPU`;
      if (given.thorough && given.device !== "cuda") return "--thorough needs a GPU: use npm run bench:gpu";
      const names = ["passages", "turns", "threads", "timeout", "seconds"] as const;
      const wrong = names.find((name) => !((given[name] ?? 1) > 0));
      return wrong === undefined || `--${wrong} must be a positive number`;
    })
    .strict()
    .version(false)
    .showHelpOnFail(false)
    .wrap(Math.min(120, process.stdout.columns ?? 120))
    .parseSync();

  const defaults = DEVICE_DEFAULTS[given.device];
  const named = <Item extends { name: string }>(items: readonly Item[]): Item[] | undefined =>
    given.rows && items.filter(({ name }) => given.rows?.includes(name));
  return {
    ...given,
    rows: named(ROWS) ?? (given.thorough ? ROWS : DEFAULT_GPU_ROWS),
    features: named(FEATURES) ?? FEATURES.filter(({ optional }) => !optional),
    gpuFeatures: named(GPU_FEATURES) ?? (given.thorough ? GPU_FEATURES : []),
    lstmKernels: given.rows?.includes(LSTM_KERNELS) ?? given.thorough,
    passages: given.passages ?? defaults.passages,
    seconds: given.seconds ?? defaults.seconds,
    timeout: given.timeout ?? defaults.timeout,
  };
}
