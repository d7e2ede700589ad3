// Fits the weights of the score `meaning` to people's ratings, and tests each file's fit on the other files.

import { basename } from "node:path";
import yargs from "yargs";
import { readRows } from "../src/io/table.js";
import { TRANSLATION_BETA } from "../src/metrics/defaults.js";
import { type Features, featuresAgainst } from "../src/metrics/meaning/features.js";
import { builtInLexicon } from "../src/metrics/meaning/lexicon.js";
import { combine, TRANSLATION_WEIGHTS, type Weights } from "../src/metrics/meaning/weights.js";
import { mean, pearson } from "../src/metrics/statistics.js";
import { chrf } from "../src/text/overlap/chrf.js";
import { corpusScore } from "../src/text/overlap/overlap.js";

/** The rated lines of one language pair in one file. */
interface Group {
  readonly file: string;
  readonly languages: string;
  readonly lines: { readonly features: Features; readonly chrf: number; readonly human: number }[];
}

const LAYOUT = {
  needed: { languages: ["languages"], reference: ["reference"], translation: ["translation"], score: ["score"] },
};
const START: Weights = {
  ...TRANSLATION_WEIGHTS,
  agreements: { words: 0.25, phrases: 0.25, order: 0.25, characters: 0.25 },
  faults: { unknown: 0, added: 0, short: 0 },
};
const STEPS = [0.16, 0.08, 0.04, 0.02, 0.01];

const { ratings } = yargs(process.argv.slice(2))
  .scriptName("npm run fit:meaning --")
  .option("ratings", {
    type: "string",
    array: true,
    demandOption: true,
    describe: "Plain TSV with the columns languages (such as de-en), reference, translation and score",
  })
  .strict()
  .parseSync();

async function groupsIn(file: string): Promise<Group[]> {
  const [lexicon, groups] = [await builtInLexicon(), new Map<string, Group>()];
  for await (const { row } of readRows(file, LAYOUT, { quoting: "plain" })) {
    const { languages, reference, translation } = row;
    const group = groups.get(languages) ?? { file, languages, lines: [] };
    groups.set(languages, group);
    group.lines.push({
      features: await featuresAgainst(reference, lexicon, TRANSLATION_BETA)(translation),
      chrf: corpusScore(chrf(), [translation], [reference]),
      human: Number(row.score),
    });
  }
  return [...groups.values()];
}

/** The mean of the groups' Pearson, by chrF if there are no weights. */
function agreement(groups: readonly Group[], weights?: Weights): number {
  const scoreOf = (line: Group["lines"][number]): number => (weights ? combine(line.features, weights) : line.chrf);
  return mean(
    groups.map(
      ({ lines }) =>
        pearson(
          lines.map(scoreOf),
          lines.map(({ human }) => human),
        ) ?? 0,
    ),
  );
}

/** All weights one step away. They stay between 0 and 1, so that no feature can count the wrong way. */
function neighbours(weights: Weights, step: number): Weights[] {
  return (["agreements", "faults"] as const).flatMap((kind) =>
    Object.entries(weights[kind]).flatMap(([name, weight]) =>
      [weight - step, weight + step].map((moved) => ({
        ...weights,
        [kind]: { ...weights[kind], [name]: Math.min(Math.max(rounded(moved), 0), 1) },
      })),
    ),
  );
}

/** A compass search, which needs no gradient and suits so few weights. */
function fit(groups: readonly Group[]): Weights {
  let best = { weights: START, value: agreement(groups, START) };
  for (const step of STEPS) {
    for (let before: unknown; before !== best; ) {
      before = best;
      for (const weights of neighbours(best.weights, step)) {
        const value = agreement(groups, weights);
        if (value > best.value) best = { weights, value };
      }
    }
  }
  return normalised(best.weights);
}

/** Only the ratios of the agreements' weights count. */
function normalised(weights: Weights): Weights {
  const total = Object.values(weights.agreements).reduce((sum, weight) => sum + weight);
  const shares = Object.entries(weights.agreements).map(([name, weight]) => [name, rounded(weight / total)]);
  return { ...weights, agreements: Object.fromEntries(shares) };
}

function rounded(weight: number): number {
  return Number(weight.toFixed(2));
}

function report(fittedOn: string, weights: Weights, groups: readonly Group[]): void {
  const nameOf = ({ file, languages }: Group): string =>
    `${basename(file)}, ${languages.endsWith("-en") ? "into English" : "other languages"}`;
  for (const name of new Set(groups.map(nameOf))) {
    const own = groups.filter((group) => nameOf(group) === name);
    const [ours, theirs] = [agreement(own, weights), agreement(own)].map((value) => value.toFixed(3));
    console.log(`Fitted on ${fittedOn}, Pearson on ${name}: ${ours}, and chrF ${theirs}`);
  }
}

const groups = (await Promise.all(ratings.map(groupsIn))).flat();
for (const path of ratings) {
  const [own, others] = [true, false].map((isOwn) => groups.filter(({ file }) => (file === path) === isOwn));
  report(basename(path), fit(own), others);
}
const weights = fit(groups);
report("all", weights, groups);
console.log("For TRANSLATION_WEIGHTS in src/metrics/meaning/weights.ts:", weights);
