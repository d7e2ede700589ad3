import { countUp } from "../runtime/groups.js";
import type { NativeOps } from "../runtime/native-ops.js";
import type { Axis } from "../runtime/padding.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import { buffer } from "./in-place.js";
import type { Matrix } from "./matrix.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";

/** An LSTM's h and c. Each has a row for each sequence, with the directions side by side. */
export interface LstmState {
  readonly hidden: Variable;
  readonly cell: Variable;
}

/** Sequences that run together: none empty, and the longest first. */
export interface Wave {
  /** Each sequence's range of `sources`. */
  readonly offsets: Int32Array;
  /** Each token's row of the inputs. In training every row belongs to exactly one token. */
  readonly sources: Int32Array;
  /** Zeros by default. */
  readonly initial?: LstmState;
}

export interface LstmWeights {
  readonly input: Matrix;
  readonly recurrent: Matrix;
  readonly bias?: Variable;
}

type Projection = Pick<NativeOps["lstmForward"], "input" | "inputPacked" | "bias">;

/** What a wave has computed. Outside training, the next wave overwrites it. */
export interface WaveStates {
  /** A row for each token, with the directions side by side. */
  readonly states: Variable;
  /** The state in which each direction ends. Call it at most once. */
  last(): LstmState;
}

/**
 * One layer's run over some inputs, in waves, so that a wave's inputs may depend on the states of earlier ones. Only
 * the recurrence is split: each weight's gradient is one product over all waves.
 */
export class LstmPass {
  /** Multiplies rows of the inputs by the input weights. It must precede the wave that reads them. */
  readonly project: (rows: Range) => void;
  private readonly tape: Tape;
  private readonly projection: Projection;
  private readonly recurrent: Matrix;
  private readonly directions: number;
  private readonly axis: Axis;
  /** The projected inputs, which the forward op activates and the backward op turns into their own gradient. */
  private readonly gates: Tensor;
  private readonly states: Variable;
  private readonly cells: Tensor;
  private readonly waves: Wave[] = [];
  private tokensKept = 0;

  /** The waves will have these many tokens. */
  constructor({ input, recurrent, bias }: LstmWeights, inputs: Variable, waveSizes: readonly number[]) {
    const { tape } = inputs;
    const { step, training } = tape;
    this.tape = tape;
    this.projection = { input: inputs.value, inputPacked: input.packed, bias: bias?.value };
    this.recurrent = recurrent;
    this.directions = recurrent.outputs.size / (4 * recurrent.inputs.size);
    this.axis = recurrent.inputs.times(this.directions);
    const kept = waveSizes.reduce((rows, size) => (training ? rows + size : Math.max(rows, size)), 0);
    this.gates = step.halfScratch(inputs.rows, input.outputs.padded);
    this.states = new Variable(tape, step.scratch(kept, this.axis.padded), this.axis, training);
    this.cells = step.scratch(kept, this.axis.padded);
    tape.onBackward(() => this.backwardToRecurrent());
    this.project = input.over(inputs, new Variable(tape, this.gates, input.outputs, training, this.gates), { bias });
  }

  /** Projects all inputs and runs the pass's only wave. Outside training, one kernel does both. */
  runWhole(wave: Wave): WaveStates {
    if (!this.tape.training) return this.run(wave, this.projection);
    this.project({ start: 0, count: this.gates.rows });
    return this.run(wave);
  }

