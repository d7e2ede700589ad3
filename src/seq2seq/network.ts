import { attend, linksTo } from "../nn/attention.js";
import { type Cell, lstmCell, rnnCell, type State, stepByStep, type Unrolled } from "../nn/cells.js";
import { concat } from "../nn/columns.js";
import { add, dropout } from "../nn/elementwise.js";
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

/** The attention translator. docs/translator.md has its equations. */
export class TranslatorNetwork {
  readonly output: OutputLayer;
  private readonly sourceEmbedding: Embedding;
  private readonly targetEmbedding: Embedding;
  private readonly encoder: Cell;
  private readonly backwardEncoder?: Cell;
  private readonly decoder: Cell;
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
    const { dim: d, attention, feedContext, bidirectional } = architecture;
    const unit = parameters.axisOf("attention", d);
    const cell = architecture.cell === "lstm" ? lstmCell : rnnCell;
    const embedding = (side: "source" | "target"): Embedding =>
      new Embedding(parameters, side, words[side], d, { tensor: `${side}.embedding`, rateFactor: rates.embeddings });
    this.sourceEmbedding = embedding("source");
    this.targetEmbedding = embedding("target");
    this.encoder = cell(parameters, "encoder.forward", [d], d);
    if (bidirectional) this.backwardEncoder = cell(parameters, "encoder.backward", [d], d);
    this.decoder = cell(parameters, "decoder", feedContext ? [d, d] : [d], d);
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
  loss(tape: Tape, { source, target, origins, answers }: Batch, regularization?: Regularization): Variable {
    const { dropout: rate = 0, labelSmoothing = 0 } = regularization ?? {};
    const encoded = this.encode(tape, source, rate);
    const initial = encoded.last.map((part) => gather(part, origins));
    const { states } = this.decode(target, initial, this.remember(source, encoded), origins, rate);
    return this.output.loss(dropout(states, rate), answers, labelSmoothing);
  }

  encode(tape: Tape, { offsets, words }: Text, rate = 0): Unrolled {
    const { inputs, sources } = embed(tape, this.sourceEmbedding, words, rate);
    const forward = this.encoder.read(inputs, { offsets, sources });
    if (!this.backwardEncoder) return forward;
    const mirror = owners(offsets).map((sentence, token) => offsets[sentence] + offsets[sentence + 1] - 1 - token);
    const backward = this.backwardEncoder.read(inputs, { offsets, sources: pick(sources, mirror) });
    return {
      states: add(forward.states, gather(backward.states, mirror)),
      last: forward.last.map((part, at) => add(part, backward.last[at])),
    };
  }

  remember({ offsets }: Text, { states, last: [context] }: Unrolled): Memory {
    // Attention to one state returns it, whatever its score.
    if (this.architecture.attention === "none")
      return { keys: context, values: context, offsets: countUp(offsets.length) };
    return { keys: this.key?.apply(states) ?? states, values: states, offsets };
  }

  /** Reads target words. Its `states` are what each next word is predicted from: tanh(W_c [c(t); h(t)] + b). */
  decode(text: Text, initial: State, memory: Memory, origins: Int32Array, rate = 0): Unrolled {
    const { inputs, sources } = embed(memory.values.tape, this.targetEmbedding, text.words, rate);
    const tokens = { offsets: text.offsets, sources };
    const withContext = (context: Variable, { states, last }: Unrolled): Unrolled => ({
      states: concat([context, states]),
      last,
    });

    let unrolled: Unrolled;
    if (this.architecture.feedContext) {
      unrolled = stepByStep(inputs, tokens, initial, (input, state) => {
        const context = this.context(state[0], memory, origins.subarray(0, input.rows));
        const oneStep = { offsets: countUp(input.rows + 1), sources: countUp(input.rows) };
        return withContext(context, this.decoder.read(concat([input, context]), oneStep, state));
      });
    } else {
      const plain = this.decoder.read(inputs, tokens, initial);
      unrolled = withContext(this.context(plain.states, memory, pick(origins, owners(text.offsets))), plain);
    }
    return { states: this.combine.apply(unrolled.states), last: unrolled.last };
  }

  /** Each state sees its own source. */
  private context(states: Variable, { keys, values, offsets }: Memory, origins: Int32Array): Variable {
    const queries = this.query?.apply(states) ?? states;
    const vector = this.attentionVector?.on(states.tape);
    return attend({ queries, keys, values, vector, mask: linksTo(offsets, origins) }).out;
  }
}

/** Outside training each distinct word has one row, and so is multiplied by a cell's input weights once. */
function embed(
  tape: Tape,
  table: Embedding,
  words: Int32Array,
  rate: number,
): { inputs: Variable; sources: Int32Array } {
  if (tape.training) return { inputs: dropout(table.apply(tape, words), rate), sources: countUp(words.length) };
  const { values, ranks } = distinct(words);
  return { inputs: table.lookup(tape, values), sources: ranks };
}
