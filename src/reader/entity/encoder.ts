import { buffer, dropoutInPlace, selectInto } from "../../nn/in-place.js";
import { Linear } from "../../nn/linear.js";
import { LstmLayer, lstmNames } from "../../nn/lstm-layer.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Variable } from "../../nn/variable.js";
import type { TextLayout, Wave } from "./text-layout.js";

export interface EncoderPass {
  /** The four states around each target: both ways at its mentions, then at its line's ends. */
  readonly surroundings: Variable;
  /** Fills a wave's rows of them, given the entities' states so far. */
  read(wave: Wave, states: Variable): void;
}

/** Reads passages or questions with a bidirectional LSTM, taking each entity's input from its state. */
export class Encoder {
  private readonly lstm: LstmLayer;
  private readonly entity?: Linear;

  constructor(model: Parameters, side: "passage" | "question", d: number, maxPooling: boolean) {
    const unit = model.axisOf(side, d);
    this.lstm = new LstmLayer(model, lstmNames(`${side}.forward`, `${side}.backward`), unit, unit);
    this.entity = maxPooling ? new Linear(model, `${side}_entity`, d, d) : undefined;
  }

  /** Projects all words at once. Mentions must wait for their wave. */
  begin(text: TextLayout, vectors: Variable, dropout: number): EncoderPass {
    const { tape, axis } = vectors;
    const wordRows = { start: 0, count: text.words.length };
    const inputs = buffer(tape, wordRows.count + text.mentionCount, axis);
    const words = inputs.sliceRows(wordRows);
    selectInto(vectors, { members: text.words }, words);
    dropoutInPlace(words, dropout);
    const waveSizes = text.waves.map(({ sources }) => sources.length);
    const lstm = this.lstm.begin(inputs, waveSizes);
    lstm.project(wordRows);

    const mentions = inputs.sliceRows({ start: wordRows.count, count: text.mentionCount });
    const mentionStates = this.entity ? buffer(tape, mentions.rows, axis) : mentions;
    const transform = this.entity?.over(mentionStates, mentions);
    const surroundings = buffer(tape, text.targetCount, axis.times(4));
    const read = (wave: Wave, states: Variable): void => {
      selectInto(states, { members: wave.mentioned }, mentionStates.sliceRows(wave.mentions));
      transform?.(wave.mentions);
      lstm.project({ start: wordRows.count + wave.mentions.start, count: wave.mentions.count });
      selectInto(
        lstm.run(wave).states.reshape(axis),
        wave.surround,
        surroundings.sliceRows(wave.targets).reshape(axis),
      );
    };
    return { surroundings, read };
  }
}
