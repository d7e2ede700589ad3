import type { Span } from "../../text/words.js";
import type { Tokens } from "./tokens.js";

/** In tokens. */
const LONGEST_ANSWER = 30;

/** Its offsets are those of the paragraph's text. */
export interface ScoredSpan extends Span {
  /** The log-probabilities of its start and its end, added. */
  readonly score: number;
}

/** A paragraph's likeliest spans, best first, given the log-probabilities of its tokens as the start and as the end. */
export function likeliestSpans(tokens: Tokens, starts: Float32Array, ends: Float32Array, count: number): ScoredSpan[] {
  const best: ScoredSpan[] = [];
  const bestEnd = ends.reduce((most, score) => Math.max(most, score));
  let least = Number.NEGATIVE_INFINITY;
  for (let first = 0; first < starts.length; first++) {
    if (starts[first] + bestEnd <= least) continue;
    const end = Math.min(first + LONGEST_ANSWER, ends.length);
    // An empty token is a line's end, which no answer crosses.
    for (let last = first; last < end && tokens.starts[last] < tokens.ends[last]; last++) {
      const score = starts[first] + ends[last];
      if (score <= least) continue;
      let place = Math.min(best.length, count - 1);
      for (; place > 0 && best[place - 1].score < score; place--) best[place] = best[place - 1];
      best[place] = { start: tokens.starts[first], end: tokens.ends[last], score };
      if (best.length === count) least = best[count - 1].score;
    }
  }
  return best;
}

export function logSumExp(scores: ArrayLike<number>): number {
  let [most, sum] = [Number.NEGATIVE_INFINITY, 0];
  for (let at = 0; at < scores.length; at++) most = Math.max(most, scores[at]);
  for (let at = 0; at < scores.length; at++) sum += Math.exp(scores[at] - most);
  return most + Math.log(sum);
}

export function softmax(scores: readonly number[]): number[] {
  const total = logSumExp(scores);
  return scores.map((score) => Math.exp(score - total));
}

/** A paragraph's likeliest span, given the log-probabilities of its tokens as the start and as the end. */
export function bestSpan(tokens: Tokens, starts: Float32Array, ends: Float32Array) {
  let best = { first: 0, last: 0, score: Number.NEGATIVE_INFINITY };
  for (let first = 0; first < starts.length; first++) {
    if (starts[first] <= best.score) continue;
    const end = Math.min(first + LONGEST_ANSWER, ends.length);
    for (let last = first; last < end && tokens.starts[last] < tokens.ends[last]; last++) {
      if (starts[first] + ends[last] > best.score) best = { first, last, score: starts[first] + ends[last] };
    }
  }
  return best;
}
