// Agreement of a metric with people, as the WMT20 metrics task measures it.

import { z } from "zod";
import {
  type HumanSegmentScore,
  type HumanSystemScore,
  readHumanSegments,
  readHumanSystems,
} from "../data/ratings/human-scores.js";
import { readScores, type ScoreTable, type SystemLines } from "../data/ratings/score-tables.js";
import { type OptionSpelling, option, spellOptions, unlessAborted } from "../errors.js";
import type { TableOptions } from "../io/quoting.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { SIGNAL_OPTION } from "../option-types.js";
import { checkOptions, optionError } from "../options.js";
import { giveTurn, isOverdue, mapInTurns } from "../turns.js";
import { DEFAULTS } from "./defaults.js";
import { kendall } from "./kendall.js";
import { METHODS, type Method } from "./methods.js";
import { ratingsByLine } from "./ratings.js";
import { type Interval, RESAMPLING_OPTIONS, type ResamplingOptions } from "./resampling.js";
import { mean, pearson, pearsonInterval } from "./statistics.js";
import { matchNames } from "./system-names.js";

export interface CorrelateOptions extends ResamplingOptions, TableOptions {
  /** A file that `dynctx score` wrote, or what `score` returned. */
  readonly scores: string | { readonly systems: readonly SystemLines[]; readonly method?: Method };
  readonly humanSystem?: string | readonly HumanSystemScore[];
  readonly humanSegment?: string | readonly HumanSegmentScore[];
  /** WMT's XML of the test set, by which the human scores' lines are found. */
  readonly testSet?: string;
  /** For another program's scores. Those of `score` tell it themselves. */
  readonly lowerIsBetter?: boolean;
  /** Systems to leave out. */
  readonly exclude?: readonly string[];
  /** The least difference of two human scores on a line that makes them a pair. */
  readonly threshold?: number;
}

export interface SystemPoint {
  readonly name: string;
  readonly score: number;
  readonly human: number;
}

export interface Correlation {
  /** Over systems. Null without `humanSystem`, with fewer than three systems, or if one side ties throughout. */
  readonly pearson: number | null;
  readonly pearsonInterval: Interval | null;
  readonly systems: readonly SystemPoint[];
  /** Over pairs of systems on a line. Null without `humanSegment`, or without pairs. */
  readonly kendall: number | null;
  readonly kendallInterval: Interval | null;
  readonly kendallVariant: string;
  readonly pairs: number;
  /** If so, the metric's scores were negated, so that agreement is positive as for any other. */
  readonly lowerIsBetter: boolean;
  /** Sentences that say which systems were left out, and why a figure is null. */
  readonly notes: readonly string[];
}

// Lists may be long, so `checkedList` goes through them a piece at a time.
const list = z.custom<readonly unknown[]>(Array.isArray, "expected a path or a list");
const OPTIONS = {
  ...RESAMPLING_OPTIONS,
  scores: z.union([z.string().min(1), z.looseObject({ systems: list })], "give a file of scores"),
  humanSystem: z.union([z.string(), list], "expected a path or a list").optional(),
  humanSegment: z.union([z.string(), list], "expected a path or a list").optional(),
  testSet: z.string().optional(),
  lowerIsBetter: z.boolean().optional(),
  exclude: z.array(z.string()).default([]),
  threshold: z.number().min(0).default(DEFAULTS.threshold),
  ...TABLE_OPTIONS,
  ...SIGNAL_OPTION,
};
const systemRow = z.object({ system: z.string(), score: z.number() });
const ITEMS = {
  scores: z.object({ name: z.string(), score: z.number().optional(), lines: z.array(z.number().nullable()).min(1) }),
  humanSystem: systemRow,
  humanSegment: systemRow.extend({ line: z.int().min(1) }),
};

export function correlate(options: CorrelateOptions): Promise<Correlation> {
  return correlateSpelled(options);
}

