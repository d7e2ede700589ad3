// Lines up people's scores of lines with a metric's.

import type { HumanSegmentScore, HumanSegments } from "../data/ratings/human-scores.js";
import type { SystemLines } from "../data/ratings/score-tables.js";
import { option } from "../errors.js";
import { invalidData } from "../io/input.js";
import { giveTurn, isOverdue, mapInTurns } from "../turns.js";
import type { Rating } from "./kendall.js";
import { numberedLines } from "./wording.js";

export interface Sides {
  /** What messages call the human scores. */
  readonly place: string;
  readonly scoredAs: ReadonlyMap<string, SystemLines>;
  /** -1 if the metric's lower scores are better. */
  readonly direction: number;
  readonly testSet?: string;
}

const OTHER_SET = "Give the human scores of the same test set.";

/** The ratings on each line, in the lines' order. Several human scores for one system's line are averaged. */
export async function ratingsByLine(
  human: HumanSegments,
  sides: Sides,
): Promise<{ lines: Rating[][]; notes: string[] }> {
  const { place, scoredAs, direction } = sides;
  for (const [name, count] of human.lineCounts ?? []) {
    const scored = scoredAs.get(name)?.lines.length ?? count;
    if (scored !== count)
      throw invalidData(`${place}: ${name} has ${count} lines, but ${scored} were scored. ${OTHER_SET}`);
  }
  const { rows, notes } = await renumbered(human, sides);
  const byLine: Map<SystemLines, { human: number; raters: number; metric: number }>[] = [];
  const unscored = new Set<number>();
  for (const { system, line, score } of rows) {
    if (isOverdue()) await giveTurn();
    const scored = scoredAs.get(system);
    if (!scored) continue;
    const metric = scored.lines[line - 1];
    if (metric === undefined) {
      const problem = `line ${line} of ${system} is rated, but only ${scored.lines.length} were scored`;
      throw invalidData(`${place}: ${problem}. ${OTHER_SET}`);
    }
    if (metric === null) {
      unscored.add(line);
      continue;
    }
    byLine[line] ??= new Map();
    const rating = byLine[line].get(scored) ?? { human: 0, raters: 0, metric: direction * metric };
    rating.human += (score - rating.human) / ++rating.raters;
    byLine[line].set(scored, rating);
  }
  if (unscored.size > 0) {
    notes.push(`Left out for lack of a metric's scores: ${numberedLines([...unscored].sort((a, b) => a - b))}.`);
  }
  return { lines: await mapInTurns(byLine, (rated) => [...(rated?.values() ?? [])]), notes };
}

async function renumbered(
  { rows, mayBeSorted }: HumanSegments,
  { place, scoredAs, testSet }: Sides,
): Promise<{ rows: readonly HumanSegmentScore[]; notes: string[] }> {
  if (testSet === undefined) {
    const doubt = `The lines of ${place} could not be checked, and SID was taken for the line's number`;
    const remedy = `WMT21's counts with the documents sorted by id: for those, give the XML as ${option("testSet")}.`;
    return { rows, notes: mayBeSorted ? [`${doubt}. ${remedy}`] : [] };
  }
  const { readDocuments, fromSortedDocuments } = await import("../data/ratings/numbering.js");
  const documents = await readDocuments(testSet);
  for (const { name, lines } of scoredAs.values()) {
    if (lines.length === documents.length) continue;
    const problem = `${testSet} has ${documents.length} lines, but ${lines.length} of ${name} were scored`;
    throw invalidData(`${problem}. Give the XML of the same test set.`);
  }
  if (!mayBeSorted) return { rows, notes: [] };
  const moved = await fromSortedDocuments(rows, documents);
  const order = moved ? "sorted by id, as WMT21 does" : "in their order, which fits the rated stretches far better";
  return { rows: moved ?? rows, notes: [`SID in ${place} was counted with the documents ${order}.`] };
}
