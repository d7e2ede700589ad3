import { Linear } from "../../nn/linear.js";
import { attend, gather, groupDot, join } from "../../nn/ops.js";
import type { Parameter, Parameters } from "../../nn/parameters.js";
import type { Tape } from "../../nn/tape.js";
import { unpaddedAxis } from "../../runtime/padding.js";
import type { Scores } from "../architectures/entity.js";
import type { MatchBatch } from "./batch.js";
import { ENTITY_FEATURES, MENTION_FEATURES } from "./features.js";

const HIDDEN = unpaddedAxis(32);

/** Scores each pair from its match features: one layer on each mention, attention over them, and one on the entity. */
export class Matcher {
  private readonly mention: Linear;
  private readonly entity: Linear;
  private readonly attention: Parameter;
  private readonly output: Parameter;

  constructor(private readonly parameters: Parameters) {
    const layer = (name: string, inputs: number): Linear => {
      const names = { weights: [`matcher.${name}.weight`], biases: [`matcher.${name}.bias`] };
      return new Linear(parameters, { ...names, inputs: unpaddedAxis(inputs), outputs: HIDDEN, tanh: true });
    };
    this.mention = layer("mention", MENTION_FEATURES);
    this.entity = layer("entity", HIDDEN.size + ENTITY_FEATURES);
    this.attention = parameters.vector(["matcher.attention"], HIDDEN, "normal");
    this.output = parameters.vector(["matcher.output"], HIDDEN, "normal");
  }

  /** Its attention has a weight for each of the batch's links. */
  score(tape: Tape, { mentions, entities, links }: MatchBatch): Scores {
    const { parameters } = this;
    const entityFeatures = tape.track(tape.step.constant(entities, ENTITY_FEATURES));
    const pairs = new Int32Array(entityFeatures.rows);
    const hidden = this.mention.apply(tape, tape.track(tape.step.constant(mentions, MENTION_FEATURES)));
    const queries = gather(tape, parameters.on(tape, this.attention), pairs);
    const pooled = attend(tape, { queries, keys: hidden, values: hidden, links });
    const summary = this.entity.apply(tape, join(tape, [pooled.out, entityFeatures]));
    const output = parameters.on(tape, this.output);
    const scores = groupDot(tape, summary, Int32Array.of(0, pairs.length), output, Int32Array.of(0));
    return { scores, attention: pooled.weights };
  }
}
