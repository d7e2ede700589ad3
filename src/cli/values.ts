// yargs keeps every value as it was typed. Here each becomes what its option takes, or is refused.

import { DynctxError } from "../errors.js";
import { optionError } from "../options.js";
import { dashed } from "./flags.js";

/** The options and positionals of the command that runs, by type. */
export type Declared = Readonly<Record<"array" | "boolean" | "number", readonly string[]>>;

export interface Habits {
  /** Whether "-" may be an argument: as standard input, or as text. */
  readonly takesDash?: boolean;
  /** Whether a repeated list of input files takes them all. */
  readonly gathers?: boolean;
}

/** Makes yargs take a word for a value. No argument can hold it. */
const LITERAL = "\0";
/** Someone who repeats one of these expects both files to be used. */
const INPUTS = ["train", "valid", "vectors", "model"];

/** yargs would drop a "-", obey a "help" anywhere, and fill no positional from behind `--`. */
export function withLiteralsMarked(words: readonly string[]): string[] {
  const helpAt = words[0] === "help" ? 0 : words.length === 2 ? words.indexOf("help") : -1;
  if (helpAt >= 0) return [...words.toSpliced(helpAt, 1), "--help"];
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const isLiteral = (word: string, at: number): boolean => at > Math.max(end, 1) || word === "-" || word === "help";
  return words.map((word, at) => (isLiteral(word, at) ? LITERAL + word : word)).toSpliced(end, 1);
}

export function unmarked(text: string): string {
  return text.replaceAll(LITERAL, "");
}

/** A repeated option keeps its last value, unless it takes a list. */
export function settleValues(args: Record<string, unknown>, declared: Declared, { takesDash, gathers }: Habits): void {
  for (const [key, given] of Object.entries(args)) {
    const name = dashed(key);
    if (["_", "$0"].includes(key) || given === undefined || declared.boolean.includes(name)) continue;
    const isList = declared.array.includes(name);
    const times = [given].flat();
    const isRepeated = times.length > 1 && (!isList || Array.isArray(times[0]));
    const isGathered = isList && (name === "model" || gathers);
    if (isRepeated && INPUTS.includes(name) && !isGathered) {
      throw optionError(name, "it is given twice, and only one would be used. Keep one.");
    }
    const values = times.flat().map((value) => {
      if (value === false) throw new DynctxError("INVALID_OPTION", `Unknown argument: no-${name}`);
      if (typeof value !== "string") return value;
      const text = unmarked(value);
      if (text === "-") checkDash(name, takesDash);
      return declared.number.includes(name) ? toNumber(name, text) : text;
    });
    args[key] = isList ? values : values.at(-1);
  }
}

function checkDash(name: string, takesDash?: boolean): void {
  if (name === "out") throw optionError(name, "it cannot be standard output. Give a file's name.");
  if (!takesDash)
    throw new DynctxError("INVALID_OPTION", '"-" is not taken for a file here. Give its name, or /dev/stdin.');
}

/** An unset shell variable would count as 0, and let `--fail-under "$LEAST"` pass anything. */
function toNumber(name: string, text: string): number {
  if (text.trim() === "") throw optionError(name, "it is empty. Give it a number.");
  return Number(text);
}
