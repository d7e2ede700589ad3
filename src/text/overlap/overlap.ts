// What BLEU, chrF and TER have in common. Each gives the figures of sacreBLEU 2.6.

/** What a line adds to its system's score. They are summed over lines, which is all that resampling needs. */
export type Statistics = ArrayLike<number>;

export interface Overlap {
  /** How many statistics a line has. */
  readonly width: number;
  /** The settings, under the names of sacreBLEU's signature. */
  readonly signature: Readonly<Record<string, string>>;
  /** Takes a line's references first, so that the work on them is shared by all systems. */
  against(references: readonly string[]): (hypothesis: string) => Statistics;
  lineValue(statistics: Statistics): number;
  corpusValue(sums: Statistics): number;
}

/** The score of a list of lines, with one reference each. */
export function corpusScore(overlap: Overlap, hypotheses: readonly string[], references: readonly string[]): number {
  const sums = new Float64Array(overlap.width);
  for (const [line, hypothesis] of hypotheses.entries()) {
    const statistics = overlap.against([references[line]])(hypothesis);
    for (let at = 0; at < sums.length; at++) sums[at] += statistics[at];
  }
  return overlap.corpusValue(sums);
}

/** Recall counts `beta` times as much as precision. */
export function fScore(precision: number, recall: number, beta: number): number {
  if (precision <= 0 || recall <= 0) return 0;
  return ((1 + beta ** 2) * precision * recall) / (beta ** 2 * precision + recall);
}
