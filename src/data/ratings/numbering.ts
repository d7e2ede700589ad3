// Which line a human score belongs to. WMT21 numbers them with the documents sorted by id, unlike its texts.

import { invalidData } from "../../io/input.js";
import { mapInTurns } from "../../turns.js";
import { readWmtXml, segmentsOf } from "../parallel/wmt-xml.js";
import type { HumanSegmentScore } from "./human-scores.js";

/** The id of each line's document. */
export async function readDocuments(path: string): Promise<string[]> {
  const { src, ref, documents } = await readWmtXml(path);
  const segments = segmentsOf((ref.size > 0 ? ref : src).values());
  if (segments.length === 0)
    throw invalidData(`${path} has no <ref> or <src> element. Give WMT's XML of the test set.`);
  return segments.map((key) => documents.get(key) as string);
}

/**
 * The rows with the lines of the test set, or undefined if they have those already. Raters go through whole documents,
 * so the numbering is the one under which a system's rated stretches end with documents more often. A tie goes to WMT's.
 */
export async function fromSortedDocuments(
  rows: readonly HumanSegmentScore[],
  documents: readonly string[],
): Promise<HumanSegmentScore[] | undefined> {
  const sorted = [...documents.keys()].sort(
    (one, other) => Number(documents[one] > documents[other]) - Number(documents[one] < documents[other]),
  );
  const rated = new Map<string, Set<number>>();
  await mapInTurns(rows, ({ system, line }) => rated.set(system, (rated.get(system) ?? new Set<number>()).add(line)));
  const cuts = async (ids: readonly string[]): Promise<number> => {
    const isCut = (lines: Set<number>, line: number, next: number): number =>
      Number(ids[line - 1] === ids[next - 1] && !lines.has(next));
    const bySystem = await mapInTurns(rated.values(), (lines) =>
      [...lines].reduce((sum, line) => sum + isCut(lines, line, line - 1) + isCut(lines, line, line + 1), 0),
    );
    return bySystem.reduce((sum, count) => sum + count, 0);
  };
  // Ratings of single lines cut documents about as often under either numbering.
  if (2 * (await cuts(documents)) < (await cuts(sorted.map((line) => documents[line])))) return undefined;
  return mapInTurns(rows, (row) => ({ ...row, line: (sorted[row.line - 1] ?? row.line - 1) + 1 }));
}