  run(wave: Wave, projection?: Projection): WaveStates {
    const { tape, axis, gates, recurrent } = this;
    const { step, training } = tape;
    const { offsets, sources, initial } = wave;
    const rows = { start: this.tokensKept, count: sources.length };
    if (training) this.tokensKept += rows.count;
    this.waves.push(wave);
    const states = rows.count === this.states.rows ? this.states : this.states.sliceRows(rows);
    const [cells, initialCells] = [this.cells.sliceRows(rows), initial?.cell.value];
    // Spelt out twice, since V8 makes a new hidden class for each object that starts with a spread.
    step.run("lstmForward", {
      offsets,
      sources,
      gates,
      cells,
      initialCells,
      packed: recurrent.packed,
      initialStates: initial?.hidden.value,
      states: states.value,
      training,
      input: projection?.input,
      inputPacked: projection?.inputPacked,
      bias: projection?.bias,
    });

    let lastCells: Variable | undefined;
    tape.onBackward(() => {
      const cellGradient = lastCells?.gradient ?? step.zeros(offsets.length - 1, axis.padded);
      step.run("lstmBackward", {
        offsets,
        sources,
        gates,
        cells,
        initialCells,
        packed: recurrent.transposedOn(tape),
        stateGradient: states.gradient,
        cellGradient,
        initialStateGradient: initial?.hidden.gradient,
      });
      initial?.cell.takeGradient(cellGradient);
    });
    const last = (): LstmState => {
      lastCells = buffer(tape, offsets.length - 1, axis);
      this.copyEnds(cells, offsets, lastCells.value);
      return { hidden: this.lastHidden(states, offsets), cell: lastCells };
    };
    return { states, last };
  }

  private lastHidden(states: Variable, offsets: Int32Array): Variable {
    const { tape } = this;
    const out = tape.step.scratch(offsets.length - 1, this.axis.padded);
    this.copyEnds(states.value, offsets, out);
    return tape.result(out, this.axis, [states], (gradient) => {
      for (const { columns, ends } of this.eachDirection(offsets)) {
        const [source, to] = [gradient.sliceColumns(columns), states.gradient.sliceColumns(columns)];
        tape.step.run("gather", { source, members: countUp(ends.length), targets: ends, out: to, accumulate: true });
      }
    });
  }

  private copyEnds(from: Tensor, offsets: Int32Array, to: Tensor): void {
    for (const { columns, ends } of this.eachDirection(offsets)) {
      this.tape.step.run("gather", {
        source: from.sliceColumns(columns),
        members: ends,
        out: to.sliceColumns(columns),
      });
    }
  }

  /** Each direction's columns of the states, and the tokens at which it starts and ends. */
  private eachDirection(offsets: Int32Array): { columns: Range; starts: Int32Array; ends: Int32Array }[] {
    const count = this.recurrent.inputs.padded;
    const [firsts, lasts] = [offsets.subarray(0, -1), offsets.subarray(1).map((end) => end - 1)];
    const forwards = { columns: { start: 0, count }, starts: firsts, ends: lasts };
    const backwards = { columns: { start: count, count }, starts: lasts, ends: firsts };
    return this.directions === 1 ? [forwards] : [forwards, backwards];
  }

  /** One product a direction over all waves: each token's gate gradient with the state that came before it. */
  private backwardToRecurrent(): void {
    const { tape, gates, states, directions } = this;
    const { step } = tape;
    const weight = this.recurrent.on(tape);
    if (!weight.tracked) return;
    const size = weight.axis.padded;
    const spare = states.gradient; // every wave has finished with it
    const previous = spare.stride === spare.columns ? spare : step.scratch(spare.rows, spare.columns);
    const { members, weights } = predecessors(this.waves, gates.rows, directions);
    const source = states.value.reshape(size);
    step.run("gather", { source, members, weights: step.constant(weights), out: previous.reshape(size) });
    for (const { offsets, sources, initial } of this.waves) {
      if (!initial) continue;
      for (const { columns, starts } of this.eachDirection(offsets)) {
        const places = { members: countUp(starts.length), targets: starts.map((token) => sources[token]) };
        step.run("gather", {
          ...places,
          source: initial.hidden.value.sliceColumns(columns),
          out: previous.sliceColumns(columns),
        });
      }
    }
    for (let direction = 0; direction < directions; direction++) {
      const own = { start: direction * 4 * size, count: 4 * size };
      step.run("weightGradient", {
        outputGradient: gates.sliceColumns(own),
        input: previous.sliceColumns({ start: direction * size, count: size }),
        out: weight.gradient.sliceRows(own),
      });
    }
  }
}

/** For each input row and direction, the state before it. A first token has none, and weight zero. */
function predecessors(
  waves: readonly Wave[],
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
