import { type Cell, cellOf, type Reading, type State, stepByStep } from "../nn/cells.js";
import type { Embedding } from "../nn/embedding.js";
import { Linear } from "../nn/linear.js";
import { attend, dropout, gather, gatherInto, join } from "../nn/ops.js";
import type { Parameter, Parameters } from "../nn/parameters.js";
import type { Tape, Variable } from "../nn/tape.js";
import type { Random } from "../random.js";
import { countUp, distinct, owners, pick, type Ragged } from "../runtime/groups.js";
import { times } from "../runtime/padding.js";
import type { Tensor } from "../runtime/tensor.js";
import type { Batch, Text } from "./batch.js";
import type { Architecture } from "./defaults.js";
import type { RateFactors } from "./head-start.js";
import { OutputLayer } from "./output-layer.js";

export interface Noise {
  readonly dropout: number;
  readonly labelSmoothing: number;
  readonly random: Random;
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
  private readonly key?: Linear;
  private readonly query?: Linear;
  private readonly attentionVector?: Parameter;
  private readonly combine: Linear;

  constructor(
    readonly parameters: Parameters,
    words: { readonly source: number; readonly target: number },
    private readonly architecture: Architecture,
    rates: RateFactors,
  ) {
    const { unit } = parameters;
    const { attention, cell, feedContext, bidirectional } = architecture;
    const square = (name: string): Linear => new Linear(parameters, { weights: [name], inputs: unit, outputs: unit });
    this.sourceEmbedding = parameters.embedding("source.embedding", words.source, rates.embeddings);
    this.targetEmbedding = parameters.embedding("target.embedding", words.target, rates.embeddings);
    this.encoder = cellOf(cell, parameters, "encoder.forward");
    if (bidirectional) this.backwardEncoder = cellOf(cell, parameters, "encoder.backward");
    this.decoder = cellOf(cell, parameters, "decoder", feedContext ? 2 : 1);
    parameters.scaleRate(rates.attentionKey);
    if (attention === "general" || attention === "additive") this.key = square("attention.key");
    parameters.scaleRate(1);
    if (attention === "additive") {
      this.query = square("attention.query");
      this.attentionVector = parameters.vector(["attention.vector"], unit, "normal");
    }
    const names = { weights: ["combine.weight"], biases: ["combine.bias"] };
    this.combine = new Linear(parameters, { ...names, inputs: times(2, unit), outputs: unit, tanh: true });
    this.output = new OutputLayer(parameters, words.target);
  }

  /** The cross-entropy of each answer. On a training tape, the loss is their mean. */
  loss(tape: Tape, { source, target, origins, answers }: Batch, noise?: Noise): Tensor {
    const encoded = this.encode(tape, source, noise);
    const initial = encoded.last.map((part) => gather(tape, part, origins));
    const { states } = this.decode(tape, target, initial, this.remember(tape, source, encoded), origins, noise);
    // Dropout works in place, and the gradient of the tanh needs its output whole.
    const features = noise?.dropout ? dropped(tape, join(tape, [states]), noise) : states;
    return this.output.loss(tape, features, answers, noise?.labelSmoothing ?? 0);
  }

  encode(tape: Tape, { offsets, words }: Text, noise?: Noise): Reading {
    const { inputs, sources } = embed(tape, this.sourceEmbedding, words, noise);
    const forward = this.encoder.read(tape, inputs, { offsets, sources });
    if (!this.backwardEncoder) return forward;
    const mirror = owners(offsets).map((sentence, token) => offsets[sentence] + offsets[sentence + 1] - 1 - token);
    const backward = this.backwardEncoder.read(tape, inputs, { offsets, sources: pick(sources, mirror) });
    const sum = (first: Variable, second: Variable, members = countUp(first.rows)): Variable => {
      const out = join(tape, [first]);
      gatherInto(tape, second, { members }, out, true);
      return out;
    };
    return {
      states: sum(forward.states, backward.states, mirror),
      last: forward.last.map((part, at) => sum(part, backward.last[at])),
    };
  }

  remember(tape: Tape, { offsets }: Text, { states, last: [context] }: Reading): Memory {
    // Attention to one state returns it, whatever its score.
    if (this.architecture.attention === "none")
      return { keys: context, values: context, offsets: countUp(offsets.length) };
    return { keys: this.key?.apply(tape, states) ?? states, values: states, offsets };
  }

  /** Reads target words. Its `states` are what each next word is predicted from: tanh(W_c [c(t); h(t)] + b). */
  decode(tape: Tape, text: Text, initial: State, memory: Memory, origins: Int32Array, noise?: Noise): Reading {
    const { inputs, sources } = embed(tape, this.targetEmbedding, text.words, noise);
    const sequences = { offsets: text.offsets, sources };
    const withContext = (context: Variable, { states, last }: Reading): Reading => ({
      states: join(tape, [context, states]),
      last,
    });

    let reading: Reading;
    if (this.architecture.feedContext) {
      reading = stepByStep(tape, inputs, sequences, initial, (input, state) => {
        const context = this.context(tape, state[0], memory, origins.subarray(0, input.rows));
        const oneStep = { offsets: countUp(input.rows + 1), sources: countUp(input.rows) };
        return withContext(context, this.decoder.read(tape, join(tape, [input, context]), oneStep, state));
      });
    } else {
      const plain = this.decoder.read(tape, inputs, sequences, initial);
      reading = withContext(this.context(tape, plain.states, memory, pick(origins, owners(text.offsets))), plain);
    }
    return { states: this.combine.apply(tape, reading.states), last: reading.last };
  }

  private context(tape: Tape, states: Variable, { keys, values, offsets }: Memory, origins: Int32Array): Variable {
    const queries = this.query?.apply(tape, states) ?? states;
    const vector = this.attentionVector && this.parameters.on(tape, this.attentionVector);
    return attend(tape, { queries, keys, values, vector, links: linksTo(offsets, origins) }).out;
  }
}

/** Outside training each distinct word has one row, and so is multiplied by a cell's input weights once. */
function embed(tape: Tape, table: Embedding, words: Int32Array, noise?: Noise) {
  const { values, ranks } = distinct(words);
  const vectors = table.lookup(tape, values);
  if (!tape.training) return { inputs: vectors, sources: ranks };
  return { inputs: dropped(tape, gather(tape, vectors, ranks), noise), sources: countUp(words.length) };
}

function dropped(tape: Tape, values: Variable, noise?: Noise): Variable {
  if (noise?.dropout) dropout(tape, values, noise.dropout, noise.random.uint32());
  return values;
}

/** Links each query to every row of its own source, which is the mask. */
function linksTo(ranges: Int32Array, origins: Int32Array): Ragged {
  const offsets = new Int32Array(origins.length + 1);
  for (let at = 0; at < origins.length; at++)
    offsets[at + 1] = offsets[at] + ranges[origins[at] + 1] - ranges[origins[at]];
  const members = new Int32Array(offsets[origins.length]);
  for (let at = 0, link = 0; at < origins.length; at++) {
    for (let row = ranges[origins[at]]; link < offsets[at + 1]; row++) members[link++] = row;
  }
  return { offsets, members };
}
