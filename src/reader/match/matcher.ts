import { attend } from "../../nn/attention.js";
import { concat } from "../../nn/columns.js";
import type { Initial } from "../../nn/initial.js";
import { Linear } from "../../nn/linear.js";
import type { MatrixOptions } from "../../nn/matrix.js";
import type { Parameters } from "../../nn/parameters.js";
import { dot, gather } from "../../nn/rows.js";
import type { Tape } from "../../nn/tape.js";
import { Vector } from "../../nn/vector.js";
import { Axis } from "../../runtime/padding.js";
import type { Scores } from "../entity/network.js";
import type { MatchBatch } from "./batch.js";
import { ENTITY_FEATURES, MENTION_FEATURES } from "./features.js";

const HIDDEN = 32;

/** Scores each candidate from its match features: one layer on each mention, attention over them, and one on the entity. */
export class Matcher {
  private readonly mention: Linear;
  private readonly entity: Linear;
  private readonly attention: Vector;
  private readonly output: Vector;

  /** A `silent` one adds nothing to any score until it has learnt. */
  constructor(model: Parameters, { rateFactor, hidden, silent }: MatrixOptions & { readonly silent?: boolean }) {
    // No backend pads these inputs, and checkpoints rely on that.
    const layer = (name: string, inputs: number): Linear =>
      new Linear(model, `matcher.${name}`, Axis.of(inputs), Axis.of(HIDDEN), {
        activation: "tanh",
        rateFactor,
        hidden,
      });
    const vector = (name: string, initial: Initial): Vector =>
      new Vector(model, `matcher.${name}`, Axis.of(HIDDEN), { initial, rateFactor });
    this.mention = layer("mention", MENTION_FEATURES);
    this.entity = layer("entity", HIDDEN + ENTITY_FEATURES);
    this.attention = vector("attention", "glorot");
    this.output = vector("output", silent ? 0 : "glorot");
  }

  score(tape: Tape, batch: MatchBatch): Scores {
    const { links } = batch;
    const { mentions, entities } = batch.featuresOn(tape.step);
    const entityFeatures = tape.fixed(entities);
    const hidden = this.mention.apply(tape.fixed(mentions));
    const queries = gather(this.attention.on(tape), new Int32Array(entityFeatures.rows));
    const pooled = attend({ queries, keys: hidden, mask: links });
    const summary = this.entity.apply(concat([pooled.out, entityFeatures]));
    return { scores: dot(summary, this.output.on(tape)), links, attention: pooled.weights };
  }
}
