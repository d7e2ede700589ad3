// The translator's equations, one sentence at a time in float64. It shares no code with the product.

import { add, dot, logSoftmax, PlainLayers, type Tensors, tanh, type Vector, weighted } from "./plain-layers.js";

export interface PlainTranslatorModel {
  readonly dim: number;
  readonly layers: number;
  readonly attention: string;
  readonly cell: string;
  readonly feedContext: boolean;
  readonly bidirectional: boolean;
  readonly tied: boolean;
  readonly words: Record<"source" | "target", readonly string[]>;
  readonly tensors: Tensors;
}

type State = readonly Vector[];

interface Encoded {
  readonly states: readonly Vector[];
  /** Of each layer, the lowest first. */
  readonly last: readonly State[];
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
    return this.search(source, width)[0].translation;
  }

  /** The hypotheses that ended, the best first, or else the best one that did not. */
  search(source: string, width: number): { translation: string; logProbability: number; score: number }[] {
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
    return (ended.length > 0 ? ended : [open[0]]).map(({ words, total }) => ({
      translation: words.filter((word) => word !== "<bos>" && word !== "<eos>").join(" "),
      logProbability: total,
      score: total / (words.length - 1),
    }));
  }

  /** For each word of the target, its weights on the source's words. */
  attention(source: string, target: readonly string[]): Vector[] {
    const encoded = this.encode(source);
    let state = encoded.last;
    return ["<bos>", ...target].slice(0, -1).map((word) => {
      const next = this.predict(encoded, state, word);
      state = next.state;
      return logSoftmax(this.scores(encoded, next.query)).map(Math.exp);
    });
  }

  encode(source: string): Encoded {
    let states = source.split(" ").map((word) => this.embed("source", word));
    const last = this.names("encoder").map((name, layer) => {
      const read = this.readBothWays(name, states);
      states = read.states.map((state, at) => (layer > 0 ? add(state, states[at]) : state));
      return read.last;
    });
    return { states, last };
  }

  private names(stack: string): string[] {
    return Array.from({ length: this.model.layers }, (_, at) => (at > 0 ? `${stack}.${at + 1}` : stack));
  }

  private readBothWays(name: string, inputs: readonly Vector[]) {
    const forward = this.read(`${name}.forward`, inputs);
    if (!this.model.bidirectional) return forward;
    const backward = this.read(`${name}.backward`, inputs.toReversed());
    return {
      states: backward.states.toReversed().map((state, at) => add(state, forward.states[at])),
      last: backward.last.map((part, at) => add(part, forward.last[at])),
    };
  }

  private read(name: string, inputs: readonly Vector[]) {
    let last: State = [Array(this.model.dim).fill(0), Array(this.model.dim).fill(0)];
    const states = inputs.map((input) => {
      last = this.step(name, input, last);
      return last[0];
    });
    return { states, last };
  }

  private predict(encoded: Encoded, before: readonly State[], word: string) {
    const previous = before[before.length - 1][0];
    const fed = this.model.feedContext ? this.context(encoded, previous) : undefined;
    let output = [...this.embed("target", word), ...(fed ?? [])] as Vector;
    const state = this.names("decoder").map((name, layer) => {
      const own = this.step(name, output, before[layer]);
      output = layer > 0 ? add(output, own[0]) : own[0];
      return own;
    });
    const combined = tanh(this.affine("combine", [...(fed ?? this.context(encoded, output)), ...output]));
    return { state, query: fed ? previous : output, logProbabilities: logSoftmax(this.affine("output", combined)) };
  }

  private context(encoded: Encoded, query: Vector): Vector {
    const { states, last } = encoded;
    return this.model.attention === "none" ? last[last.length - 1][0] : weighted(states, this.scores(encoded, query));
  }

  private scores({ states }: Encoded, query: Vector): Vector {
    const { attention } = this.model;
    return states.map((state) => {
      if (attention === "none") return 0;
      if (attention === "dot") return dot(query, state);
      const key = this.times("attention.key", state);
      if (attention === "general") return dot(query, key);
      return dot(this.tensor("attention.vector"), tanh(add(this.times("attention.query", query), key)));
    });
  }

  private step(name: string, input: Vector, state: State): State {
    if (this.model.cell === "lstm") return this.lstmStep(name, input, state);
    return [tanh(this.affine(name, [...input, ...state[0]]))];
  }

  private embed(side: "source" | "target", word: string): Vector {
    const start = this.rowOf(side, word) * this.model.dim;
    const isTied = side === "target" && this.model.tied;
    const row = this.tensor(isTied ? "output.weight" : `${side}.embedding`).slice(start, start + this.model.dim);
    return isTied ? row.map((value) => 4 * value) : row;
  }

  private rowOf(side: "source" | "target", word: string): number {
    const words = this.model.words[side];
    return words.indexOf(words.includes(word) ? word : "<unk>");
  }
}
