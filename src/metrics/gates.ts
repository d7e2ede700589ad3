import { option } from "../errors.js";
import { optionError } from "../options.js";
import type { Check } from "./defaults.js";
import { directionOf, isOutOfHundred, METHODS, type Method } from "./methods.js";
import { smallestP } from "./resampling.js";
import type { SystemScore } from "./results.js";
import { numberedLines } from "./wording.js";

export interface GateOptions {
  /** A failure for each system whose score is lower. */
  readonly failUnder?: number;
  /** The same for TER, whose higher scores are worse. */
  readonly failOver?: number;
  /** A failure for each system that is significantly worse than this one, which becomes the baseline. */
  readonly failIfWorseThan?: string;
  /** The largest p that counts as significant. Without resamples, any drop counts. */
  readonly significance?: number;
  /** A failure for each system with a line that fails one of these checks. */
  readonly failOn?: readonly Check[];
}

type Gates = GateOptions & { readonly significance: number; readonly resamples: number };

/** Refuses a gate that would pass or fail nearly any system. */
export function checkGates(method: Method, gates: Gates): void {
  const [right, wrong] =
    directionOf(method) > 0 ? (["failUnder", "failOver"] as const) : (["failOver", "failUnder"] as const);
  if (gates[wrong] !== undefined) {
    const better = directionOf(method) > 0 ? "higher" : "lower";
    throw optionError(wrong, `the gates go by ${method}, which is better when ${better}. Give ${option(right)}.`);
  }
  const [bound, [least, most]] = [gates[right], METHODS[method].range];
  if (bound !== undefined) {
    const scale = `${method} runs from ${least} to ${most === Infinity ? "100 and beyond" : most}`;
    if (bound < least || bound > most) throw optionError(right, `${scale}. Give a score on that scale.`);
    if (isOutOfHundred(method) && bound > 0 && bound <= 1) {
      throw optionError(right, `${scale}, not from 0 to 1. For ${bound} of the scale, give ${shown(100 * bound)}.`);
    }
  }
  if (isTested(gates) && 1 / (gates.resamples + 1) > gates.significance) {
    throw optionError("resamples", `${gates.resamples} can never show a p of ${gates.significance}. Take more.`);
  }
}

export function checkEnoughLines(lines: number, gates: Gates): void {
  if (!isTested(gates) || smallestP(lines) <= gates.significance) return;
  const needed = Math.ceil(1 - Math.log2(gates.significance));
  const problem = `a p of ${gates.significance} takes ${needed} lines, so with ${lines} this gate could never fail`;
  throw optionError(
    "failIfWorseThan",
    `${problem}. Add lines, or let any drop fail with ${option("significance", 1)}.`,
  );
}

/** A sentence for each gate that a system fails. */
export function failedGates(method: Method, systems: readonly SystemScore[], gates: Gates): string[] {
  const { failUnder = -Infinity, failOver = Infinity, failIfWorseThan, significance, failOn = [] } = gates;
  return systems.flatMap(({ name, score, difference, p, checks }) => {
    const failures: string[] = [];
    if (score < failUnder) failures.push(`${name} scores ${shown(score)}, under ${failUnder}.`);
    if (score > failOver) failures.push(`${name} scores ${shown(score)}, over ${failOver}.`);
    const drop = -directionOf(method) * (difference ?? 0);
    if (failIfWorseThan !== undefined && drop > 0 && (p ?? 0) <= significance) {
      const test = p === null ? "" : ` (p = ${p.toPrecision(2)})`;
      failures.push(`${name} is worse than ${failIfWorseThan} by ${shown(drop)}${test}.`);
    }
    for (const check of new Set(failOn)) {
      const fault = check === "empty" ? "has no translation" : `differs from the reference in its ${check}`;
      if (checks?.[check].length) failures.push(`${name} ${fault} on ${numberedLines(checks[check])}.`);
    }
    return failures;
  });
}

function isTested({ failIfWorseThan, resamples }: Gates): boolean {
  return failIfWorseThan !== undefined && resamples > 0;
}

function shown(value: number): number {
  return Number(value.toPrecision(6));
}
