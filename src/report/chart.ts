// The parts of an SVG chart, as strings.

import { escaped } from "./markup.js";

export const FONT = 12;
export const COLOURS = { main: "#1f62a8", accent: "#e8a87c", grid: "#e6e6e6" };

export interface Point {
  readonly x: number;
  readonly y: number;
}

export type Area = Readonly<Record<"left" | "right" | "top" | "bottom", number>>;

/** An axis is as long as its values need. */
export interface Axis {
  readonly title: string;
  readonly values: readonly number[];
  /** Ticks only at whole numbers. */
  readonly whole?: boolean;
}

/** A standalone document with a heading. */
export function svg(width: number, height: number, title: string, parts: readonly string[]): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="${FONT}" fill="#222" role="img">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="${width}" height="${height}" fill="white"/>`,
    text({ x: width / 2, y: 28 }, title, 'text-anchor="middle" font-size="16"'),
    ...parts,
    "</svg>\n",
  ].join("\n");
}

/** A grid over the area with its axes around it, and the point where two values lie on it. */
export function grid({ left, right, top, bottom }: Area, horizontal: Axis, vertical: Axis) {
  const [across, up] = [scale(horizontal, left, right), scale(vertical, bottom, top)];
  const heading = 'text-anchor="middle" font-size="14"';
  const parts = [
    ...across.ticks.flatMap(({ label, place: x }) => [
      line({ x, y: top }, { x, y: bottom }, COLOURS.grid),
      text({ x, y: bottom + 16 }, label, 'text-anchor="middle"'),
    ]),
    ...up.ticks.flatMap(({ label, place: y }) => [
      line({ x: left, y }, { x: right, y }, COLOURS.grid),
      text({ x: left - 8, y }, label, 'text-anchor="end"'),
    ]),
    text({ x: (left + right) / 2, y: bottom + 40 }, horizontal.title, heading),
    `<g transform="translate(${left - 58} ${(top + bottom) / 2}) rotate(-90)">${text({ x: 0, y: 0 }, vertical.title, heading)}</g>`,
  ];
  return { parts, at: (x: number, y: number): Point => ({ x: across.place(x), y: up.place(y) }) };
}

export function line(from: Point, to: Point, colour: string): string {
  return polyline([from, to], colour);
}

export function polyline(points: readonly Point[], colour: string, width = 1): string {
  const list = points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  return `<polyline points="${list}" fill="none" stroke="${colour}" stroke-width="${width}"/>`;
}

export function dot({ x, y }: Point, radius: number, colour = COLOURS.main): string {
  return `<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="${radius}" fill="${colour}"/>`;
}

/** The point is at the text's middle height. */
export function text({ x, y }: Point, content: string, attributes: string): string {
  return `<text x="${x.toFixed(1)}" y="${(y + FONT / 3).toFixed(1)}" ${attributes}>${escaped(content)}</text>`;
}

/** Ticks at 1, 2 or 5 times a power of ten. */
function scale({ values, whole }: Axis, from: number, to: number) {
  const least = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const most = values.reduce((a, b) => Math.max(a, b), values[0] ?? 1);
  const span = most > least ? Math.max(most - least, 1e-6 * Math.abs(most)) : Math.abs(most) || 1;
  const margin = span / (whole ? 40 : 8);
  const [low, high] = [least - margin, most + margin];
  const power = 10 ** Math.floor(Math.log10((high - low) / 8));
  const step = Math.max(
    power * ([1, 2, 5].find((factor) => (high - low) / (factor * power) <= 8) ?? 10),
    whole ? 1 : 0,
  );
  const place = (value: number): number => from + ((value - low) / (high - low)) * (to - from);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  const digits = Math.min(20, Math.max(0, -Math.floor(Math.log10(step))));
  return { place, ticks: ticks.map((value) => ({ label: value.toFixed(digits), place: place(value) })) };
}
