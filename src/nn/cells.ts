// Recurrent cells behind one interface, for models that let their user choose.

import { countUp, owners, pick } from "../runtime/groups.js";
import { concat } from "./columns.js";
import { add, dropout } from "./elementwise.js";
import { buffer, selectInto } from "./in-place.js";
import { Linear } from "./linear.js";
import { LstmLayer, lstmNames } from "./lstm-layer.js";
import type { Wave } from "./lstm-pass.js";
import type { Parameters } from "./parameters.js";
import { gather, select } from "./rows.js";
import type { Variable } from "./variable.js";

/** What a cell carries from step to step, a row for each sequence: h, and for an LSTM then c. */
export type State = readonly Variable[];

export interface Unrolled {
  /** A row for each token. */
  readonly states: Variable;
  readonly last: State;
}

type Tokens = Omit<Wave, "initial">;

export interface Cell {
  /** Without an initial state, the sequences start from zeros. */
  read(inputs: Variable, tokens: Tokens, initial?: State): Unrolled;
}

type CellKind = (model: Parameters, name: string, inputs: readonly number[], size: number) => Cell;

export const lstmCell: CellKind = (model, name, inputs, size) => {
  const layer = new LstmLayer(model, lstmNames(name), model.axisOf(name, inputs), model.axisOf(name, size));
  return {
    read(input, tokens, initial) {
      const { states, last } = layer.read(input, {
        ...tokens,
        initial: initial && { hidden: initial[0], cell: initial[1] },
      });
      const { hidden, cell } = last();
      return { states, last: [hidden, cell] };
    },
  };
};

/** h(t) = tanh([W U] [x(t); h(t−1)] + b) */
export const rnnCell: CellKind = (model, name, inputs, size) => {
  const layer = new Linear(model, name, [...inputs, size], size, { activation: "tanh" });
  return {
    read: (input, tokens, initial = [input.tape.zeros(tokens.offsets.length - 1, size)]) =>
      stepByStep(input, tokens, initial, (token, [previous]) => {
        const state = layer.apply(concat([token, previous]));
        return { states: state, last: [state] };
      }),
  };
};

/** Reads each sequence from both ends, and adds the two cells' states. Both start from zeros. */
export function bothWays(forwards: Cell, backwards: Cell): Cell {
  return {
    read(inputs, { offsets, sources }) {
      const mirror = owners(offsets).map((sequence, token) => offsets[sequence] + offsets[sequence + 1] - 1 - token);
      const forward = forwards.read(inputs, { offsets, sources });
      const backward = backwards.read(inputs, { offsets, sources: pick(sources, mirror) });
      return {
        states: add(forward.states, gather(backward.states, mirror)),
        last: forward.last.map((part, at) => add(part, backward.last[at])),
      };
    },
  };
}

/** Cells one above the other, the lowest first. Each but the lowest adds its states to those that it reads. */
export class Stack {
  constructor(private readonly layers: readonly Cell[]) {}

  /** A state has the parts of all layers, the top one's first. `rate` is the dropout between layers. */
  read(inputs: Variable, tokens: Tokens, initial?: State, rate = 0): Unrolled {
    const { layers } = this;
    const parts = (initial?.length ?? 0) / layers.length;
    const initialOf = (layer: number): State | undefined =>
      initial?.slice((layers.length - 1 - layer) * parts, (layers.length - layer) * parts);
    let { states, last } = layers[0].read(inputs, tokens, initialOf(0));
    for (let layer = 1; layer < layers.length; layer++) {
      const inOrder = { offsets: tokens.offsets, sources: countUp(states.rows) };
      const above = layers[layer].read(dropout(states, rate), inOrder, initialOf(layer));
      [states, last] = [add(states, above.states), [...above.last, ...last]];
    }
    return { states, last };
  }
}

/** Reads sequences with `advance`, which takes one token of each sequence that has not ended. */
export function stepByStep(
  inputs: Variable,
  { offsets, sources }: Tokens,
  initial: State,
  advance: (input: Variable, state: State) => Unrolled,
): Unrolled {
  const { tape } = inputs;
  let [states, last]: [Variable?, State?] = [];
  let state = initial;
  for (let time = 0, count = offsets.length - 1; count > 0; time++) {
    const tokens = offsets.subarray(0, count).map((first) => first + time);
    const running = state.map((part) => part.sliceRows({ start: 0, count }));
    const step = advance(select(inputs, { members: pick(sources, tokens) }), running);
    states ??= buffer(tape, sources.length, step.states.axis);
    last ??= step.last.map(({ rows, axis }) => buffer(tape, rows, axis));
    selectInto(step.states, { members: countUp(count), targets: tokens }, states);
    state = step.last;

    while (count > 0 && offsets[count] === tokens[count - 1] + 1) count--;
    const ended = countUp(tokens.length - count, count);
    if (ended.length === 0) continue;
    for (const [at, part] of state.entries()) selectInto(part, { members: ended, targets: ended }, last[at]);
  }
  return { states: states as Variable, last: last as State };
}
