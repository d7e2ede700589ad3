// yargs drops or misreads some arguments in silence. They are refused here, from the words as they were typed.

import { dashed } from "../options.js";

/** The options of the command that runs, as yargs hands them to a check. */
export type OptionTypes = Readonly<Record<"string" | "number", readonly string[]>>;

const READS_STANDARD_INPUT = ["ask", "explain", "translate"];
/** Someone who repeats one of these expects both files to be used. */
const SINGLE_INPUTS = ["train", "valid", "vectors", "model"];

/** The word "help" asks for help only in front of a command, or alone behind one. Elsewhere it is an argument. */
export function withHelpAsOption(words: readonly string[]): string[] {
  const at = words[0] === "help" ? 0 : words.length === 2 ? words.indexOf("help") : -1;
  return at < 0 ? [...words] : [...words.toSpliced(at, 1), "--help"];
}

/** yargs fills no positional from behind `--`, so it goes wherever it has nothing to protect. */
export function withoutIdleDashes(words: readonly string[]): string[] {
  const at = words.indexOf("--");
  const isIdle = at >= 0 && words.slice(at + 1).every((word) => !word.startsWith("-"));
  return isIdle ? words.toSpliced(at, 1) : [...words];
}

export function argumentProblem(words: readonly string[], command: string, types: OptionTypes): string | undefined {
  if (command === "similarity") return undefined; // any text is a sentence
  if (words.includes("--")) return "Leave out --, and write a file whose name starts with a dash as ./-name.";
  if (words.includes("-") && !READS_STANDARD_INPUT.includes(command)) {
    return `${command} does not take "-" for a file. Give its name, or /dev/stdin.`;
  }
  const split = words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const valuesOf = (name: string): string[] => split.filter((_, at) => at > 0 && dashed(split[at - 1]) === `--${name}`);

  if (valuesOf("out").includes("-")) return "--out cannot be standard output. Give a file's name.";

  const repeated = SINGLE_INPUTS.find((name) => valuesOf(name).length > 1);
  if (repeated && command !== "evaluate") return `--${repeated} is given twice, and only one would be used. Keep one.`;
  // An unset shell variable would count as 0, and let `--fail-under "$LEAST"` pass anything.
  const empty = types.number.find((name) => valuesOf(name).some((value) => value.trim() === ""));
  if (empty) return `--${empty} is empty. Give it a number.`;
  const negated = types.string.find((name) => words.includes(`--no-${name}`));
  return negated && `Unknown argument: no-${negated}`;
}
