import { COLOURS, dot, grid, polyline, svg } from "../report/chart.js";
import type { EpochResult } from "./loop.js";

/** How the curve shows a task's validation score. */
export interface ScoreAxis {
  readonly title: string;
  readonly factor: number;
}

const PANEL = { width: 480, height: 380 };

/** The training loss by epoch, and beside it what there is of validation. The kept epoch is marked. */
export function learningCurve(results: readonly EpochResult[], { title, factor }: ScoreAxis): string {
  const epochs = { title: "Epoch", values: results.map(({ epoch }) => epoch), whole: true };
  const best = results.findLastIndex(({ kept }) => kept);
  const panels = [{ title: "Training loss", values: results.map(({ loss }) => loss) }];
  const validLosses = results.flatMap(({ validLoss }) => validLoss ?? []);
  // A run that version 0.1.0 began lacks the first ones.
  if (validLosses.length > 0 && validLosses.length === results.length) {
    panels.push({ title: "Validation loss", values: validLosses });
  }
  const scores = results.flatMap(({ score }) => (score === undefined ? [] : factor * score));
  if (scores.length > 0) panels.push({ title, values: scores });
  const matches = results.flatMap(({ exactMatch }) => (exactMatch === undefined ? [] : 100 * exactMatch));
  if (matches.length > 0 && matches.length === results.length) {
    panels.push({ title: "Validation exact match (%)", values: matches });
  }

  const parts = panels.flatMap((axis, panel) => {
    const [start, end] = [panel * PANEL.width, (panel + 1) * PANEL.width];
    const { parts, at } = grid({ left: start + 76, right: end - 28, top: 56, bottom: PANEL.height - 60 }, epochs, axis);
    const points = axis.values.map((value, index) => at(epochs.values[index], value));
    const marks = points.slice(best, best + 1).map((point) => dot(point, 8, COLOURS.accent));
    return [...parts, ...marks, polyline(points, COLOURS.main, 2), ...points.map((point) => dot(point, 3))];
  });
  return svg(panels.length * PANEL.width, PANEL.height, `Learning curve: epoch ${best + 1} is kept`, parts);
}
