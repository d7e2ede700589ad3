import type { TokenSpan } from "./examples.js";
import type { Tokens } from "./tokens.js";

/** In tokens. */
const LONGEST_ANSWER = 30;

export interface ScoredSpan extends TokenSpan {
  /** The log-probabilities of its start and its end, added. */
  readonly score: number;
}

/** A paragraph's likeliest span, given the log-probabilities of its tokens as the start and as the end. */
export function bestSpan(tokens: Tokens, starts: Float32Array, ends: Float32Array): ScoredSpan {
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
