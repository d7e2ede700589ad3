// What a row of the CPU table is made of.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Inputs } from "../inputs.js";
import { type Command, ROOT } from "../processes.js";
import type { DeviceName, Row } from "../rows.js";

export type Precision = Row["precision"];

export interface Context {
  readonly inputs: Inputs;
  /** A GPU only for the `GPU_FEATURES`. */
  readonly device: DeviceName;
  readonly threads: number;
  readonly turns: number;
  readonly python: string;
}

export interface Feature {
  readonly name: string;
  /** Runs only if it is named. */
  readonly optional?: boolean;
  readonly precision?: Precision | "int8";
  /** Makes whatever inputs are missing. It runs in a process of its own, before any that is timed. */
  plan(context: Context): Promise<Plan>;
}

/** Resolves to the speed of a warm-up, and then of each turn. */
export type Api = () => Promise<readonly number[]>;

export interface Plan {
  /** The input's size. Speeds are in these units a second. */
  readonly count: number;
  readonly unit: string;
  /** The least arithmetic that the input takes. */
  readonly flops?: () => Promise<number>;
  readonly api?: Api;
  readonly command?: Command;
  readonly peer?: Peer;
}

export interface Peer {
  readonly name: string;
  /** Python's modules. */
  readonly needs?: readonly string[];
  /** What stands beside the API: a script that prints a `Rate`, the reader's layouts, or dynctx itself. */
  readonly script?: Command;
  readonly reader?: { readonly row: Row; readonly data: string };
  readonly api?: Api;
  readonly command?: Command;
}

/** Options in camel case, as the API takes them. */
export function flags(options: Readonly<Record<string, string | number | boolean>>): string[] {
  return Object.entries(options).map(
    ([name, value]) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}=${value}`,
  );
}

export function cli(bin: "dynctx" | "dynctx-train", ...words: string[]): Command {
  return [process.execPath, join(ROOT, `dist/cli/${bin}.js`), ...words];
}

export function onCpu({ threads }: Context, precision: Precision = "fp32") {
  return { device: "cpu", precision, threads } as const;
}

/** Where a timed command writes, again and again. */
export function replacing({ inputs }: Context, name: string) {
  return { out: inputs.path(name), force: true };
}

export function megabytesOf(path: string): Pick<Plan, "count" | "unit"> {
  return { count: statSync(path).size / 1e6, unit: "MB" };
}
