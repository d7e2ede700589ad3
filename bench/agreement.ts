// Prints the tables of docs/scoring.md: how well each method agrees with people, and what small edits cost.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { correlate, type Method, score, similarities } from "dynctx";
import yargs from "yargs";
import { type Edit, sentencesWith } from "./edits.js";
import { testSetIn } from "./inputs.js";
import { printHeader, printRow } from "./table.js";

const EPOCHS = { trained: undefined, untrained: 0 };
type Encoder = keyof typeof EPOCHS;

const ROWS: readonly (readonly [Method, Encoder?])[] = [
  ["meaning"],
  ["bleu"],
  ["chrf"],
  ["chrf++"],
  ["aligned"],
  ...(["aligned", "mean", "context"] as const).flatMap((method) => [
    [method, "trained"] as const,
    [method, "untrained"] as const,
  ]),
];

const args = yargs(process.argv.slice(2))
  .scriptName("npm run bench:agreement --")
  .options({
    wmt: {
      type: "string",
      array: true,
      demandOption: true,
      describe: "Folders with source.txt, reference.txt, systems/, human-system.csv and human-segment.csv",
    },
    sts: {
      type: "string",
      array: true,
      default: [],
      describe:
        "For each folder, rated pairs in its references' language: CSV of three columns, or JSON Lines with label",
    },
    ranked: {
      type: "string",
      array: true,
      default: [],
      describe: "Gzipped plain TSV with the columns reference, better and worse, for the methods without an encoder",
    },
    encoders: { type: "boolean", default: true, describe: "Includes the rows that train a model" },
    models: { type: "string", default: "out/agreement", describe: "Where models are kept, and reused from" },
    threads: { type: "number" },
  })
  .check(({ wmt, sts }) => sts.length <= wmt.length || "Each --sts file takes its models from one --wmt folder.")
  .strict()
  .parseSync();
const { threads } = args;

function testSet(folder: string) {
  const { reference, systems } = testSetIn(folder);
  return { references: [reference], source: join(folder, "source.txt"), systems, threads };
}

async function modelOf(folder: string, encoder: Encoder): Promise<string> {
  const saveModel = join(args.models, `${basename(folder)}.${encoder}.safetensors`);
  const set = testSet(folder);
  if (!existsSync(saveModel)) await score({ ...set, systems: set.references, saveModel, epochs: EPOCHS[encoder] });
  return saveModel;
}

async function onTranslations(folder: string, method: Method, model?: string) {
  const scores = await score({ ...testSet(folder), method, model, resamples: 0 });
  const { humanSystem, humanSegment } = testSetIn(folder);
  return correlate({ scores, humanSystem, humanSegment, resamples: 0 });
}

/** Pearson over pairs, each of which stands as a system of one line. */
async function onPairs(path: string, method: Method, model?: string): Promise<number | null> {
  const text = readFileSync(path, "utf8").trim();
  const labels: number[] = path.endsWith(".csv")
    ? parse(text).map((cells) => Number(cells[2]))
    : text.split("\n").map((line) => JSON.parse(line).label);
  const systems = (await similarities(path, { method, model, threads })).map((value, at) => ({
    name: `${at}`,
    lines: [value],
  }));
  const humanSystem = labels.map((label, at) => ({ system: `${at}`, score: label }));
  return (await correlate({ scores: { systems }, humanSystem })).pearson;
}

async function lineScores(method: Method, reference: string[], lines: string[]): Promise<number[]> {
  const { systems } = await score({ method, references: [reference], systems: { lines }, resamples: 0 });
  return systems[0].lines as number[];
}

/** τ as `correlate` has it: a tie is discordant. */
async function onRanked(path: string, method: Method): Promise<number> {
  const rows: Record<string, string>[] = parse(gunzipSync(readFileSync(path)), {
    delimiter: "\t",
    quote: false,
    columns: true,
  });
  const column = (name: string): string[] => rows.map((row) => row[name]);
  const better = await lineScores(method, column("reference"), column("better"));
  const worse = await lineScores(method, column("reference"), column("worse"));
  return meanOf(better.map((value, at) => (value > worse[at] ? 1 : -1)));
}

/** The mean score after each edit, and in how many sentences it is lower than after the synonym. */
async function onEdits(method: Method): Promise<string[]> {
  const after = (edit: Edit): Promise<number[]> => lineScores(method, sentencesWith(), sentencesWith(edit));
  const [synonym, ...others] = await Promise.all([after("synonym"), after("number"), after("negation")]);
  const lower = (values: number[]): number => values.filter((value, at) => value < synonym[at]).length;
  return [
    shown(meanOf(synonym)),
    ...others.map((values) => `${shown(meanOf(values))} (${lower(values)} of ${values.length})`),
  ];
}

const meanOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / values.length;
const shown = (value: number | null): string => value?.toFixed(3) ?? "none";

mkdirSync(args.models, { recursive: true });
const header = [
  "Method",
  "Encoder",
  ...[...args.wmt, ...args.ranked].map((path) => basename(path)),
  "Mean τ",
  ...args.sts.map((path) => basename(path)),
];
printHeader(header);
for (const [method, encoder] of ROWS.filter(([, encoder]) => args.encoders || !encoder)) {
  const [translations, pairs]: string[][] = [[], []];
  const taus: number[] = [];
  for (const [at, folder] of args.wmt.entries()) {
    const model = encoder && (await modelOf(folder, encoder));
    const { kendall, pearson } = await onTranslations(folder, method, model);
    taus.push(kendall ?? Number.NaN);
    translations.push(`${shown(kendall)} (${shown(pearson)})`);
    if (at < args.sts.length) pairs.push(shown(await onPairs(args.sts[at], method, model)));
  }
  for (const path of args.ranked) {
    const tau = encoder ? null : await onRanked(path, method);
    if (tau !== null) taus.push(tau);
    translations.push(shown(tau));
  }
  const mean = taus.length === translations.length ? meanOf(taus) : null;
  printRow([`\`${method}\``, encoder ?? "none", ...translations, shown(mean), ...pairs]);
}

console.log();
printHeader(["Method", "Synonym", "Another number", "An added not"]);
for (const method of ["meaning", "aligned", "chrf"] as const) printRow([`\`${method}\``, ...(await onEdits(method))]);
