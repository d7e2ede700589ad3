// What `score` resolves to.

import type { Check } from "./defaults.js";
import type { Method } from "./methods.js";
import type { Interval } from "./resampling.js";

export interface MethodScores {
  readonly method: Method;
  /** Everything but the texts that affects the figures. */
  readonly signature: string;
  readonly baseline: string | null;
  /** In the order given. */
  readonly systems: readonly SystemScore[];
  /** A sentence for each gate that a system failed. */
  readonly failures: readonly string[];
  /** Sentences on lines that were left out, and on whatever else makes the figures other than they seem. */
  readonly notes: readonly string[];
}

/** The first method's result, by which the gates go. */
export interface Scores extends MethodScores {
  /** With several methods, the result of each. */
  readonly scores?: readonly MethodScores[];
}

export interface SystemScore {
  readonly name: string;
  /** The mean of its lines, except that sacreBLEU's scores pool their counts. */
  readonly score: number;
  readonly interval: Interval | null;
  /** Its score less the baseline's, and that difference's p. Null for the baseline, and without one. */
  readonly difference: number | null;
  readonly p: number | null;
  /** Null for a line that was left out for lack of a reference. */
  readonly lines: readonly (number | null)[];
  /** With the option `worst`. */
  readonly worst?: readonly WorstLine[];
  /** With the option `checks` or `failOn`. */
  readonly checks?: FailedChecks;
}

export interface WorstLine {
  /** From 1. */
  readonly line: number;
  readonly score: number;
  readonly text: string;
  readonly references: readonly string[];
  readonly source?: string;
  readonly baseline?: { readonly score: number; readonly text: string };
}

/** The lines, from 1, that fail each check. */
export type FailedChecks = Readonly<Record<Check, readonly number[]>>;
