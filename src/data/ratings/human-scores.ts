// People's scores of systems and of their lines, as WMT, the MQM studies and mt-metrics-eval publish them.

import { option } from "../../errors.js";
import { parseScore } from "../../io/cells.js";
import { InputError } from "../../io/input.js";
import type { TableOptions } from "../../io/quoting.js";
import { forEachRow } from "../../io/table.js";
import { bareLayout, forEachLineScore, isBareScores, named, SYSTEM } from "./columns.js";

export interface HumanSystemScore {
  readonly system: string;
  readonly score: number;
}

export interface HumanSegmentScore extends HumanSystemScore {
  /** From 1. */
  readonly line: number;
}

export interface HumanSegments {
  readonly rows: readonly HumanSegmentScore[];
  /** Whether the lines are a `SID` alone, which WMT21 counts with the documents sorted by id. */
  readonly mayBeSorted?: boolean;
  /** How many lines each system has, where they are numbered only by the order of the rows. */
  readonly lineCounts?: ReadonlyMap<string, number>;
}

const HUMAN = ["score", "human", "human_score", "rating", "mqm_avg_score", "mqm_score", "mqm"];
const [RAW, STANDARD] = [
  ["RAW.SCR", "raw", "raw_score"],
  ["Z.SCR", "z", "z_score"],
];

export async function readHumanSystems(path: string, options: TableOptions = {}): Promise<HumanSystemScore[]> {
  const scores = new Map<string, number | null>();
  const needed = { system: SYSTEM, score: [...STANDARD, ...HUMAN, ...RAW] };
  const add = (row: Record<keyof typeof needed, string>): void => {
    const { system, score } = named(row);
    if (typeof scores.get(system) === "number") {
      const remedy = `Give one row a system; lines go to ${option("humanSegment")}.`;
      throw new InputError(`a second row for ${system}. ${remedy}`);
    }
    scores.set(system, parseScore(score));
  };
  await forEachRow(path, { needed, ...bareLayout(path) }, add, options);
  return [...scores].flatMap(([system, score]) => (score === null ? [] : { system, score }));
}

export async function readHumanSegments(path: string, options: TableOptions = {}): Promise<HumanSegments> {
  const rows: HumanSegmentScore[] = [];
  const lineCounts = isBareScores(path) ? new Map<string, number>() : undefined;
  const optional = { languages: ["LP"], number: ["SID"], id: ["SEGID"] };
  let languages: string | undefined;
  let mayBeSorted = false;
  await forEachLineScore(path, { score: [...RAW, ...HUMAN, ...STANDARD], optional }, options, (row, line) => {
    languages ??= row.languages;
    if (row.languages !== languages) {
      throw new InputError(`${row.languages} follows ${languages}. Keep the rows of one language pair.`);
    }
    // WMT20 has both columns, and its SID is the line.
    mayBeSorted = row.number !== undefined && row.id === undefined;
    lineCounts?.set(row.system, line());
    const score = parseScore(row.score);
    if (score !== null) rows.push({ system: row.system, line: line(), score });
  });
  return { rows, mayBeSorted, lineCounts };
}
