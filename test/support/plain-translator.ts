// The translator's equations, one sentence at a time in float64. It shares no code with the product.

import { add, dot, logSoftmax, PlainLayers, type Tensors, tanh, type Vector, weighted } from "./plain-layers.js";

export interface PlainTranslatorModel {
  readonly dim: number;
  readonly attention: string;
  readonly cell: string;
  readonly feedContext: boolean;
  readonly bidirectional: boolean;
  readonly words: Record<"source" | "target", readonly string[]>;
  readonly tensors: Tensors;
}

type State = readonly Vector[];

interface Encoded {
  readonly states: readonly Vector[];
  readonly last: State;
}

export class PlainTranslator extends PlainLayers {
  constructor(private readonly model: PlainTranslatorModel) {
    super(model.tensors);
  }

  /** The mean over target words. */
  loss(pairs: readonly (readonly [string, string])[], smoothing: number): number {
    const losses = pairs.flatMap(([source, target]) => {
      const encoded = this.encode(source);
      let [state, previous] = [encoded.last, "<bos>"];
      return [...target.split(" "), "<eos>"].map((word) => {
        const next = this.predict(encoded, state, previous);
        [state, previous] = [next.state, word];
        const mean = next.logProbabilities.reduce((sum, value) => sum + value) / next.logProbabilities.length;
        return -(1 - smoothing) * next.logProbabilities[this.rowOf("target", word)] - smoothing * mean;
      });
    });
    return losses.reduce((sum, loss) => sum + loss) / losses.length;
  }

  translate(source: string, width: number): string {
    const encoded = this.encode(source);
    let open = [{ words: ["<bos>"], state: encoded.last, total: 0 }];
    const ended: typeof open = [];
    while (open.length > 0 && open[0].words.length <= 3 * encoded.states.length + 10) {
      const grown = open.flatMap(({ words, state, total }) => {
        const next = this.predict(encoded, state, words[words.length - 1]);
        return this.model.words.target.map((word, row) => ({
          words: [...words, word],
          state: next.state,
          total: total + next.logProbabilities[row],
        }));
      });
      const kept = grown.sort((a, b) => b.total - a.total).slice(0, width - ended.length);
      ended.push(...kept.filter(({ words }) => words.at(-1) === "<eos>"));
      open = kept.filter(({ words }) => words.at(-1) !== "<eos>");
    }
    ended.sort((a, b) => b.total / (b.words.length - 1) - a.total / (a.words.length - 1));
    return (ended[0] ?? open[0]).words.filter((word) => word !== "<bos>" && word !== "<eos>").join(" ");
  }

  encode(source: string): Encoded {
    const inputs = source.split(" ").map((word) => this.embed("source", word));
    const forward = this.read("encoder.forward", inputs);
    if (!this.model.bidirectional) return forward;
    const backward = this.read("encoder.backward", inputs.toReversed());
    return {
      states: backward.states.toReversed().map((state, at) => add(state, forward.states[at])),
      last: backward.last.map((part, at) => add(part, forward.last[at])),
    };
  }

  private read(name: string, inputs: readonly Vector[]): Encoded {
    let last: State = [Array(this.model.dim).fill(0), Array(this.model.dim).fill(0)];
    const states = inputs.map((input) => {
      last = this.step(name, input, last);
      return last[0];
    });
    return { states, last };
  }

  private predict(encoded: Encoded, before: State, word: string): { state: State; logProbabilities: Vector } {
    const fed = this.model.feedContext ? this.context(encoded, before[0]) : undefined;
    const state = this.step("decoder", [...this.embed("target", word), ...(fed ?? [])], before);
    const combined = tanh(this.affine("combine", [...(fed ?? this.context(encoded, state[0])), ...state[0]]));
    return { state, logProbabilities: logSoftmax(this.affine("output", combined)) };
  }

  private context({ states, last }: Encoded, query: Vector): Vector {
    const { attention } = this.model;
    if (attention === "none") return last[0];
    const scores = states.map((state) => {
      if (attention === "dot") return dot(query, state);
      const key = this.times("attention.key", state);
      if (attention === "general") return dot(query, key);
      return dot(this.tensor("attention.vector"), tanh(add(this.times("attention.query", query), key)));
    });
    return weighted(states, scores);
  }

  private step(name: string, input: Vector, state: State): State {
    if (this.model.cell === "lstm") return this.lstmStep(name, input, state);
    return [tanh(this.affine(name, [...input, ...state[0]]))];
  }

  private embed(side: "source" | "target", word: string): Vector {
    const start = this.rowOf(side, word) * this.model.dim;
    return this.tensor(`${side}.embedding`).slice(start, start + this.model.dim);
  }

  private rowOf(side: "source" | "target", word: string): number {
    const words = this.model.words[side];
    return words.indexOf(words.includes(word) ? word : "<unk>");
  }
}
