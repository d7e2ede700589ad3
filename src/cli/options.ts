import type { Argv, CommandModule } from "yargs";
import { QUOTINGS } from "../io/quoting.js";
import { SPLITS } from "../io/splits.js";
import { DEFAULT_ANSWERING_BATCH } from "../reader/defaults.js";
import type { DeviceOptions } from "../runtime/choose-device.js";
import { type Declared, type Habits, settleValues } from "./values.js";

type CamelCase<Name> = Name extends `${infer Head}-${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail> & string>}`
  : Name;
/** By the names that the API has for them. */
type Values<Arguments> = { [Name in keyof Arguments as CamelCase<Name>]: Arguments[Name] };

/** Infers a handler's arguments from its builder. Handlers import the library lazily, so that --help is quick. */
export function command<Arguments>(
  module: Habits & {
    command: string;
    describe: string;
    /** Whether a list takes all the words after its flag, where it would take one. */
    greedy?: boolean;
    builder: (parser: Argv) => Argv<Arguments>;
    handler: (args: Values<Arguments>) => Promise<void>;
  },
): CommandModule<object, Arguments> {
  const { greedy = false } = module;
  return {
    command: module.command,
    describe: module.describe,
    builder(parser: Argv) {
      const declared = (): Declared => (parser as Argv & { getOptions(): Declared }).getOptions();
      return module
        .builder(parser)
        .parserConfiguration({ ...AS_TYPED, "greedy-arrays": greedy })
        .middleware((args) => settleValues(args, declared(), module), true);
    },
    handler(args) {
      const values = Object.entries(args).filter(([name]) => /^[a-z]\w*$/.test(name));
      return module.handler(Object.fromEntries(values) as Values<Arguments>);
    },
  };
}

const AS_TYPED = {
  "dot-notation": false,
  "flatten-duplicate-arrays": false,
  "parse-numbers": false,
  "parse-positional-numbers": false,
};

export function path(describe: string) {
  return { type: "string", requiresArg: true, describe } as const;
}

/** The default is only described: the library applies it, after any preset. */
export function number(describe: string, byDefault: number | string) {
  return { type: "number", string: true, requiresArg: true, describe, defaultDescription: String(byDefault) } as const;
}

export function choice<const Choice extends string>(describe: string, choices: readonly Choice[], byDefault?: Choice) {
  return { choices, requiresArg: true, describe, defaultDescription: byDefault } as const;
}

export const JSON_OPTION = { json: { type: "boolean", describe: "Print results as JSON Lines" } } as const;

export const QUOTING_OPTION = {
  quoting: choice("Whether a table's quotation marks enclose cells, or are plain text", QUOTINGS, "auto"),
};

export const VECTORS_OPTION = path("Start the embedding from word2vec, GloVe or fastText vectors");

export const DEVICE_OPTIONS = {
  device: choice("auto takes CUDA if it passes a self-check", ["auto", "cpu", "cuda"], "auto"),
  precision: choice(
    "auto trains in bf16 where there is any; int8 cannot train",
    ["auto", "fp32", "bf16", "int8"],
    "auto",
  ),
  threads: number("CPU threads", "the cores, up to 16"),
};

export function deviceOf({ device, precision, threads }: DeviceOptions): DeviceOptions {
  return { device, precision, threads };
}

export const MODEL_OPTION = { ...path("A model from dynctx-train"), defaultDescription: "the built-in one" };

export const THRESHOLD_OPTION = {
  threshold: number("The least probability at which to answer; 0 always does", "unless no answer is likelier"),
};

export function answeringOptions(parser: Argv) {
  return parser
    .positional("data", { type: "string", demandOption: true, describe: "Questions: a file, a folder or an archive" })
    .options({
      model: MODEL_OPTION,
      ...THRESHOLD_OPTION,
      ...QUOTING_OPTION,
      split: choice("Which to take from a download that holds several", SPLITS, "test"),
      batch: number("Questions a batch", DEFAULT_ANSWERING_BATCH),
      ...DEVICE_OPTIONS,
      ...JSON_OPTION,
    });
}
