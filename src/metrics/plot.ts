// The scatter plot of systems: a metric's score against people's.

import { checkArgument } from "../options.js";
import { COLOURS, dot, FONT, grid, line, type Point, svg, text } from "../report/chart.js";
import type { Correlation } from "./correlate.js";
import { covariance, mean } from "./statistics.js";

const [WIDTH, HEIGHT] = [800, 560];
const AREA = { left: 76, right: WIDTH - 28, top: 56, bottom: HEIGHT - 60 };
const [LETTER_WIDTH, RADIUS, LONGEST_LABEL] = [7, 4, 36];
/** More labels than this would hide each other and the points. */
const MOST_LABELS = 100;

/** A rectangle by its left edge and its middle height, one line of text high. */
interface Box extends Point {
  readonly width: number;
}

/** A standalone SVG document with a labelled point for each system, and the least-squares line. */
export function scatterPlot(correlation: Correlation): string {
  checkArgument("correlation", correlation, correlation?.pearson !== undefined, "what correlate resolves to");
  const { systems, pearson, pearsonInterval, lowerIsBetter } = correlation;
  const [scores, humans] = [systems.map(({ score }) => score), systems.map(({ human }) => human)];
  const across = { title: `Metric score${lowerIsBetter ? " (lower is better)" : ""}`, values: scores };
  const { parts, at } = grid(AREA, across, { title: "Human score", values: humans });
  const points = systems.map(({ score, human }) => at(score, human));
  const interval = pearsonInterval
    ? ` (95% interval ${pearsonInterval.map((end) => end.toFixed(3)).join(" to ")})`
    : "";
  const title = `${systems.length} systems${pearson === null ? "" : `, Pearson ${pearson.toFixed(3)}${interval}`}`;
  const slope = covariance(scores, humans) / covariance(scores, scores);
  const fitted = (score: number): Point => at(score, mean(humans) + slope * (score - mean(scores)));
  const rising = Float64Array.from(scores).sort();
  const taken: Box[] = points.map(({ x, y }) => ({ x: x - RADIUS, y, width: 2 * RADIUS }));
  return svg(WIDTH, HEIGHT, title, [
    ...parts,
    ...(pearson === null ? [] : [line(fitted(rising[0]), fitted(rising[rising.length - 1]), COLOURS.accent)]),
    ...(systems.length > MOST_LABELS ? [] : systems).flatMap(({ name }, index) => label(name, points[index], taken)),
    ...points.map((point) => dot(point, RADIUS)),
  ]);
}

/** Takes the nearest free place beside the point, with a leader line if that is not level with it. */
function label(name: string, point: Point, taken: Box[]): string[] {
  const letters = [...name];
  const shown = letters.length > LONGEST_LABEL ? `…${letters.slice(1 - LONGEST_LABEL).join("")}` : name;
  const [width, gap] = [Buffer.byteLength(shown) * LETTER_WIDTH, 2 * RADIUS];
  const places = [0, -1, 1, -2, 2, -3, 3, -4, 4].flatMap((rows) =>
    [point.x + gap, point.x - gap - width].map((x) => ({ x, y: point.y + rows * FONT, width })),
  );
  const inside = places.filter(({ x, y }) => x >= AREA.left && x + width <= WIDTH && y > AREA.top && y < AREA.bottom);
  const box = inside.find((place) => !taken.some((other) => overlap(place, other))) ?? inside[0] ?? places[0];
  taken.push(box);
  const onRight = box.x > point.x;
  const near = { x: onRight ? box.x : box.x + width, y: box.y };
  return [
    ...(box.y === point.y ? [] : [line(point, near, "#888")]),
    text(near, shown, `text-anchor="${onRight ? "start" : "end"}"`),
  ];
}

function overlap(one: Box, other: Box): boolean {
  return Math.abs(one.y - other.y) < FONT && one.x < other.x + other.width && other.x < one.x + one.width;
}