/** `spell` names the options in the notes. */
export async function correlateSpelled(options: CorrelateOptions, spell?: OptionSpelling): Promise<Correlation> {
  const { exclude, threshold, testSet, resamples, seed, signal } = checkOptions(OPTIONS, options);
  const { humanSystem, humanSegment } = options;
  if (humanSystem === undefined && humanSegment === undefined) {
    throw optionError("humanSystem", `give it, ${option("humanSegment")}, or both.`);
  }
  const { table, bySystem, bySegment } = await unlessAborted(load(options), signal);
  const lowerIsBetter = Boolean(options.lowerIsBetter || table.lowerIsBetter);
  const direction = lowerIsBetter ? -1 : 1;
  const rated = { system: await namesIn(bySystem), segment: await namesIn(bySegment?.rows) };
  const { scoredAs, notes } = await matchNames(table.systems, rated, exclude);
  if (lowerIsBetter) notes.push("The metric's lower scores are better, so they were negated.");

  const points = await pointsOf(bySystem ?? [], scoredAs);
  const [scores, humans] = [points.map(({ score }) => direction * score), points.map(({ human }) => human)];
  const r = points.length < 3 ? null : pearson(scores, humans);
  if (bySystem && r === null) notes.push("No Pearson: it needs three systems, and scores that differ.");

  const place = typeof humanSegment === "string" ? humanSegment : "humanSegment";
  const ratings = await ratingsByLine(bySegment ?? { rows: [] }, { place, scoredAs, direction, testSet });
  const ranking = await kendall(ratings.lines, threshold, { resamples, seed, signal });
  notes.push(...ratings.notes);
  const remedy = `Set ${option("threshold")} for their scale.`;
  if (bySegment && ranking.pairs === 0) {
    notes.push(`No τ: no two human scores on a line differ by ${threshold}. ${remedy}`);
  } else if (options.threshold === undefined && bySegment?.rows.some(({ score }) => score < 0 || score > 100)) {
    notes.push(`A threshold of ${threshold} suits human scores from 0 to 100, which these are not. ${remedy}`);
  }
  return {
    pearson: r,
    pearsonInterval: r === null ? null : pearsonInterval(r, points.length),
    systems: points,
    ...ranking,
    lowerIsBetter,
    notes: notes.map((note) => spellOptions(note, spell)),
  };
}

async function load({ scores, humanSystem, humanSegment, quoting }: CorrelateOptions) {
  const table: ScoreTable =
    typeof scores === "string"
      ? await readScores(scores, { quoting })
      : {
          systems: await checkedList("scores", scores.systems),
          lowerIsBetter: scores.method && METHODS[scores.method]?.lowerIsBetter,
        };
  const bySystem =
    typeof humanSystem === "string"
      ? await readHumanSystems(humanSystem, { quoting })
      : humanSystem && (await checkedList("humanSystem", humanSystem));
  const bySegment =
    typeof humanSegment === "string"
      ? await readHumanSegments(humanSegment, { quoting })
      : humanSegment && { rows: await checkedList("humanSegment", humanSegment) };
  return { table, bySystem, bySegment };
}

async function checkedList<Item>(name: keyof typeof ITEMS, items: readonly Item[]): Promise<readonly Item[]> {
  for (const [at, item] of items.entries()) {
    const [issue] = ITEMS[name].safeParse(item).error?.issues ?? [];
    if (issue) throw optionError(name, `${[`item ${at + 1}`, ...issue.path].join(", ")}: ${issue.message}.`);
    if (isOverdue()) await giveTurn();
  }
  return items;
}

async function namesIn(rows?: readonly HumanSystemScore[]): Promise<Set<string> | undefined> {
  const names = new Set<string>();
  await mapInTurns(rows ?? [], ({ system }) => names.add(system));
  return rows && names;
}

async function pointsOf(rows: readonly HumanSystemScore[], scoredAs: ReadonlyMap<string, SystemLines>) {
  const points = await mapInTurns(rows, ({ system, score: human }): SystemPoint | undefined => {
    const scored = scoredAs.get(system);
    return (
      scored && { name: scored.name, score: scored.score ?? mean(scored.lines.filter((line) => line !== null)), human }
    );
  });
  return points.filter((point) => point !== undefined);
}
