import { invalidData } from "../../io/input.js";
import { sentencesOf } from "../../io/lines.js";
import type { TableOptions } from "../../io/quoting.js";
import { type Layout, readRows, separatorsByName } from "../../io/table.js";

export type Pair = readonly [source: string, target: string];

/** A TSV or CSV file, two aligned files, or the pairs themselves. */
export type PairSource = string | { readonly source: string; readonly target: string } | Iterable<Pair>;

export interface Pairs {
  /** What messages call them. */
  readonly name: string;
  readonly sources: readonly string[];
  readonly targets: readonly string[];
}

const LAYOUT: Layout<"source" | "target", never> = {
  needed: { source: ["source", "src"], target: ["target", "tgt", "trg", "translation"] },
  unheaded: { fields: ["source", "target"], misfit },
  // Below a first pair, "source" and "target" are words to translate.
  isTitle: (line) => !line.trim().includes("\t"),
};

export async function loadPairs(data: PairSource, options: TableOptions = {}): Promise<Pairs> {
  if (typeof data === "string") return readTable(data, options);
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
  const [sources, targets] = [await sentencesOf(source), await sentencesOf(target)];
  if (sources.length !== targets.length) {
    const counts = `${source} has ${sources.length} and ${target} has ${targets.length}`;
    throw invalidData(`The files differ in their number of lines: ${counts}. Each line needs its translation.`);
  }
  return { name: `${source} and ${target}`, sources, targets };
}

async function readTable(path: string, { quoting }: TableOptions): Promise<Pairs> {
  const [sources, targets]: string[][] = [[], []];
  for await (const { row } of readRows(path, { ...LAYOUT, separators: separatorsByName(path) }, { quoting })) {
    sources.push(row.source);
    targets.push(row.target);
  }
  return { name: path, sources, targets };
}

function misfit(cells: number): string {
  const remedy =
    cells < 2
      ? "Give a source, a tab and its translation on each line."
      : `Add a first line that names all ${cells} columns, separated as they are, and call two "source" and "target".`;
  return `expected 2 columns, got ${cells}. ${remedy}`;
}
