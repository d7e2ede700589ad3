// The ops and layers of `dynctx/nn` as their equations, in float64.

import type * as nn from "../../src/nn/index.js";
import { add, dot, logSoftmax, scale, type Vector } from "./plain-layers.js";

export class Plain {
  readonly rows: number;

  constructor(
    readonly data: readonly Vector[],
    readonly columns: number,
  ) {
    this.rows = data.length;
  }

  static of(flat: Vector, columns: number): Plain {
    return new Plain(
      range(flat.length / columns).map((row) => flat.slice(row * columns, (row + 1) * columns)),
      columns,
    );
  }
}

export const range = (count: number, start = 0) => Array.from({ length: count }, (_, at) => start + at);

const zeros = (count: number): Vector => Array(count).fill(0);
const total = (values: Vector) => values.reduce((sum, value) => sum + value, 0);
const average = (values: Vector) => total(values) / values.length;
const column = (values: Vector) => Plain.of(values, 1);
const logistic = (x: number) => 1 / (1 + Math.exp(-x));
const byRow = (x: Plain, f: (row: Vector, at: number) => Vector, columns = x.columns) =>
  new Plain(x.data.map(f), columns);
const each = (f: (x: number) => number) => (x: Plain) => byRow(x, (row) => row.map(f));
const paired = (f: (a: number, b: number) => number) => (a: Plain, b: Plain) =>
  byRow(a, (row, r) => row.map((value, c) => f(value, b.data[r % b.rows][c % b.columns])));

type Grouping = nn.Groups | nn.Sequences;
const listsOf = ({ offsets, members }: Grouping) =>
  range(offsets.length - 1).map((group) => [...members.subarray(offsets[group], offsets[group + 1])]);
const rowsIn = (x: Plain, groups: Grouping) => listsOf(groups).map((list) => list.map((row) => x.data[row]));
const pooled = (f: (values: Vector) => number) => (x: Plain, groups: Grouping) =>
  new Plain(
    rowsIn(x, groups).map((rows) => range(x.columns).map((at) => (rows.length ? f(rows.map((row) => row[at])) : 0))),
    x.columns,
  );
const classesOf = (x: Plain, sequences?: nn.Sequences) =>
  sequences ? rowsIn(x, sequences).map((rows) => rows.flat()) : x.data;

type Attended = Record<"queries" | "keys", Plain> & Partial<Record<"values" | "vector", Plain>>;

export const ops = {
  add: paired((a, b) => a + b),
  subtract: paired((a, b) => a - b),
  multiply: paired((a, b) => a * b),
  scale: (x: Plain, factor: number) => byRow(x, (row) => scale(row, factor)),
  relu: each((x) => Math.max(x, 0)),
  tanh: each(Math.tanh),
  sigmoid: each(logistic),
  exp: each(Math.exp),
  log: each(Math.log),
  concat: (parts: Plain[]) =>
    byRow(parts[0], (_, at) => parts.flatMap(({ data }) => data[at]), total(parts.map(({ columns }) => columns))),
  concatRows: (parts: Plain[]) =>
    new Plain(
      parts.flatMap(({ data }) => data),
      parts[0].columns,
    ),
  sliceColumns: (x: Plain, start: number, end: number) => byRow(x, (row) => row.slice(start, end), end - start),
  gather: (x: Plain, rows: number[]) =>
    new Plain(
      rows.map((row) => x.data[row]),
      x.columns,
    ),
  repeat: (x: Plain, sequences: nn.Sequences) =>
    new Plain(
      listsOf(sequences).flatMap((rows, at) => rows.map(() => x.data[at])),
      x.columns,
    ),
  sumOver: pooled(total),
  meanOver: pooled(average),
  maxOver: pooled((values) => Math.max(...values)),
  logSumExp: pooled((values) => Math.max(...values) - Math.max(...logSoftmax(values))),
  maxPool: (states: Plain, rows: number[], values: Plain) =>
    byRow(states, (row, r) => row.map((x, c) => Math.max(x, values.data[rows.indexOf(r)]?.[c] ?? -Infinity))),
  dot(left: Plain, right: Plain, sequences?: nn.Sequences): Plain {
    const partners = sequences ? ops.repeat(right, sequences) : right;
    return column(left.data.map((row, at) => dot(row, partners.data[at % partners.rows])));
  },
  sum: (x: Plain) => column([total(x.data.flat())]),
  mean: (x: Plain) => column([average(x.data.flat())]),
  meanSquaredError: (a: Plain, b: Plain): Plain => ops.mean(paired((x, y) => (x - y) ** 2)(a, b)),
  logSoftmax: (x: Plain, sequences?: nn.Sequences) => Plain.of(classesOf(x, sequences).flatMap(logSoftmax), x.columns),
  crossEntropy(x: Plain, answers: number[], { sequences, smoothing = 0 }: nn.CrossEntropyOptions = {}) {
    const losses = classesOf(x, sequences)
      .map(logSoftmax)
      .map((logs, at) => (smoothing - 1) * logs[answers[at]] - (smoothing && smoothing * average(logs)));
    return column([average(losses)]);
  },
  layerNorm: (x: Plain, epsilon = 1e-5) =>
    byRow(x, (row) => {
      const mean = average(row);
      const centred = row.map((value) => value - mean);
      return scale(centred, 1 / Math.sqrt(dot(centred, centred) / row.length + epsilon));
    }),
  attend(inputs: Attended & Pick<nn.AttentionInputs, "mask" | "scale">) {
    const { queries, keys, values = keys, vector, mask, scale: factor = 1 } = inputs;
    const seen =
      "queries" in mask
        ? listsOf(mask.queries).flatMap((rows, at) => rows.map(() => listsOf(mask.keys)[at]))
        : listsOf(mask);
    const score = (query: Vector, key: Vector) =>
      factor * (vector ? dot(vector.data[0], add(key, query).map(Math.tanh)) : dot(key, query));
    const weights = seen.map((rows, at) =>
      logSoftmax(rows.map((row) => score(queries.data[at], keys.data[row]))).map(Math.exp),
    );
    const out = seen.map((rows, at) =>
      rows.map((row, link) => scale(values.data[row], weights[at][link])).reduce(add, zeros(values.columns)),
    );
    return { out: new Plain(out, values.columns), weights: column(weights.flat()) };
  },
};

