import { countUp, pick } from "../runtime/groups.js";
import { times } from "../runtime/padding.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import { Linear } from "./linear.js";
import { addTo, gather } from "./ops.js";
import type { Matrix, Parameters } from "./parameters.js";
import { type Tape, Variable } from "./tape.js";

/** Sequences that run together, longest first. */
export interface Sequences {
  /** Each sequence's range of `sources`. */
  readonly offsets: Int32Array;
  /** Each token's row of the inputs. In training every row belongs to exactly one token. */
  readonly sources: Int32Array;
}

/** A row for each sequence. */
export type LstmState = readonly [states: Variable, cells: Variable];

export interface LstmPass {
  /** Multiplies rows of the inputs by the input weights. It must precede the sequences that read them. */
  project(rows: Range): void;
  /** Each token's states, with the directions side by side. Outside training, the next wave overwrites them. */
  run(sequences: Sequences): Variable;
  /** For one direction: the same from a given state, and also the state in which each sequence ends. */
  runFrom(sequences: Sequences, initial?: LstmState): { states: Variable; last: LstmState };
}

interface Wave extends Sequences {
  readonly initial?: LstmState;
}

/** An LSTM with one direction for each name: the first reads forwards, and a second backwards. */
export class Lstm {
  private readonly projection: Linear;
  private readonly recurrent: Matrix;
  private readonly directions: number;

  constructor(
    private readonly parameters: Parameters,
    names: readonly string[],
    inputVectors = 1,
  ) {
    const { unit } = parameters;
    const each = (part: string): string[] => names.map((name) => `${name}.${part}`);
    const gates = times(4, unit);
    this.projection = new Linear(parameters, {
      weights: each("weight_ih"),
      biases: each("bias"),
      inputs: times(inputVectors, unit),
      outputs: gates,
    });
    this.recurrent = parameters.matrix(each("weight_hh"), gates, unit, "recurrent");
    this.directions = names.length;
  }

  /** Starts a pass that will run in waves of these many tokens. */
  over(tape: Tape, inputs: Variable, waveSizes: readonly number[]): LstmPass {
    const { step, training } = tape;
    const width = this.directions * this.recurrent.columns;
    // The backward op turns the gates into their own gradient.
    const gates = step.scratch(inputs.rows, 4 * width);
    const kept = waveSizes.reduce((rows, size) => (training ? rows + size : Math.max(rows, size)), 0);
    const states = tape.variable(kept, width);
    const allCells = step.scratch(kept, width);
    const waves: Wave[] = [];
    let start = 0;

    tape.onBackward(() => this.recurrentGradient(tape, gates, states, waves));
    const project = this.projection.over(tape, inputs, new Variable(gates, gates));
    const runWave = (wave: Wave, lastCells?: Variable): { out: Variable; cells: Tensor } => {
      const { offsets, sources, initial } = wave;
      const rows = { start, count: sources.length };
      const [out, cells] = [states.sliceRows(rows), allCells.sliceRows(rows)];
      const shared = { offsets, sources, gates, cells, initialCells: initial?.[1].value };
      if (training) start += rows.count;
      waves.push(wave);
      const { packed, packedTransposed } = this.recurrent;
      step.run("lstmForward", { ...shared, packed, initialStates: initial?.[0].value, states: out.value, training });
      tape.onBackward(() => {
        const cellGradient = lastCells?.gradient ?? step.zeros(offsets.length - 1, width);
        step.run("lstmBackward", {
          ...shared,
          packed: packedTransposed as Tensor,
          stateGradient: out.gradient,
          cellGradient,
          initialStateGradient: initial?.[0].gradient,
        });
        if (initial) addTo(tape, initial[1].gradient, cellGradient);
      });
      return { out, cells };
    };
    const runFrom: LstmPass["runFrom"] = ({ offsets, sources }, initial) => {
      const ends = offsets.subarray(1).map((end) => end - 1);
      const lastCells = tape.variable(ends.length, width);
      const { out, cells } = runWave({ offsets, sources, initial }, lastCells);
      step.run("gather", { source: cells, members: ends, out: lastCells.value });
      return { states: out, last: [gather(tape, out, ends), lastCells] };
    };
    return { project, run: (sequences) => runWave(sequences).out, runFrom };
  }

  /** One product a direction over all waves: each token's gate gradient with the state that came before it. */
  private recurrentGradient(tape: Tape, gates: Tensor, states: Variable, waves: readonly Wave[]): void {
    const { step } = tape;
    const { directions } = this;
    const size = this.recurrent.columns;
    const previous = states.gradient; // which every wave has finished with
    const { members, weights } = predecessors(waves, gates.rows, directions);
    step.run("gather", {
      source: states.value.reshape(size),
      members,
      weights: step.constant(weights),
      out: previous.reshape(size),
    });
    for (const { offsets, sources, initial } of waves) {
      if (!initial) continue;
      const targets = pick(sources, offsets.subarray(0, -1));
      step.run("gather", { source: initial[0].value, members: countUp(targets.length), targets, out: previous });
    }
    const { gradient } = this.parameters.on(tape, this.recurrent);
    for (let direction = 0; direction < directions; direction++) {
      const own = { start: direction * 4 * size, count: 4 * size };
      step.run("weightGradient", {
        outputGradient: gates.sliceColumns(own),
        input: previous.sliceColumns({ start: direction * size, count: size }),
        out: gradient.sliceRows(own),
      });
    }
  }
}

/** For each input row and direction, the state before it. A first token has none, and weight zero. */
function predecessors(
  waves: readonly Sequences[],
  rows: number,
  directions: number,
): { members: Int32Array; weights: Float32Array } {
  const members = new Int32Array(rows * directions);
  const weights = new Float32Array(rows * directions);
  let base = 0;
  for (const { offsets, sources } of waves) {
    for (let sequence = 0; sequence + 1 < offsets.length; sequence++) {
      for (let token = offsets[sequence] + 1; token < offsets[sequence + 1]; token++) {
        const forward = sources[token] * directions;
        members[forward] = (base + token - 1) * directions;
        weights[forward] = 1;
        if (directions === 1) continue;
        const backward = sources[token - 1] * directions + 1;
        members[backward] = (base + token) * directions + 1;
        weights[backward] = 1;
      }
    }
    base += sources.length;
  }
  return { members, weights };
}
