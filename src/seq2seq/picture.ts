import { checkArgument } from "../options.js";
import { COLOURS, FONT, svg, text } from "../report/chart.js";
import { PICTURED_SENTENCES } from "./defaults.js";
import type { LineTranslation, SentenceTranslation } from "./results.js";

const [CELL, MARGIN, GAP, TOP, LEAST_WIDTH] = [22, 24, 6, 56, 320];
const LONGEST_LABEL = 24;

/** Fainter cells are not drawn, which keeps a long sentence's picture small. */
const LEAST_WEIGHT = 0.01;

/** An SVG document with a grid for each of the first sentences: the source across, and its translation down. */
export function attentionPicture(lines: LineTranslation | readonly LineTranslation[]): string {
  const all = [lines].flat();
  checkArgument(
    "lines",
    all[0],
    all.every((line) => Array.isArray(line?.sentences)),
    "translations with details",
  );
  const shown = all.flatMap(({ sentences }) => sentences.filter(({ attention }) => attention.length > 0));
  let [width, top] = [LEAST_WIDTH, TOP];
  const parts = shown.slice(0, PICTURED_SENTENCES).flatMap((sentence) => {
    const { parts, right, bottom } = panel(sentence, top);
    [width, top] = [Math.max(width, right + MARGIN), bottom + MARGIN];
    return parts;
  });
  return svg(width, top, "Attention", parts);
}

function panel({ tokens, hypotheses, attention }: SentenceTranslation, from: number) {
  const [across, down] = [tokens, hypotheses[0].tokens].map((side) => side.map(labelOf));
  const [left, top] = [MARGIN + roomFor(down) + GAP, from + roomFor(across) + GAP];
  const [width, height] = [CELL * across.length, CELL * down.length];
  const cell = (row: number, column: number, weight: number): string =>
    `<rect x="${left + CELL * column}" y="${top + CELL * row}" width="${CELL}" height="${CELL}" fill="${COLOURS.main}" fill-opacity="${weight.toFixed(2)}"/>`;
  const parts = [
    ...attention.flatMap((weights, row) =>
      weights.flatMap((weight, column) => (weight < LEAST_WEIGHT ? [] : cell(row, column, weight))),
    ),
    `<rect x="${left}" y="${top}" width="${width}" height="${height}" fill="none" stroke="#999"/>`,
    ...across.map(
      (label, at) =>
        `<g transform="translate(${left + CELL * (at + 0.5)} ${top - GAP}) rotate(-90)">${text({ x: 0, y: 0 }, label, 'text-anchor="start"')}</g>`,
    ),
    ...down.map((label, at) => text({ x: left - GAP, y: top + CELL * (at + 0.5) }, label, 'text-anchor="end"')),
  ];
  return { parts, right: left + width, bottom: top + height };
}

function labelOf(token: string): string {
  const characters = [...(token.trim() || "␣")];
  return characters.length > LONGEST_LABEL
    ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…`
    : characters.join("");
}

/** Chinese, Japanese and Korean characters are about as wide as high, and others two thirds of that. */
function roomFor(labels: readonly string[]): number {
  const widthOf = (label: string): number =>
    [...label].reduce((sum, character) => sum + (character >= "\u2e80" ? 1 : 0.67), 0);
  return Math.ceil(FONT * Math.max(...labels.map(widthOf)));
}
