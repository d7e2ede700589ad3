// The Deep LSTM Reader of Hermann et al. (2015), without their cell's peepholes and output projection.

import type { Passage } from "../../data/cloze/passage.js";
import { concat, concatRows, gather, Lstm, Sequences, type Tape, Vector } from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import { countUp, joined } from "../../runtime/groups.js";
import type { Architecture } from "../architecture.js";
import { rowsOf } from "../cloze/batching.js";
import { HERMANN, HermannReader, hermannPreset } from "../quoted/hermann.js";
import type { Texts } from "../quoted/texts.js";
import type { SlotDescription } from "../slots.js";

class DeepLstmReader extends HermannReader {
  private readonly delimiter: Vector;
  private readonly lower: Lstm;
  private readonly upper: Lstm;

  constructor(model: Parameters, description: SlotDescription) {
    const d = description.settings.dim;
    super(model, description, 2 * d);
    this.delimiter = new Vector(model, "delimiter", d, { initial: { normal: 1 } });
    this.lower = new Lstm(model, "lower", d, d);
    this.upper = new Lstm(model, "upper", [d, d], d);
  }

  /** It reads the passage once for each question. */
  costOf(passage: Passage): number {
    return rowsOf(passage) + passage.questions.length * passage.tokens.length;
  }

  protected read(tape: Tape, texts: Texts) {
    const words = this.embed(tape, joined([texts.questions.rows, texts.passages.rows]));
    const { order, sequences } = questionThenPassage(texts);
    const x = gather(concatRows([words, this.delimiter.on(tape)]), order);
    const lower = this.lower.apply(x, sequences);
    const upper = this.upper.apply(concat([x, lower.states]), sequences);
    return { g: concat([lower.last[0].hidden, upper.last[0].hidden]), attention: [] };
  }
}

/** A sequence for each question, as rows among all questions' tokens, then all passages', and last the delimiter. */
function questionThenPassage({ questions, passages, asked }: Texts): { order: Int32Array; sequences: Sequences } {
  const firstPassage = questions.rows.length;
  const delimiter = [firstPassage + passages.rows.length];
  const orders = Array.from(asked.owners, (passage, question) =>
    joined([
      countUp(questions.sequences.lengthOf(question), questions.sequences.offsets[question]),
      delimiter,
      countUp(passages.sequences.lengthOf(passage), firstPassage + passages.sequences.offsets[passage]),
    ]),
  );
  return { order: joined(orders), sequences: new Sequences(orders.map(({ length }) => length)) };
}

export const architecture: Architecture<SlotDescription> = {
  ...HERMANN,
  paperPreset: () => hermannPreset(0.2),
  build: (model, description) => new DeepLstmReader(model, description),
};
