import { expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { hasBf16, onEachBackend } from "../support/backends.js";
import { expectAsPlain, expectNear, type Library, type Program } from "../support/nn-programs.js";
import { range } from "../support/plain-nn.js";

/** Unsorted, with empty ones. */
const RAGGED = new nn.Sequences([2, 0, 4, 1, 0]);
const FULL = new nn.Sequences([2, 4, 1]);
/** They overlap, repeat a row, leave one out, and one is empty. */
const GROUPS = nn.groups([[6, 0, 0], [], [2, 6, 3, 1], [5]]);
const NOTHING = new nn.Sequences([0, 0]);

type Input = (rows: number) => nn.Variable;
type Case = (n: Library, input: Input, width: number) => ReturnType<Program>;

const both = ({ out, weights }: nn.Attention) => [out, weights];
const all = ({ states, last }: nn.LstmOutput) => [states, ...last.flatMap(({ hidden, cell }) => [hidden, cell])];
const stateOf = (n: Library, rows: number, width: number) => ({
  hidden: n.input(rows, width),
  cell: n.input(rows, width),
});

const CASES: Record<string, Case> = {
  "add, subtract and multiply": (n, x) =>
    [n.add, n.subtract, n.multiply].flatMap((op) => [op(x(7), x(7)), op(x(7), x(1)), op(x(1), x(1))]),
  "an op on one value twice": (n, x) =>
    [n.add, n.subtract, n.multiply, n.dot].map((op) => {
      const same = n.tanh(x(3));
      return op(same, same);
    }),
  "multiply by a column, and scale": (n, x) => [n.multiply(x(7), n.input(7, 1)), n.scale(x(2), -1.5)],
  functions: (n, x) => [n.relu(x(7)), n.tanh(x(7)), n.sigmoid(x(7)), n.exp(x(7)), n.log(n.sigmoid(x(7)))],
  dropout: (n, x) => [n.dropout(x(7), 0.3), n.dropout(n.tanh(x(7)), 0.5, RAGGED)],
  "concat and sliceColumns": (n, x, width) => {
    const part = x(3);
    const joined = n.concat([part, n.input(3, 2), part]);
    return [joined, n.sliceColumns(joined, width - 1, width + 3), n.sliceColumns(part, width - 1, width)];
  },
  "gather, repeat and concatRows": (n, x, width) => [
    n.gather(x(4), [3, 0, 3]),
    n.gather(x(2), [1, 0]),
    n.repeat(x(5), RAGGED),
    n.concatRows([x(2), x(0), n.input(3, width)]),
  ],
  pooling: (n, x) => [n.sumOver, n.meanOver, n.maxOver].flatMap((op) => [op(x(7), RAGGED), op(x(7), GROUPS)]),
  maxPool: (n, x) => [n.maxPool(n.maxPool(x(5), [3, 0], x(2)), [0, 4, 1], x(3))],
  dot: (n, x) => [n.dot(x(7), x(7)), n.dot(x(7), x(1)), n.dot(x(7), x(5), RAGGED)],
  "sum, mean and meanSquaredError": (n, x) => [n.sum(x(7)), n.mean(x(7)), n.meanSquaredError(x(3), x(3))],
  "softmax across rows": (n, x, width) => [
    ...(width > 1 ? [n.logSoftmax(x(3))] : []),
    ...[0, 0.1].map((smoothing) => n.crossEntropy(x(3), [0, width - 1, width >> 1], { smoothing })),
  ],
  "softmax down sequences": (n, x, width) => {
    const scores = () => n.Linear("score", width, 1).apply(x(7));
    return [
      n.logSoftmax(scores(), RAGGED),
      n.logSumExp(scores(), FULL),
      n.logSumExp(n.logSoftmax(scores(), FULL), nn.groups([[6, 0, 0], [2], [3, 2]])),
      ...[0, 0.1].map((smoothing) => n.crossEntropy(scores(), [1, 2, 0], { sequences: FULL, smoothing })),
    ];
  },
  layerNorm: (n, x, width) => [n.layerNorm(x(3), 0.1), n.LayerNorm("norm", width, { epsilon: 0.01 }).apply(x(3))],
  "attention by groups": (n, x) => [
    ...both(n.attend({ queries: x(4), keys: x(7), values: n.input(7, 5), mask: GROUPS, scale: 0.3 })),
    ...both(n.attend({ queries: x(5), keys: x(7), mask: RAGGED, vector: x(1) })),
    n.attend({ queries: x(4), keys: x(7), mask: GROUPS, vector: x(1), scale: 0.5 }).weights,
  ],
  "attention by sequences": (n, x) => {
    const [mask, same] = [{ queries: new nn.Sequences([3, 2, 0, 1, 0]), keys: RAGGED }, x(7)];
    return [
      ...both(n.attend({ queries: x(6), keys: x(7), values: n.input(7, 5), mask, scale: 0.3 })),
      ...both(n.attend({ queries: x(6), keys: x(7), mask, vector: x(1) })),
      n.attend({ queries: x(6), keys: x(7), mask, scale: 0.2 }).weights,
      n.attend({ queries: same, keys: same, mask: { queries: RAGGED, keys: RAGGED }, scale: 0.1 }).out,
    ];
  },
  "Linear and Vector": (n, x, width) => [
    n.Linear("plain", width, 37).apply(x(7)),
    n.Linear("relu", width, 1, { activation: "relu" }).apply(x(7)),
    n.Linear("tanh", [width, 3], [2, 16], { activation: "tanh", bias: false }).apply(n.concat([x(3), n.input(3, 3)])),
    n.add(x(3), n.Vector("vector", width).on(n.tape)),
    n.Vector("vector", width).on(n.tape),
  ],
  Embedding: (n, _, width) => {
    const table = n.Embedding("table", 9, width);
    return [
      table.apply(n.tape, [8, 1, 8]),
      table.apply(n.tape, [0, 1, 1, 5, 3, 3, 8], RAGGED),
      table.apply(n.tape, []),
    ];
  },
  "an LSTM": (n, x, width) => [
    ...all(n.Lstm("sorted", width, 3, { bias: false }).apply(x(7), new nn.Sequences([4, 2, 1]))),
    ...all(n.Lstm("ragged", width, 16, { bidirectional: true }).apply(x(7), RAGGED)),
  ],
  "a stacked LSTM from initial states": (n, x, width) => {
    const lstm = n.Lstm("lstm", width, 5, { layers: 2, bidirectional: true });
    const { last } = lstm.apply(x(7), RAGGED, [stateOf(n, 5, 10), stateOf(n, 5, 10)]);
    return all(lstm.apply(x(9), new nn.Sequences([3, 2, 2, 1, 1]), last));
  },
  "frozen layers between others": (n, x, width) => {
    const words = n.Embedding("frozen.table", 4, width).apply(n.tape, [0, 1, 2, 3, 3, 2, 1]);
    const inputs = n.Linear("frozen.linear", width, 3).apply(n.add(words, x(7)));
    const { states } = n.Lstm("frozen.lstm", 3, 4, { bidirectional: true }).apply(inputs, RAGGED);
    return [n.Linear("top", 8, 2).apply(n.LayerNorm("frozen.norm", 8).apply(states))];
  },
  "values that the loss does not use": (n, x, width) => {
    const used = n.tanh(x(7));
    n.Lstm("lstm", width, 3).apply(used, RAGGED);
    n.maxPool(used, [1], x(1));
    n.attend({
      queries: used,
      keys: n.Embedding("table", 7, width).apply(n.tape, range(7)),
      mask: nn.groups(range(7).map((row) => [row])),
    });
    n.Linear("linear", width, 2).apply(used);
    return [used];
  },
  "no rows": (n, x, width) => [
    ...[n.add, n.multiply, n.dot].flatMap((op) => [op(x(0), x(0)), op(x(0), x(1))]),
    ...[n.sigmoid, n.sum, n.layerNorm].map((op) => op(x(0))),
    ...[n.sumOver, n.meanOver, n.maxOver].flatMap((op) => [op(x(0), NOTHING), op(x(2), nn.groups([]))]),
    n.dropout(x(0), 0.5),
    n.logSoftmax(n.concat([x(0), x(0)])),
    n.logSumExp(n.input(2, 1), nn.groups([])),
    n.gather(x(2), []),
    n.maxPool(x(2), [], x(0)),
    n.Linear("linear", width, 3).apply(x(0)),
    ...both(n.attend({ queries: x(2), keys: x(0), mask: NOTHING, vector: x(1) })),
    ...both(n.attend({ queries: x(0), keys: x(0), mask: { queries: NOTHING, keys: NOTHING } })),
    ...all(n.Lstm("lstm", width, 3, { bidirectional: true }).apply(x(0), NOTHING, [stateOf(n, 2, 6)])),
    ...all(n.Lstm("lstm", width, 3, { bidirectional: true }).apply(x(0), new nn.Sequences([]))),
  ],
};

/** A list is parts that are concatenated. */
const WIDTHS = [[1], [3], [16], [37], [64], [5, 48], [16, 1, 3]];

onEachBackend(({ backend }) => {
  const check = async (program: Program) => {
    await using device = await nn.openDevice({ device: backend });
    await expectAsPlain(device, program);
  };

  for (const [name, run] of Object.entries(CASES)) {
    test.each(WIDTHS.map((parts) => [parts.join(" + "), parts] as const))(`${name}, on %s columns`, (_, parts) =>
      check((n) => {
        const input: Input = (rows) =>
          parts.length === 1 ? n.input(rows, parts[0]) : n.concat(parts.map((part) => n.input(rows, part)));
        return run(
          n,
          input,
          parts.reduce((sum, part) => sum + part),
        );
      }),
    );
  }

  test.runIf(hasBf16(backend))("the layers in bf16 stay near the plain ones", async () => {
    await using device = await nn.openDevice({ device: backend, precision: "auto" });
    expect(device.precision).toBe("bf16");
    for (const name of ["a stacked LSTM from initial states", "frozen layers between others", "attention by groups"]) {
      await expectAsPlain(device, (n) => CASES[name](n, (rows) => n.input(rows, 37), 37), 0.01);
    }
  });

  test.each([-1e9, -Infinity])("scores that are masked with %d count for nothing", (mask) =>
    check((n) => {
      const masked = (rows: number, columns: number) =>
        n.add(n.input(rows, columns), n.constant([mask, 0, 0, mask, 0, 0], columns));
      const sequences = new nn.Sequences([3, 3]);
      return [
        n.logSumExp(masked(6, 1), sequences),
        n.exp(n.logSoftmax(masked(6, 1), sequences)),
        n.exp(n.logSoftmax(masked(2, 3))),
        n.crossEntropy(masked(6, 1), [1, 2], { sequences }),
        n.crossEntropy(masked(2, 3), [1, 2]),
      ];
    }),
  );

  test("dropout keeps its share, with a mask for each row or each sequence, and for each use", async () => {
    await using device = await nn.openDevice({ device: backend });
    const ones = new Float32Array(4 * 500).fill(1);
    const { inputs } = await new nn.Model(device).gradients((tape) => {
      const masks = [undefined, undefined, new nn.Sequences([3, 1])];
      return nn.sum(nn.concat(masks.map((sequences) => nn.dropout(tape.variable(ones, 500), 0.2, sequences))));
    });
    const [first, second, shared] = inputs.map(({ data }) =>
      range(4).map((row) => data.slice(row * 500, (row + 1) * 500)),
    );
    expect(new Set(inputs[0].data)).toEqual(new Set([0, 1.25]));
    expect(inputs[0].data.filter((kept) => !kept).length / ones.length).toBeCloseTo(0.2, 1);
    expect(first[0]).not.toEqual(first[1]);
    expect(first[0]).not.toEqual(second[0]);
    expect(shared[0]).toEqual(shared[2]);
    expect(shared[0]).not.toEqual(shared[3]);
  });

  test("an LSTM's dropout falls between its layers", async () => {
    await using device = await nn.openDevice({ device: backend });
    const [whole, apart] = [new nn.Model(device), new nn.Model(device)];
    const stack = new nn.Lstm(whole, "", 3, 3, { layers: 2, dropout: 0.5 });
    const [lower, upper] = ["lower", "upper"].map((name) => new nn.Lstm(apart, name, 3, 3));
    await Promise.all([whole.initialize(), apart.initialize()]);
    const input = (tape: nn.Tape) => tape.variable(Float32Array.from(range(21), Math.sin), 3);
    const found = await whole.gradients((tape) => nn.sum(stack.apply(input(tape), FULL).states));
    const expected = await apart.gradients((tape) =>
      nn.sum(upper.apply(nn.dropout(lower.apply(input(tape), FULL).states, 0.5), FULL).states),
    );
    expectNear(found.inputs[0].data, expected.inputs[0].data);
  });
});
