import { invalidData } from "../../io/input.js";
import { linesOf } from "../../io/lines.js";
import { findColumn, findHeader } from "../../io/table.js";

export type Pair = readonly [source: string, target: string];

/** A TSV file, two aligned files, or the pairs themselves. */
export type PairSource = string | { readonly source: string; readonly target: string } | Iterable<Pair>;

export interface Pairs {
  /** What messages call them. */
  readonly name: string;
  readonly sources: readonly string[];
  readonly targets: readonly string[];
}

const COLUMNS = [
  ["source", "src"],
  ["target", "tgt", "trg", "translation"],
];

export async function loadPairs(data: PairSource): Promise<Pairs> {
  if (typeof data === "string") return readTable(data);
  if (Symbol.iterator in Object(data)) return collect(data as Iterable<Pair>);
  const { source, target } = Object(data);
  if (typeof source === "string" && typeof target === "string") return readAligned(source, target);
  throw invalidData(
    "Give the pairs as a TSV file's path, as { source, target } paths, or as a list of [source, target].",
  );
}

function collect(data: Iterable<Pair>): Pairs {
  const pairs = [...data];
  const isPair = (pair: unknown): boolean =>
    Array.isArray(pair) && pair.length === 2 && pair.every((text) => typeof text === "string");
  const wrong = pairs.findIndex((pair) => !isPair(pair));
  if (wrong >= 0) throw invalidData(`Pair ${wrong + 1}: expected two strings, as in ["Thank you.", "Merci."].`);
  return { name: "the pairs", sources: pairs.map(([source]) => source), targets: pairs.map(([, target]) => target) };
}

async function readAligned(source: string, target: string): Promise<Pairs> {
  const [sources, targets] = [await linesOf(source), await linesOf(target)];
  if (sources.length !== targets.length) {
    const counts = `${source} has ${sources.length} and ${target} has ${targets.length}`;
    throw invalidData(`The files differ in their number of lines: ${counts}. Each line needs its translation.`);
  }
  return { name: `${source} and ${target}`, sources, targets };
}

/** Quotation marks are plain text, so only tabs separate. A header may pick the two columns from more. */
async function readTable(path: string): Promise<Pairs> {
  const lines = await linesOf(path);
  // A title has one cell, so the header can only be the first row that has more.
  const firstRow = lines.findIndex((line) => line.trim().includes("\t"));
  const header = findHeader(lines.slice(firstRow, firstRow + 1), COLUMNS, ["\t"]);
  const columns = header ? COLUMNS.map((names) => findColumn(header.names, names)) : [0, 1];
  const width = header ? lines[firstRow].split("\t").length : 2;
  const [sources, targets]: string[][] = [[], []];
  for (const [at, line] of lines.entries()) {
    if (!line.trim() || (header && at <= firstRow)) continue;
    const cells = line.split("\t");
    if (cells.length > Math.max(...columns) && cells.slice(width).every((cell) => !cell.trim())) {
      sources.push(cells[columns[0]]);
      targets.push(cells[columns[1]]);
    } else {
      const problem = `expected ${width} columns separated by tabs, got ${cells.length}`;
      const remedy = 'Give a source and its translation on each line, or head the columns "source" and "target".';
      throw invalidData(`${path}:${at + 1}: ${problem}. ${remedy}`);
    }
  }
  return { name: path, sources, targets };
}
