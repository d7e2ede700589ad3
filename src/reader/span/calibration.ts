// Turns the network's scores into probabilities that mean what they say.

import { logSumExp, softmax } from "./decode.js";
import type { Reading } from "./reading.js";

/** Fitted for the built-in model by `npm run bench:calibrate`, on articles that it was not trained on. */
export const CALIBRATION = {
  /** Multiplies the scores of a passage's spans. */
  sharpness: 0.87,
  /** A passage's evidence is a weighted sum of its odds against the byway, its best span's score and its BM25. */
  odds: 1.06,
  bestSpan: -0.22,
  search: 0.5,
  /** The log-odds that the text has an answer are linear in the evidence of all passages together. */
  slope: 1.08,
  bias: -0.35,
  /** How both change with the logarithm of the passages read, each of which is one more chance to be fooled. */
  slopeOfMany: -0.15,
  biasOfMany: -0.62,
};

export type Calibration = Readonly<typeof CALIBRATION>;
type Scores = Pick<Reading, "odds" | "score" | "spans">;

/** The chance of no answer, and how the rest is shared among the passages. */
export function weighPassages(readings: readonly Scores[], by: Calibration): { noAnswer: number; shares: number[] } {
  const bestSearch = Math.max(...readings.map(({ score }) => score));
  const evidence = readings.map(
    ({ odds, spans, score }) => by.odds * odds + by.bestSpan * spans[0].score + by.search * (score - bestSearch),
  );
  const many = Math.log(readings.length);
  const answered = (by.slope + by.slopeOfMany * many) * logSumExp(evidence) + by.bias + by.biasOfMany * many;
  return { noAnswer: 1 / (1 + Math.exp(answered)), shares: softmax(evidence) };
}

/** How a passage's share is divided among its spans. */
export function weighSpans({ spans }: Scores, by: Calibration): number[] {
  return softmax(spans.map(({ score }) => by.sharpness * score));
}