type State = Record<"hidden" | "cell", Plain>;

/** Each takes its constructor's arguments, less the model. */
export function layers(weight: (name: string, ...shape: number[]) => Plain) {
  const size = (width: nn.Width) => total([width].flat());
  const times = (matrix: Plain, x: Vector) => matrix.data.map((row) => dot(row, x));

  function direction(tensor: (part: string) => string, units: number, bias: boolean, inputs: number) {
    const [fromInput, fromState] = [
      weight(tensor("weight_ih"), 4 * units, inputs),
      weight(tensor("weight_hh"), 4 * units, units),
    ];
    const biases = bias ? ["bias_ih", "bias_hh"].map((part) => weight(tensor(part), 4 * units).data[0]) : [];
    return (tokens: readonly Vector[], [hidden, cell]: Vector[]) => {
      const states = tokens.map((token) => {
        const gates = [times(fromInput, token), times(fromState, hidden), ...biases].reduce(add);
        const [i, f, g, o] = Plain.of(gates, units).data;
        cell = cell.map((old, at) => logistic(f[at]) * old + logistic(i[at]) * Math.tanh(g[at]));
        hidden = cell.map((value, at) => logistic(o[at]) * Math.tanh(value));
        return hidden;
      });
      return { states, hidden, cell };
    };
  }

  return {
    Vector: (name: string, width: nn.Width) => ({ on: () => weight(name, size(width)) }),
    Embedding: (name: string, count: number, width: number) => ({
      apply(_: unknown, ids: number[], bags?: nn.Sequences) {
        const vectors = ops.gather(weight(`${name}.weight`, count, width), ids);
        return bags ? ops.sumOver(vectors, bags) : vectors;
      },
    }),
    Linear: (
      name: string,
      inputs: nn.Width,
      outputs: nn.Width,
      { bias = true, activation }: nn.LinearOptions = {},
    ) => ({
      apply(x: Plain) {
        const matrix = weight(`${name}.weight`, size(outputs), size(inputs));
        const product = byRow(x, (row) => times(matrix, row), matrix.rows);
        const sum = bias ? ops.add(product, weight(`${name}.bias`, matrix.rows)) : product;
        return activation ? ops[activation](sum) : sum;
      },
    }),
    LayerNorm: (name: string, width: number, { epsilon }: { epsilon?: number } = {}) => ({
      apply: (x: Plain) =>
        ops.add(
          ops.multiply(ops.layerNorm(x, epsilon), weight(`${name}.weight`, width)),
          weight(`${name}.bias`, width),
        ),
    }),
    Lstm: (name: string, _: nn.Width, units: number, options: nn.LstmOptions = {}) => ({
      apply(input: Plain, sequences: nn.Sequences, initial?: State[]) {
        const { layers = 1, bidirectional, bias = true } = options;
        let states = input;
        const last = range(layers).map((layer): State => {
          const sides = (bidirectional ? ["", "_reverse"] : [""]).map((suffix, side) => {
            const read = direction((part) => `${name}.${part}_l${layer}${suffix}`, units, bias, states.columns);
            const inOrder = (rows: Vector[]) => (side ? rows.toReversed() : rows);
            const start = (at: number, part?: Plain) =>
              part?.data[at].slice(side * units, (side + 1) * units) ?? zeros(units);
            return rowsIn(states, sequences).map((tokens, at) => {
              const run = read(inOrder(tokens), [start(at, initial?.[layer].hidden), start(at, initial?.[layer].cell)]);
              return { states: inOrder(run.states), hidden: [run.hidden], cell: [run.cell] };
            });
          });
          const joined = (part: "states" | "hidden" | "cell") =>
            ops.concat(sides.map((runs) => runs.flatMap((run) => run[part])).map((rows) => new Plain(rows, units)));
          states = joined("states");
          return { hidden: joined("hidden"), cell: joined("cell") };
        });
        return { states, last };
      },
    }),
  };
}
