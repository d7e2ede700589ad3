// The Impatient Reader of Hermann et al. (2015): it attends to the whole passage again at each token of the question.

import type { Passage } from "../../data/cloze/passage.js";
import { DynctxError } from "../../errors.js";
import {
  add,
  attend,
  concat,
  gather,
  groups,
  Linear,
  Lstm,
  Sequences,
  sumOver,
  type Tape,
  type Variable,
  Vector,
} from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import { groupBy } from "../../runtime/groups.js";
import type { Architecture } from "../architecture.js";
import { rowsOf } from "../cloze/batching.js";
import { HERMANN, HermannReader, hermannPreset, LINKS_A_ROW } from "../quoted/hermann.js";
import type { Texts } from "../quoted/texts.js";
import type { SlotDescription } from "../slots.js";

/** One question's tokens times its passage's, which no batch can divide. */
const MOST_LINKS = 10_000_000;

class ImpatientReader extends HermannReader {
  private readonly passage: Lstm;
  private readonly question: Lstm;
  private readonly key: Linear;
  private readonly query: Linear;
  private readonly vector: Vector;
  private readonly carry: Linear;
  private readonly joint: Linear;

  constructor(model: Parameters, description: SlotDescription) {
    const d = description.settings.dim;
    super(model, description, d);
    this.passage = new Lstm(model, "passage", d, d, { bidirectional: true });
    this.question = new Lstm(model, "question", d, d, { bidirectional: true });
    this.key = new Linear(model, "key", [d, d], d, { bias: false });
    this.query = new Linear(model, "query", [d, d, d, d], d, { bias: false });
    this.vector = new Vector(model, "attention", d, { initial: "glorot" });
    this.carry = new Linear(model, "carry", [d, d], [d, d], { bias: false, activation: "tanh" });
    this.joint = new Linear(model, "joint", [d, d, d, d], d, { bias: false, activation: "tanh" });
  }

  costOf(passage: Passage): number {
    const passes = passage.questions.reduce((sum, { tokens }) => sum + tokens.length, 0);
    return rowsOf(passage) + (passes * passage.tokens.length) / LINKS_A_ROW;
  }

  protected read(tape: Tape, texts: Texts) {
    const { passages, questions } = texts;
    const y = this.passage.apply(this.embed(tape, passages.rows), passages.sequences).states;
    const { states, last } = this.question.apply(this.embed(tape, questions.rows), questions.sequences);
    const [keys, vector] = [this.key.apply(y), this.vector.on(tape)];
    const attention: Variable[] = [];
    let r = tape.zeros(1, y.columns);
    for (const { tokens, earlier, asked } of stepsOf(texts)) {
      const before = sumOver(r, earlier);
      const queries = this.query.apply(concat([before, gather(states, tokens)]));
      const { out, weights } = attend({
        queries,
        keys,
        values: y,
        vector,
        mask: { queries: asked, keys: passages.sequences },
      });
      r = add(out, this.carry.apply(before));
      attention.push(weights);
    }
    return { g: this.joint.apply(concat([r, last[0].hidden])), attention };
  }
}

/** The questions end together, so the shorter ones join later, with no earlier row: r(0) = 0. */
function* stepsOf({ questions: { sequences }, passages, asked }: Texts) {
  const lengths = Array.from(asked.owners, (passage, question) => {
    const [length, tokens] = [sequences.lengthOf(question), passages.sequences.lengthOf(passage)];
    if (length * tokens <= MOST_LINKS) return length;
    const problem = `A question of ${length} tokens on a passage of ${tokens} is too much for the variant impatient`;
    throw new DynctxError("INVALID_DATA", `${problem}: their product may be ${MOST_LINKS}. Split the passage.`);
  });
  let rows = new Map<number, number[]>();
  for (let left = lengths.reduce((a, b) => Math.max(a, b)); left > 0; left--) {
    const running = [...lengths.keys()].filter((question) => lengths[question] >= left);
    const byPassage = groupBy(
      Int32Array.from(running, (question) => asked.owners[question]),
      asked.count,
    );
    yield {
      tokens: running.map((question) => sequences.offsets[question + 1] - left),
      earlier: groups(running.map((question) => rows.get(question) ?? [])),
      asked: Sequences.fromOffsets(byPassage.offsets),
    };
    rows = new Map(running.map((question, row) => [question, [row]]));
  }
}

export const architecture: Architecture<SlotDescription> = {
  ...HERMANN,
  paperPreset: () => hermannPreset(0.3),
  build: (model, description) => new ImpatientReader(model, description),
};
