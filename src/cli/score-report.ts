// What `dynctx score` prints without --json.

import type { MethodScores, Scores, SystemScore } from "../index.js";
import { oneLine } from "../io/cells.js";
import { CHECKS } from "../metrics/defaults.js";
import { directionOf } from "../metrics/methods.js";
import { decimalsOf, formatInterval } from "./scoring.js";

type Column = readonly [heading: string, cell: (system: number) => string];

export function describeScores(scores: Scores): string {
  const { method, systems, scores: results = [scores] } = scores;
  const ranked = [...systems.keys()].sort((a, b) => directionOf(method) * (systems[b].score - systems[a].score));
  const names: Column = ["System", (at) => oneLine(systems[at].name)];
  const counts = CHECKS.map((check): Column => [check, (at) => `${systems[at].checks?.[check].length}`]);
  return [
    ...table([names, ...results.flatMap(columnsOf)], ranked),
    ...results.map(({ signature }) => `Signature: ${signature}`),
    ...(systems[0].checks
      ? ["", "Lines that are empty, or differ from the reference:", ...table([names, ...counts], ranked)]
      : []),
    ...ranked.flatMap((at) => describeWorst(scores, systems[at])),
  ].join("\n");
}

function columnsOf({ method, systems, baseline }: MethodScores): Column[] {
  const decimals = decimalsOf(method);
  const column = (heading: string, cell: (system: SystemScore) => string | null | undefined): Column => [
    heading,
    (at) => cell(systems[at]) ?? "",
  ];
  return [
    column(method, ({ score }) => score.toFixed(decimals)),
    column("95% interval", ({ interval }) => interval && formatInterval(interval, decimals)),
    column("Difference", ({ name, difference }) =>
      name === baseline ? "baseline" : difference?.toFixed(decimals).replace(/^(?!-)/, "+"),
    ),
    column("p", ({ p }) => p?.toFixed(3)),
  ];
}

/** Empty columns are left out, and all but the first are set to the right. */
function table(columns: readonly Column[], rows: readonly number[]): string[] {
  const filled = columns
    .map(([heading, cell]) => [heading, ...rows.map(cell)])
    .filter((cells, at) => at === 0 || cells.slice(1).some(Boolean));
  const padded = filled.map((cells, at) => {
    const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
    return cells.map((cell) => (at === 0 ? cell.padEnd(width) : cell.padStart(width)));
  });
  return padded[0].map((_, row) =>
    padded
      .map((cells) => cells[row])
      .join("  ")
      .trimEnd(),
  );
}

function describeWorst({ method, baseline }: Scores, { name, worst }: SystemScore): string[] {
  if (!worst || name === baseline) return [];
  const shown = (score: number): string => score.toFixed(decimalsOf(method));
  const labelled = (label: string, text?: string): string[] =>
    text === undefined ? [] : [`  ${label.padEnd(9)}  ${oneLine(text)}`.trimEnd()];
  const title = baseline === null ? `Worst lines of ${name}` : `Lines of ${name} that fell most against ${baseline}`;
  return [
    "",
    `${oneLine(title)}:${worst.length === 0 ? " none" : ""}`,
    ...worst.flatMap((line) => [
      `Line ${line.line}: ${method} ${shown(line.score)}${line.baseline ? `, from ${shown(line.baseline.score)}` : ""}`,
      ...labelled("source", line.source),
      ...line.references.flatMap((text) => labelled("reference", text)),
      ...labelled("baseline", line.baseline?.text),
      ...labelled("system", line.text),
    ]),
  ];
}
