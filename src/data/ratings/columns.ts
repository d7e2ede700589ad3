// What the tables of a metric's scores and of people's share.

import { parseLineNumber } from "../../io/cells.js";
import { endingOf } from "../../io/files.js";
import { InputError } from "../../io/input.js";
import type { TableOptions } from "../../io/quoting.js";
import { forEachRow, type Row, SEPARATORS_AND_SPACE as separators } from "../../io/table.js";

export const SYSTEM = ["SYS", "system", "system_name", "name", "model"];
const LINE = ["SID", "line", "segment", "seg_id", "segment_id"];

/** mt-metrics-eval's `.seg.score` and `.sys.score` have no header, and a system and a score on each row. */
export function isBareScores(path: string): boolean {
  return endingOf(path) === ".score";
}

export function named<Rated extends { readonly system: string }>(row: Rated): Rated {
  if (row.system) return row;
  throw new InputError("the system's name is missing. Give it on every row.");
}

export function bareLayout(path: string) {
  const misfit = (cells: number): string => `expected a system and its score, but the row has ${cells} columns.`;
  return { separators, unheaded: isBareScores(path) ? { fields: ["system", "score"] as const, misfit } : undefined };
}

/** Visits a table with a row for each system and line. Bare scores number a system's lines by the order of its rows. */
export function forEachLineScore<Optional extends string>(
  path: string,
  columns: { readonly score: readonly string[]; readonly optional: Readonly<Record<Optional, readonly string[]>> },
  options: TableOptions,
  visit: (row: Row<"system" | "score", Optional>, line: () => number) => void,
): Promise<void> {
  const { score, optional } = columns;
  const needed = { system: SYSTEM, score };
  if (!isBareScores(path)) {
    const layout = { needed: { ...needed, line: LINE }, optional, separators };
    return forEachRow(path, layout, (row) => visit(named(row), () => parseLineNumber(row.line)), options);
  }
  const counts = new Map<string, number>();
  const count = (row: Row<"system" | "score", Optional>): void => {
    const line = (counts.get(row.system) ?? 0) + 1;
    counts.set(row.system, line);
    visit(named(row), () => line);
  };
  return forEachRow(path, { needed, optional, ...bareLayout(path) }, count, options);
}
