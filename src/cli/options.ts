import type { ArgumentsCamelCase, Argv, CommandModule } from "yargs";
import type { OptionValue } from "../errors.js";
import { QUOTINGS } from "../io/quoting.js";
import { SPLITS } from "../io/splits.js";
import { dashed } from "../options.js";
import { DEFAULT_ANSWERING_BATCH } from "../reader/defaults.js";

export const PARSING = { "duplicate-arguments-array": false, "dot-notation": false, "parse-positional-numbers": false };

export function asFlag(name: string, value?: OptionValue): string {
  if (value === false) return `--no-${dashed(name)}`;
  return value === undefined || value === true
    ? `--${dashed(name)}`
    : `--${dashed(name)} ${value === "" ? '""' : value}`;
}

/** Infers a handler's arguments from its builder. Handlers import the library lazily, so that --help is quick. */
export function command<Arguments>(module: {
  command: string;
  describe: string;
  builder: (parser: Argv) => Argv<Arguments>;
  handler: (args: ArgumentsCamelCase<Arguments>) => Promise<void>;
}): CommandModule<object, Arguments> {
  return module;
}

export function path(describe: string) {
  return { type: "string", requiresArg: true, describe } as const;
}

/** The default is only described: the library applies it, after any preset. */
export function number(describe: string, byDefault: number | string) {
  return { type: "number", requiresArg: true, describe, defaultDescription: String(byDefault) } as const;
}

export function choice<const Choice extends string>(describe: string, choices: readonly Choice[], byDefault?: Choice) {
  return { choices, requiresArg: true, describe, defaultDescription: byDefault } as const;
}

/** Lets these options and positionals hold lists. Any other option that is repeated keeps its last value. */
export function repeatable(parser: Argv, ...lists: string[]): Argv {
  return parser
    .parserConfiguration({ ...PARSING, "duplicate-arguments-array": true, "greedy-arrays": false })
    .middleware((args) => {
      for (const [name, value] of Object.entries(args)) {
        if (Array.isArray(value) && !["_", "--", ...lists].includes(name)) args[name] = value.at(-1);
      }
    }, true);
}

export const JSON_OPTION = { json: { type: "boolean", describe: "Print results as JSON Lines" } } as const;

export const QUOTING_OPTION = {
  quoting: choice("Whether a table's quotation marks enclose cells, or are plain text", QUOTINGS, "auto"),
};

export const VECTORS_OPTION = path("Start the embedding from word2vec, GloVe or fastText vectors");

export const DEVICE_OPTIONS = {
  device: choice("auto takes CUDA if it passes a self-check", ["auto", "cpu", "cuda"], "auto"),
  precision: choice("auto is bf16 for training where there is any, else fp32", ["auto", "fp32", "bf16"], "auto"),
  threads: number("CPU threads", "the cores, up to 16"),
};

export function answeringOptions(parser: Argv) {
  return parser
    .positional("data", { type: "string", demandOption: true, describe: "Questions: a file, a folder or an archive" })
    .options({
      model: { ...path("A model from dynctx-train"), demandOption: true },
      split: choice("Which to take from a download that holds several", SPLITS, "test"),
      batch: number("Questions a batch", DEFAULT_ANSWERING_BATCH),
      ...DEVICE_OPTIONS,
      ...JSON_OPTION,
    });
}
