import { type Attention, attend, linksTo } from "../nn/attention.js";
import { bothWays, type Cell, lstmCell, rnnCell, Stack, type State, stepByStep, type Unrolled } from "../nn/cells.js";
import { concat } from "../nn/columns.js";
import { dropout } from "../nn/elementwise.js";
import { Embedding } from "../nn/embedding.js";
import { Linear } from "../nn/linear.js";
import { Matrix } from "../nn/matrix.js";
import type { Parameters } from "../nn/parameters.js";
import { gather } from "../nn/rows.js";
import type { Tape } from "../nn/tape.js";
import type { Variable } from "../nn/variable.js";
import { Vector } from "../nn/vector.js";
import { countUp, distinct, owners, pick } from "../runtime/groups.js";
import type { Batch, Text } from "./batch.js";
import type { Architecture } from "./defaults.js";
import type { RateFactors } from "./head-start.js";
import { OutputLayer } from "./output-layer.js";

export interface Regularization {
  readonly dropout: number;
  readonly labelSmoothing: number;
}

/** What the decoder attends to. */
export interface Memory {
  readonly keys: Variable;
  readonly values: Variable;
  /** Each source's rows of them. */
  readonly offsets: Int32Array;
}

export interface Decoded extends Unrolled {
  /** The attention's weights: for all tokens in order, or with `feedContext` a list for each step of time. */
  readonly weights: readonly Variable[];
}

/** The attention translator. docs/translator.md has its equations. */
export class TranslatorNetwork {
  readonly output: OutputLayer;
  private readonly sourceEmbedding: Embedding;
  private readonly targetEmbedding?: Embedding;
  private readonly encoder: Stack;
  private readonly decoder: Stack;
  private readonly key?: Matrix;
  private readonly query?: Matrix;
  private readonly attentionVector?: Vector;
  private readonly combine: Linear;

  constructor(
    readonly parameters: Parameters,
    words: { readonly source: number; readonly target: number },
    private readonly architecture: Architecture,
    rates: RateFactors,
  ) {
    const { dim: d, layers, attention, feedContext, bidirectional } = architecture;
    const unit = parameters.axisOf("attention", d);
    const cell = architecture.cell === "lstm" ? lstmCell : rnnCell;
    const embedding = (side: "source" | "target"): Embedding =>
      new Embedding(parameters, side, words[side], d, { tensor: `${side}.embedding`, rateFactor: rates.embeddings });
    this.sourceEmbedding = embedding("source");
    this.targetEmbedding = architecture.tied ? undefined : embedding("target");
    const stack = (name: string, layerOf: (name: string, isLowest: boolean) => Cell): Stack =>
      new Stack(Array.from(countUp(layers), (at) => layerOf(at === 0 ? name : `${name}.${at + 1}`, at === 0)));
    this.encoder = stack("encoder", (name) => {
      const forwards = cell(parameters, `${name}.forward`, [d], d);
      return bidirectional ? bothWays(forwards, cell(parameters, `${name}.backward`, [d], d)) : forwards;
    });
    this.decoder = stack("decoder", (name, isLowest) =>
      cell(parameters, name, feedContext && isLowest ? [d, d] : [d], d),
    );
    if (attention === "general" || attention === "additive") {
      this.key = new Matrix(parameters, ["attention.key"], unit, unit, { rateFactor: rates.attentionKey });
    }
    if (attention === "additive") {
      this.query = new Matrix(parameters, ["attention.query"], unit, unit);
      this.attentionVector = new Vector(parameters, "attention.vector", d, { initial: "glorot" });
    }
    this.combine = new Linear(parameters, "combine", [d, d], d, { activation: "tanh" });
    this.output = new OutputLayer(parameters, d, words.target);
  }

  /** The mean cross-entropy of the answers. */
  loss(tape: Tape, batch: Batch, regularization?: Regularization): Variable {
    const { dropout: rate = 0, labelSmoothing = 0 } = regularization ?? {};
    return this.output.loss(dropout(this.follow(tape, batch, rate).states, rate), batch.answers, labelSmoothing);
  }

  /** Decodes along the given targets. */
  follow(tape: Tape, { source, target, origins }: Batch, rate = 0): Decoded {
    const encoded = this.encode(tape, source, rate);
    const initial = encoded.last.map((part) => gather(part, origins));
    return this.decode(target, initial, this.remember(source, encoded), origins, rate);
  }

  encode(tape: Tape, { offsets, words }: Text, rate = 0): Unrolled {
    const { inputs, sources } = embed(tape, this.sourceEmbedding, words, rate);
    return this.encoder.read(inputs, { offsets, sources }, undefined, rate);
  }

  remember({ offsets }: Text, { states, last: [context] }: Unrolled): Memory {
    // Attention to one state returns it, whatever its score.
    if (this.architecture.attention === "none")
      return { keys: context, values: context, offsets: countUp(offsets.length) };
    return { keys: this.key?.apply(states) ?? states, values: states, offsets };
  }

  /** Reads target words. Its `states` are what each next word is predicted from: tanh(W_c [c(t); h(t)] + b). */
  decode(text: Text, initial: State, memory: Memory, origins: Int32Array, rate = 0): Decoded {
    const { inputs, sources } = embed(memory.values.tape, this.targetEmbedding ?? this.output, text.words, rate);
    const tokens = { offsets: text.offsets, sources };
    const weights: Variable[] = [];
    const withContext = (context: Attention, { states, last }: Unrolled): Unrolled => {
      weights.push(context.weights);
      return { states: concat([context.out, states]), last };
    };

    let unrolled: Unrolled;
    if (this.architecture.feedContext) {
      unrolled = stepByStep(inputs, tokens, initial, (input, state) => {
        const context = this.context(state[0], memory, origins.subarray(0, input.rows));
        const oneStep = { offsets: countUp(input.rows + 1), sources: countUp(input.rows) };
        return withContext(context, this.decoder.read(concat([input, context.out]), oneStep, state, rate));
      });
    } else {
      const plain = this.decoder.read(inputs, tokens, initial, rate);
      unrolled = withContext(this.context(plain.states, memory, pick(origins, owners(text.offsets))), plain);
    }
    return { states: this.combine.apply(unrolled.states), last: unrolled.last, weights };
  }

  /** Each state sees its own source. */
  private context(states: Variable, { keys, values, offsets }: Memory, origins: Int32Array): Attention {
    const queries = this.query?.apply(states) ?? states;
    const vector = this.attentionVector?.on(states.tape);
    return attend({ queries, keys, values, vector, mask: linksTo(offsets, origins) });
  }
}

/** Outside training each distinct word has one row, and so is multiplied by a cell's input weights once. */
function embed(
  tape: Tape,
  table: Embedding | OutputLayer,
  words: Int32Array,
  rate: number,
): { inputs: Variable; sources: Int32Array } {
  if (tape.training) return { inputs: dropout(table.apply(tape, words), rate), sources: countUp(words.length) };
  const { values, ranks } = distinct(words);
  return {
    inputs: table instanceof Embedding ? table.lookup(tape, values) : table.apply(tape, values),
    sources: ranks,
  };
}
