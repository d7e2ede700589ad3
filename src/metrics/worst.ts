import type { TestSet } from "../data/parallel/test-set.js";
import type { WorstLine } from "./results.js";

/** A system's translations, and their scores. */
export interface ScoredLines {
  readonly texts: readonly string[];
  readonly scores: readonly (number | null)[];
}

/** The lines that score worst, or with a baseline those that fell most against it. `direction` is -1 for TER. */
export function worstLines(
  count: number,
  direction: number,
  { references, source }: TestSet,
  { texts, scores }: ScoredLines,
  baseline?: ScoredLines,
): WorstLine[] {
  const merit = (at: number): number => direction * ((scores[at] as number) - (baseline?.scores[at] ?? 0));
  return [...scores.keys()]
    .filter((at) => scores[at] !== null && (!baseline || merit(at) < 0))
    .sort((one, other) => merit(one) - merit(other))
    .slice(0, count)
    .map((at) => ({
      line: at + 1,
      score: scores[at] as number,
      text: texts[at],
      references: references.flatMap((lines) => lines[at] ?? []),
      ...(source && { source: source[at] }),
      ...(baseline && { baseline: { score: baseline.scores[at] as number, text: baseline.texts[at] } }),
    }));
}
