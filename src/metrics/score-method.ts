// One method's figures for every system of a test set.

import type { TestSet } from "../data/parallel/test-set.js";
import { invalidData } from "../io/input.js";
import { version } from "../runtime/version.js";
import { giveTurn, isOverdue } from "../turns.js";
import { measure } from "./measure.js";
import { directionOf, METHODS, type Method } from "./methods.js";
import type { Metric } from "./metric.js";
import { bootstrapIntervals, permutationTest, type Resampling, sumsOf } from "./resampling.js";
import type { MethodScores, SystemScore } from "./results.js";
import { numberedLines } from "./wording.js";
import { worstLines } from "./worst.js";

export interface Comparison extends Resampling {
  /** Its place among the systems. */
  readonly baseline?: number;
  readonly worst?: number;
}

/** Each line's references, of which there may be none. */
export function referencesByLine({ references }: TestSet, countsBlank = false): string[][] {
  const counts = (text: string | null): text is string => text !== null && (countsBlank || text.trim() !== "");
  return references[0].map((_, line) => references.map((lines) => lines[line]).filter(counts));
}

export async function scoreMethod(
  method: Method,
  metric: Metric,
  testSet: TestSet,
  comparison: Comparison,
): Promise<MethodScores> {
  const { baseline, worst, resamples, seed, signal } = comparison;
  const references = referencesByLine(testSet, METHODS[method].countsBlank);
  if (references.every((texts) => texts.length === 0)) {
    throw invalidData("Every line of the reference is blank. Give a reference with one sentence a line.");
  }
  const texts = testSet.systems.map(({ lines }) => lines);
  const measured = await measure(metric, references, texts, signal);
  const series = measured.map(({ statistics }) => statistics);
  const intervals = await bootstrapIntervals(metric.corpusValue, series, comparison);
  const scoreOf = (at: number): number => metric.corpusValue(sumsOf(series[at]));
  const linesOf = (at: number) => ({ texts: texts[at], scores: measured[at].lines });

  const systems: SystemScore[] = [];
  for (const [at, { name }] of testSet.systems.entries()) {
    const score = scoreOf(at);
    const isTested = baseline !== undefined && baseline !== at;
    const fallenFrom = baseline === undefined ? undefined : linesOf(baseline);
    systems.push({
      name,
      score,
      interval: intervals[at],
      difference: isTested ? score - scoreOf(baseline) : null,
      p: isTested ? await permutationTest(metric.corpusValue, [series[at], series[baseline]], comparison) : null,
      lines: measured[at].lines,
      ...(worst && { worst: worstLines(worst, directionOf(method), testSet, linesOf(at), fallenFrom) }),
    });
    if (isOverdue()) await giveTurn();
  }
  const nrefs = testSet.references.some((lines) => lines.includes(null)) ? "var" : testSet.references.length;
  const fields = Object.entries({ method, nrefs, ...metric.signature, resamples, seed, version });
  return {
    method,
    signature: fields.map((field) => field.join(":")).join("|"),
    baseline: baseline === undefined ? null : systems[baseline].name,
    systems,
    failures: [],
    notes: [...testSet.notes, ...blankNotes(method, references), ...(metric.notes ?? [])],
  };
}

function blankNotes(method: Method, references: readonly (readonly string[])[]): string[] {
  const note = (fate: string, fits: (texts: readonly string[]) => boolean): string[] => {
    const lines = references.flatMap((texts, at) => (fits(texts) ? at + 1 : []));
    return lines.length > 0 ? [`The reference is blank on ${numberedLines(lines)}, which ${method} ${fate}.`] : [];
  };
  return [
    ...note("leaves out", (texts) => texts.length === 0),
    ...note("counts as sacreBLEU does", (texts) => texts.some((text) => !text.trim())),
  ];
}
