import { countUp, pick } from "../runtime/groups.js";
import { times } from "../runtime/padding.js";
import { Linear } from "./linear.js";
import { Lstm, type LstmState, type Sequences } from "./lstm.js";
import { gather, gatherInto, join } from "./ops.js";
import type { Parameters } from "./parameters.js";
import type { Tape, Variable } from "./tape.js";

/** What a cell carries from step to step, a row for each sequence: h, and for an LSTM then c. */
export type State = readonly Variable[];

export interface Reading {
  /** A row for each token. */
  readonly states: Variable;
  readonly last: State;
}

export interface Cell {
  /** Without an initial state, the sequences start from zeros. */
  read(tape: Tape, inputs: Variable, sequences: Sequences, initial?: State): Reading;
}

/** A cell whose input is `inputVectors` vectors side by side. */
export function cellOf(kind: "lstm" | "rnn", parameters: Parameters, name: string, inputVectors = 1): Cell {
  return (kind === "lstm" ? lstmCell : rnnCell)(parameters, name, inputVectors);
}

function lstmCell(parameters: Parameters, name: string, inputVectors: number): Cell {
  const lstm = new Lstm(parameters, [name], inputVectors);
  return {
    read(tape, inputs, sequences, initial) {
      const pass = lstm.over(tape, inputs, [sequences.sources.length]);
      pass.project({ start: 0, count: inputs.rows });
      return pass.runFrom(sequences, initial as LstmState | undefined);
    },
  };
}

/** h(t) = tanh([W U] [x(t); h(t−1)] + b) */
function rnnCell(parameters: Parameters, name: string, inputVectors: number): Cell {
  const { unit } = parameters;
  const names = { weights: [`${name}.weight`], biases: [`${name}.bias`] };
  const layer = new Linear(parameters, { ...names, inputs: times(inputVectors + 1, unit), outputs: unit, tanh: true });
  return {
    read(tape, inputs, sequences, initial) {
      const start = initial ?? [tape.track(tape.step.zeros(sequences.offsets.length - 1, unit.padded))];
      return stepByStep(tape, inputs, sequences, start, (input, [previous]) => {
        const state = layer.apply(tape, join(tape, [input, previous]));
        return { states: state, last: [state] };
      });
    },
  };
}

/** Reads sequences with `advance`, which takes one token of each sequence that has not ended. */
export function stepByStep(
  tape: Tape,
  inputs: Variable,
  { offsets, sources }: Sequences,
  initial: State,
  advance: (input: Variable, state: State) => Reading,
): Reading {
  const last = initial.map(({ rows, columns }) => tape.variable(rows, columns));
  let states: Variable | undefined;
  let state = initial;
  for (let time = 0, count = offsets.length - 1; count > 0; time++) {
    const tokens = offsets.subarray(0, count).map((first) => first + time);
    const running = state.map((part) => part.sliceRows({ start: 0, count }));
    const step = advance(gather(tape, inputs, pick(sources, tokens)), running);
    states ??= tape.variable(sources.length, step.states.columns);
    gatherInto(tape, step.states, { members: countUp(count), targets: tokens }, states);
    state = step.last;

    while (count > 0 && offsets[count] === tokens[count - 1] + 1) count--;
    const ended = countUp(tokens.length - count, count);
    if (ended.length === 0) continue;
    for (const [at, part] of state.entries()) gatherInto(tape, part, { members: ended, targets: ended }, last[at]);
  }
  return { states: states as Variable, last };
}
