// Scores of systems and of their lines: a metric's, as `dynctx score` writes them, and people's.

import { parseLineNumber, parseScore, tsvCell } from "../../io/cells.js";
import { writeAtomically } from "../../io/files.js";
import { InputError, invalidData } from "../../io/input.js";
import { forEachRow, SEPARATORS_AND_SPACE as separators } from "../../io/table.js";

export interface SystemLines {
  readonly name: string;
  /** If absent, the mean of its lines. */
  readonly score?: number;
  readonly lines: readonly number[];
}

export interface HumanSystemScore {
  readonly system: string;
  readonly score: number;
}

export interface HumanSegmentScore extends HumanSystemScore {
  /** From 1. */
  readonly line: number;
}

const SYSTEM = ["SYS", "system", "system_name", "name", "model"];
const LINE = ["SID", "line", "segment", "seg_id", "segment_id"];
const HUMAN = ["score", "human", "human_score", "rating"];
const [RAW, STANDARD] = [
  ["RAW.SCR", "raw", "raw_score"],
  ["Z.SCR", "z", "z_score"],
];

export function writeScores(path: string, systems: readonly Required<SystemLines>[]): Promise<void> {
  const rowsOf = ({ name, score, lines }: Required<SystemLines>): string => {
    const [before, after] = [`${tsvCell(name)}\t`, `\t${score}\n`];
    return lines.map((value, at) => `${before}${at + 1}\t${value}${after}`).join("");
  };
  return writeAtomically(path, ["system\tline\tscore\tsystem_score\n", ...systems.map(rowsOf)]);
}

export async function readScores(path: string): Promise<SystemLines[]> {
  const systems = new Map<string, { score?: number; lines: Map<number, number> }>();
  const columns = { needed: { system: SYSTEM, line: LINE, score: ["score"] }, optional: { whole: ["system_score"] } };
  await forEachRow(path, { ...columns, separators }, (row) => {
    const [line, score] = [parseLineNumber(row.line), parseScore(row.score)];
    const system = systems.get(row.system) ?? { score: parseScore(row.whole ?? "") ?? undefined, lines: new Map() };
    if (score === null) throw new InputError("the score is missing. Give every line of every system a score.");
    if (system.lines.has(line)) throw new InputError(`a second score for line ${line} of ${row.system}. Keep one.`);
    system.lines.set(line, score);
    systems.set(row.system, system);
  });
  return [...systems].map(([name, { score, lines }]) => ({
    name,
    score,
    lines: Array.from({ length: lines.size }, (_, at) => {
      const value = lines.get(at + 1);
      if (value !== undefined) return value;
      throw invalidData(`${path}: ${name} has no score for line ${at + 1}. Give every line.`);
    }),
  }));
}

export async function readHumanSystems(path: string): Promise<HumanSystemScore[]> {
  const scores = new Map<string, number>();
  const columns = { needed: { system: SYSTEM, score: [...STANDARD, ...HUMAN, ...RAW] }, optional: {} };
  await forEachRow(path, { ...columns, separators }, (row) => {
    const score = parseScore(row.score);
    if (scores.has(row.system)) {
      throw new InputError(`a second row for ${row.system}. Give one row a system; lines go to --human-segment.`);
    }
    if (score !== null) scores.set(row.system, score);
  });
  return [...scores].map(([system, score]) => ({ system, score }));
}

export async function readHumanSegments(path: string): Promise<HumanSegmentScore[]> {
  const scores: HumanSegmentScore[] = [];
  const needed = { system: SYSTEM, line: LINE, score: [...RAW, ...HUMAN, ...STANDARD] };
  let languages: string | undefined;
  await forEachRow(path, { needed, optional: { languages: ["LP"] }, separators }, (row) => {
    languages ??= row.languages;
    if (row.languages !== languages) {
      throw new InputError(`${row.languages} follows ${languages}. Keep the rows of one language pair.`);
    }
    const score = parseScore(row.score);
    if (score !== null) scores.push({ system: row.system, line: parseLineNumber(row.line), score });
  });
  return scores;
}
