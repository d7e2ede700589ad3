import { countUp, inOrder, pick } from "../runtime/groups.js";
import type { Axis } from "../runtime/padding.js";
import { integers } from "../runtime/pool.js";
import { conformed } from "./columns.js";
import { add } from "./elementwise.js";
import type { WeightOptions } from "./initial.js";
import { LstmPass, type LstmState, type Wave, type WaveStates } from "./lstm-pass.js";
import { Matrix } from "./matrix.js";
import type { Parameters } from "./parameters.js";
import { concatRows, select } from "./rows.js";
import { Sequences } from "./sequences.js";
import type { Variable } from "./variable.js";
import { Vector } from "./vector.js";

/** The tensors of each direction. The first reads forwards, and a second backwards. */
export interface LstmNames {
  readonly input: readonly string[];
  readonly recurrent: readonly string[];
  /** The bias is the sum of these, of which PyTorch has two. */
  readonly biases: readonly (readonly string[])[];
}

/** As the package's own models name them. */
export function lstmNames(...directions: readonly string[]): LstmNames {
  const each = (part: string): string[] => directions.map((direction) => `${direction}.${part}`);
  return { input: each("weight_ih"), recurrent: each("weight_hh"), biases: [each("bias")] };
}

/** One layer of an LSTM, in one direction or two. */
export class LstmLayer {
  /** Of its states. */
  readonly axis: Axis;
  private readonly input: Matrix;
  private readonly biases: readonly Vector[];
  private readonly recurrent: Matrix;

  constructor(model: Parameters, names: LstmNames, inputs: Axis, size: Axis, options: WeightOptions = {}) {
    const gates = size.times(4);
    this.input = new Matrix(model, names.input, inputs, gates, options);
    this.biases = names.biases.map((bias) => new Vector(model, bias, gates, { rateFactor: options.rateFactor }));
    this.recurrent = new Matrix(model, names.recurrent, size, gates, options, "recurrent");
    this.axis = size.times(names.input.length);
  }

  /** Starts a pass that will run in waves of these many tokens. The inputs are a buffer on the layer's axis. */
  begin(inputs: Variable, waveSizes: readonly number[]): LstmPass {
    const biases = this.biases.map((bias) => bias.on(inputs.tape));
    const bias = biases.length > 0 ? biases.reduce((sum, next) => add(sum, next)) : undefined;
    return new LstmPass({ input: this.input, recurrent: this.recurrent, bias }, inputs, waveSizes);
  }

  /** Reads sequences that are already in the kernel's order. */
  read(given: Variable, wave: Wave): WaveStates {
    const inputs = conformed(given, this.input.inputs);
    const initial = wave.initial && mapState(wave.initial, (part) => conformed(part, this.axis));
    const { offsets, sources } = wave;
    return this.begin(inputs, [sources.length]).runWhole({ offsets, sources, initial });
  }

  /** Reads sequences of any lengths. An empty one ends in the state that it started in. */
  apply(inputs: Variable, sequences: Sequences, initial?: LstmState): WaveStates {
    const { offsets, count, rows } = sequences;
    if (isWave(offsets)) return this.read(inputs, { offsets, sources: inOrder(rows), initial });

    const order = countUp(count).sort((a, b) => sequences.lengthOf(b) - sequences.lengthOf(a) || a - b);
    const running = order.filter((sequence) => sequences.lengthOf(sequence) > 0);
    const sorted = new Sequences(running.map((sequence) => sequences.lengthOf(sequence)));
    const firsts = pick(offsets, running);
    const sources = sorted.owners.map((at, token) => firsts[at] + token - sorted.offsets[at]);
    const stateOf = (members: Int32Array): LstmState | undefined =>
      initial && mapState(initial, (part) => select(part, { members }));
    const read = this.read(inputs, { offsets: sorted.offsets, sources, initial: stateOf(running) });
    const last = (): LstmState => {
      const empty = order.subarray(running.length);
      const [ended, unmoved] = [read.last(), stateOf(empty)];
      return mapState(ended, (part, name) => {
        const rest = unmoved?.[name] ?? inputs.tape.zeros(empty.length, this.axis.size);
        return select(empty.length > 0 ? concatRows([part, rest]) : part, { members: inverse(order) });
      });
    };
    return { states: select(read.states, { members: inverse(sources) }), last };
  }
}

/** Whether none is empty, and the longest come first. */
function isWave(offsets: Int32Array): boolean {
  for (let at = 1, longest = Number.POSITIVE_INFINITY; at < offsets.length; at++) {
    const length = offsets[at] - offsets[at - 1];
    if (length === 0 || length > longest) return false;
    longest = length;
  }
  return true;
}

function mapState(state: LstmState, convert: (part: Variable, name: keyof LstmState) => Variable): LstmState {
  return { hidden: convert(state.hidden, "hidden"), cell: convert(state.cell, "cell") };
}

function inverse(permutation: Int32Array): Int32Array {
  const places = integers(permutation.length);
  for (let at = 0; at < permutation.length; at++) places[permutation[at]] = at;
  return places;
}
