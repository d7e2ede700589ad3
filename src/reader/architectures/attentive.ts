// The Attentive Reader of Hermann et al. (2015): the question attends once to the whole passage.

import type { Passage } from "../../data/cloze/passage.js";
import { attend, concat, Linear, Lstm, type Tape, Vector } from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Architecture } from "../architecture.js";
import { rowsOf } from "../cloze/batching.js";
import { HERMANN, HermannReader, hermannPreset, LINKS_A_ROW } from "../quoted/hermann.js";
import type { Texts } from "../quoted/texts.js";
import type { SlotDescription } from "../slots.js";

class AttentiveReader extends HermannReader {
  private readonly passage: Lstm;
  private readonly question: Lstm;
  private readonly key: Linear;
  private readonly query: Linear;
  private readonly vector: Vector;
  private readonly joint: Linear;

  constructor(model: Parameters, description: SlotDescription) {
    const d = description.settings.dim;
    super(model, description, d);
    this.passage = new Lstm(model, "passage", d, d, { bidirectional: true });
    this.question = new Lstm(model, "question", d, d, { bidirectional: true });
    this.key = new Linear(model, "key", [d, d], d, { bias: false });
    this.query = new Linear(model, "query", [d, d], d, { bias: false });
    this.vector = new Vector(model, "attention", d, { initial: "glorot" });
    this.joint = new Linear(model, "joint", [d, d, d, d], d, { bias: false, activation: "tanh" });
  }

  costOf(passage: Passage): number {
    return rowsOf(passage) + (passage.questions.length * passage.tokens.length) / LINKS_A_ROW;
  }

  protected read(tape: Tape, { passages, questions, asked }: Texts) {
    const y = this.passage.apply(this.embed(tape, passages.rows), passages.sequences).states;
    const u = this.question.apply(this.embed(tape, questions.rows), questions.sequences).last[0].hidden;
    const { out: r, weights } = attend({
      queries: this.query.apply(u),
      keys: this.key.apply(y),
      values: y,
      vector: this.vector.on(tape),
      mask: { queries: asked, keys: passages.sequences },
    });
    return { g: this.joint.apply(concat([r, u])), attention: [weights] };
  }
}

export const architecture: Architecture<SlotDescription> = {
  ...HERMANN,
  paperPreset: () => hermannPreset(0.2),
  build: (model, description) => new AttentiveReader(model, description),
};
