// A metric's scores of systems and their lines, as `dynctx score` writes them.

import { parseScore, textOfCell, tsvCell } from "../../io/cells.js";
import { writeAtomically } from "../../io/files.js";
import { InputError, invalidData } from "../../io/input.js";
import type { TableOptions } from "../../io/quoting.js";
import { mapInTurns } from "../../turns.js";
import { forEachLineScore } from "./columns.js";

export interface SystemLines {
  readonly name: string;
  /** If absent, the mean of its lines. */
  readonly score?: number;
  /** Null for a line that was left out. */
  readonly lines: readonly (number | null)[];
}

export interface ScoreTable<System extends SystemLines = SystemLines> {
  readonly systems: readonly System[];
  readonly lowerIsBetter?: boolean;
}

export function writeScores(
  path: string,
  { systems, lowerIsBetter }: ScoreTable<Required<SystemLines>>,
): Promise<void> {
  const [heading, better] = lowerIsBetter ? ["\tbetter", "\tlower"] : ["", ""];
  const parts = function* (): Generator<string> {
    yield `system\tline\tscore\tsystem_score${heading}\n`;
    for (const { name, score, lines } of systems) {
      const [before, after] = [`${tsvCell(name)}\t`, `\t${score}${better}\n`];
      yield lines.map((value, at) => `${before}${at + 1}\t${value ?? ""}${after}`).join("");
    }
  };
  return writeAtomically(path, parts());
}

export async function readScores(path: string, options: TableOptions = {}): Promise<ScoreTable> {
  const read = new Map<string, { score?: number; lines: Map<number, number | null> }>();
  const columns = { score: ["score"], optional: { whole: ["system_score"], better: ["better"] } };
  let lowerIsBetter = false;
  await forEachLineScore(path, columns, options, (row, lineOf) => {
    const line = lineOf();
    const system = read.get(row.system) ?? { score: parseScore(row.whole ?? "") ?? undefined, lines: new Map() };
    if (system.lines.has(line)) throw new InputError(`a second score for line ${line} of ${row.system}. Keep one.`);
    system.lines.set(line, parseScore(row.score));
    read.set(row.system, system);
    lowerIsBetter ||= row.better?.toLowerCase() === "lower";
  });
  const systems = await mapInTurns(read, ([name, { score, lines }]) => ({
    name: textOfCell(name),
    score,
    lines: Array.from({ length: lines.size }, (_, at) => {
      const value = lines.get(at + 1);
      if (value !== undefined) return value;
      throw invalidData(`${path}: ${name} has no row for line ${at + 1}. Give every line.`);
    }),
  }));
  return { systems, lowerIsBetter };
}
