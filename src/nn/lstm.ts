import { z } from "zod";
import { misuse } from "../runtime/misuse.js";
import { checkColumns, checkRows, checkSize, kindOf, optionsOf, SHARE, tapeOf } from "./checks.js";
import { dropout } from "./elementwise.js";
import { WEIGHT_OPTIONS, type WeightOptions } from "./initial.js";
import { LstmLayer } from "./lstm-layer.js";
import type { LstmState } from "./lstm-pass.js";
import { checkModel, type Parameters, type Width, within } from "./parameters.js";
import { checkSequences, type Sequences } from "./sequences.js";
import type { Variable } from "./variable.js";

export interface LstmOptions extends WeightOptions {
  /** 1 by default. */
  readonly layers?: number;
  readonly bidirectional?: boolean;
  /** True by default. */
  readonly bias?: boolean;
  /** The rate of dropout between layers. */
  readonly dropout?: number;
}

export interface LstmOutput {
  /** The top layer's state at each token, with the directions side by side. */
  readonly states: Variable;
  /** For each layer, the state in which each sequence ends. The backward direction ends at the first token. */
  readonly last: readonly LstmState[];
}

const OPTIONS = {
  ...WEIGHT_OPTIONS,
  layers: z.int().min(1).optional(),
  bidirectional: z.boolean().optional(),
  bias: z.boolean().optional(),
  dropout: SHARE.optional(),
};

/** A stack of LSTM layers, with the equations and the tensor names of `torch.nn.LSTM`. */
export class Lstm {
  private readonly label: string;
  private readonly inputs: number;
  private readonly dropout: number;
  private readonly layers: LstmLayer[] = [];

  constructor(
    private readonly model: Parameters,
    name: string,
    inputs: Width,
    size: number,
    options: LstmOptions = {},
  ) {
    this.label = checkModel("Lstm", model, name);
    const { layers = 1, bidirectional, bias = true, dropout = 0 } = optionsOf(this.label, OPTIONS, options);
    this.dropout = dropout;
    const [first, unit] = [
      model.axisOf(this.label, inputs),
      model.axisOf(this.label, checkSize(this.label, "the size", size)),
    ];
    this.inputs = first.size;
    for (let layer = 0; layer < layers; layer++) {
      const each = (part: string): string[] =>
        (bidirectional ? ["", "_reverse"] : [""]).map((direction) => within(name, `${part}_l${layer}${direction}`));
      const biases = bias ? [each("bias_ih"), each("bias_hh")] : [];
      const names = { input: each("weight_ih"), recurrent: each("weight_hh"), biases };
      this.layers.push(new LstmLayer(model, names, this.layers.at(-1)?.axis ?? first, unit, options));
    }
  }

  /** `initial` has a state for each layer, like `last`. Without it, all start from zeros. */
  apply(input: Variable, sequences: Sequences, initial?: readonly LstmState[]): LstmOutput {
    this.check(input, sequences, initial);
    let states = input;
    const outputs = this.layers.map((layer, at) => {
      const output = layer.apply(at > 0 ? dropout(states, this.dropout) : states, sequences, initial?.[at]);
      states = output.states;
      return output;
    });
    let last: LstmState[] | undefined;
    return {
      states,
      // Most models never ask for it.
      get last() {
        tapeOf("last", states);
        last ??= outputs.map((output) => output.last());
        return last;
      },
    };
  }

  private check(input: Variable, sequences: Sequences, initial?: readonly LstmState[]): void {
    const { label, layers } = this;
    this.model.checkUsable(label, tapeOf(label, input));
    checkColumns(label, "the input", input, this.inputs);
    checkSequences(label, sequences, "the input", input);
    if (initial === undefined) return;
    if (!Array.isArray(initial) || initial.length !== layers.length) {
      throw misuse(
        label,
        `a list of ${layers.length} initial states`,
        Array.isArray(initial) ? initial.length : kindOf(initial),
      );
    }
    for (const part of initial.flatMap((state) => [state?.hidden, state?.cell])) {
      tapeOf(label, input, part);
      checkRows(label, "an initial state, with one for each sequence,", part, sequences.count);
      checkColumns(label, "an initial state", part, layers[0].axis.size);
    }
  }
}
