import { add, multiply, type Tape, type Variable, Vector } from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { MatchBatch } from "../match/batch.js";
import { Matcher } from "../match/matcher.js";

/** Weighs what the network has read for each candidate against the `matched` reader's features. */
export class ClozeHead {
  private readonly matcher: Matcher;
  private readonly trust: Vector;

  /** Until it has learnt, it passes the network's scores on as they are. */
  constructor(model: Parameters, rateFactor?: number) {
    this.matcher = new Matcher(model, { rateFactor, hidden: false, silent: true });
    this.trust = new Vector(model, "trust", 1, { initial: 1, rateFactor });
  }

  score(tape: Tape, read: Variable, match: MatchBatch): Variable {
    return add(multiply(read, this.trust.on(tape)), this.matcher.score(tape, match).scores);
  }
}
