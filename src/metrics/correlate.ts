// Agreement of a metric with people, as the WMT20 metrics task measures it.

import { z } from "zod";
import {
  type HumanSegmentScore,
  type HumanSystemScore,
  readHumanSegments,
  readHumanSystems,
  readScores,
  type SystemLines,
} from "../data/ratings/score-tables.js";
import { DynctxError } from "../errors.js";
import { checkOptions, optionError } from "../options.js";
import { BOOTSTRAP_OPTIONS, type BootstrapOptions, type Interval } from "./bootstrap.js";
import { DEFAULTS } from "./defaults.js";
import { kendall, type Rating } from "./kendall.js";
import { mean, pearson, pearsonInterval } from "./statistics.js";
import { matchNames } from "./system-names.js";

export interface CorrelateOptions extends BootstrapOptions {
  /** A file that `dynctx score` wrote, or what `score` returned. */
  readonly scores: string | { readonly systems: readonly SystemLines[] };
  readonly humanSystem?: string | readonly HumanSystemScore[];
  readonly humanSegment?: string | readonly HumanSegmentScore[];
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
  /** Sentences that say which systems were left out, and why a figure is null. */
  readonly notes: readonly string[];
}

const optionsSchema = z.object({
  ...BOOTSTRAP_OPTIONS,
  exclude: z.array(z.string()).default([]),
  threshold: z.number().min(0).default(DEFAULTS.threshold),
});
const systemRow = z.object({ system: z.string(), score: z.number() });
const dataSchema = z.object({
  scores: z
    .object({
      systems: z.array(z.object({ name: z.string(), score: z.number().optional(), lines: z.array(z.number()).min(1) })),
    })
    .optional(),
  humanSystem: z.array(systemRow).optional(),
  humanSegment: z.array(systemRow.extend({ line: z.int().min(1) })).optional(),
});

export async function correlate(options: CorrelateOptions): Promise<Correlation> {
  const { exclude, ...settings } = checkOptions(optionsSchema, options);
  const { scores, humanSystem, humanSegment } = options;
  if (humanSystem === undefined && humanSegment === undefined) {
    throw optionError("humanSystem", "give it, --human-segment, or both.");
  }
  if (!scores) throw optionError("scores", "give a file of scores.");
  checkOptions(
    dataSchema,
    Object.fromEntries(Object.entries(options).filter(([, value]) => typeof value !== "string")),
  );
  const [systems, bySystem, bySegment] = await Promise.all([
    typeof scores === "string" ? readScores(scores) : scores.systems,
    typeof humanSystem === "string" ? readHumanSystems(humanSystem) : humanSystem,
    typeof humanSegment === "string" ? readHumanSegments(humanSegment) : humanSegment,
  ]);
  const { scoredAs, notes } = matchNames(systems, { system: bySystem, segment: bySegment }, exclude);

  const points = (bySystem ?? []).flatMap(({ system, score: human }) => {
    const scored = scoredAs.get(system);
    return scored ? [{ name: scored.name, score: scored.score ?? mean(scored.lines), human }] : [];
  });
  const r =
    points.length < 3
      ? null
      : pearson(
          points.map(({ score }) => score),
          points.map(({ human }) => human),
        );
  if (bySystem && r === null) notes.push("No Pearson: it needs three systems, and scores that differ.");

  const place = typeof humanSegment === "string" ? humanSegment : "humanSegment";
  const ranking = await kendall(ratingsByLine(bySegment ?? [], scoredAs, place), settings);
  if (bySegment && ranking.pairs === 0) {
    notes.push(`No τ: no two human scores on a line differ by ${settings.threshold}. Set --threshold for their scale.`);
  }
  return {
    pearson: r,
    pearsonInterval: r === null ? null : pearsonInterval(r, points.length),
    systems: points,
    ...ranking,
    notes,
  };
}

/** Several human scores for one system's line are averaged. */
function ratingsByLine(
  rows: readonly HumanSegmentScore[],
  scoredAs: ReadonlyMap<string, SystemLines>,
  place: string,
): Rating[][] {
  const lines = new Map<number, Map<SystemLines, number[]>>();
  for (const { system, line, score } of rows) {
    const scored = scoredAs.get(system);
    if (!scored) continue;
    if (line > scored.lines.length) {
      const problem = `line ${line} of ${system} is rated, but only ${scored.lines.length} were scored`;
      throw new DynctxError("INVALID_DATA", `${place}: ${problem}. Give the human scores of the same test set.`);
    }
    const rated = lines.get(line) ?? new Map<SystemLines, number[]>();
    const ratings = rated.get(scored) ?? [];
    ratings.push(score);
    lines.set(line, rated.set(scored, ratings));
  }
  return [...lines]
    .sort(([one], [other]) => one - other)
    .map(([line, rated]) => [...rated].map(([scored, all]) => ({ human: mean(all), metric: scored.lines[line - 1] })));
}
