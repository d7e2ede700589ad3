import { test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { Random } from "../../src/random.js";
import { onEachBackend } from "../support/backends.js";
import { expectAsPlain, type Library } from "../support/nn-programs.js";
import { range } from "../support/plain-nn.js";

const COUNT = 60 * Number(process.env.DYNCTX_PROPERTY_EFFORT ?? 1);
const SIZES = [1, 1, 3, 3, 16, 32, 37, 53];

/** Each op takes earlier values where they fit, so a value may be used often, or never. */
function composition(n: Library, seed: number): nn.Variable[] {
  const random = new Random(seed);
  const one = <Item>(items: readonly Item[]): Item => items[random.below(items.length)];
  const coin = () => one([true, false]);
  const values = [n.input(1 + random.below(8), one(SIZES))];
  const shaped = (rows: number, columns?: number) => {
    const fitting = values.filter((value) => value.rows === rows && value.columns === (columns ?? value.columns));
    return fitting.length > 0 && random.below(5) > 0 ? one(fitting) : n.input(rows, columns ?? one(SIZES));
  };
  const rowsBelow = (limit: number, count = random.below(7)) =>
    limit ? range(count).map(() => random.below(limit)) : [];
  const split = (rows: number, count = 1 + random.below(4)) => {
    const owners = rowsBelow(count, rows);
    return new nn.Sequences(range(count).map((at) => owners.filter((owner) => owner === at).length));
  };
  const grouped = (rows: number, count = 1 + random.below(4)) =>
    coin() ? split(rows, count) : nn.groups(range(count).map(() => rowsBelow(rows)));
  // Layers of one shape are the same layer.
  const name = (...shape: unknown[]) => `${random.below(5) ? "layer" : "frozen"}.${shape.join(".")}`;

  const steps: ((x: nn.Variable, rows: number, columns: number) => nn.Variable | nn.Variable[])[] = [
    (x, rows, columns) => one([n.add, n.subtract, n.multiply])(x, shaped(one([rows, rows, 1]), columns)),
    (x, rows, columns) => n.add(shaped(rows, columns), x),
    (x, rows) => n.multiply(x, shaped(rows, 1)),
    (x, _, columns) => n.add(x, n.Vector(name("vector", columns), columns).on(n.tape)),
    (x) => one([n.relu, n.tanh, n.sigmoid])(n.scale(x, 0.7)),
    (x) => n.log(n.exp(n.tanh(x))),
    (x, rows) => n.dropout(x, 0.25, coin() ? split(rows) : undefined),
    (x, rows) => n.concat(random.shuffle([x, shaped(rows)])),
    (x, _, columns) => n.concatRows([shaped(random.below(3), columns), x]),
    (x, _, columns) => {
      const start = random.below(columns);
      return n.sliceColumns(x, start, start + 1 + random.below(columns - start));
    },
    (x, rows) => n.gather(x, rowsBelow(rows)),
    (x, rows) => n.repeat(x, new nn.Sequences(rowsBelow(3, rows))),
    (x, rows) => one([n.sumOver, n.meanOver, n.maxOver])(x, grouped(rows)),
    (x, rows, columns) => {
      const raised = random.shuffle(range(rows)).slice(0, one([rows, rows >> 1]));
      return n.maxPool(x, raised, shaped(raised.length, columns));
    },
    (x, rows, columns) => (coin() ? n.dot(x, shaped(rows, columns)) : n.dot(x, shaped(2, columns), split(rows, 2))),
    (x, rows, columns) => n.logSoftmax(x, columns > 1 ? undefined : split(rows)),
    (x, rows, columns) => (rows ? n.crossEntropy(x, rowsBelow(columns, rows), { smoothing: one([0, 0.1]) }) : n.sum(x)),
    (x, rows) => n.logSumExp(n.sliceColumns(x, 0, 1), nn.groups(rows ? [rowsBelow(rows, 3), [0]] : [])),
    (x, _, columns) => n.LayerNorm(name("norm", columns), columns, { epsilon: 0.1 }).apply(x),
    (x, _, columns) => {
      const [outputs, activation] = [one([columns, ...SIZES]), one([undefined, "tanh", "relu"] as const)];
      return n.Linear(name("linear", columns, outputs, activation), columns, outputs, { activation }).apply(x);
    },
    (x, rows, columns) => n.add(x, n.Embedding(name("table", columns), 5, columns).apply(n.tape, rowsBelow(5, rows))),
    (queries, rows, columns) => {
      const keys = shaped(one([rows, 4]), columns);
      const mask = coin() && rows ? grouped(keys.rows, rows) : { queries: split(rows, 2), keys: split(keys.rows, 2) };
      const vector = coin() ? shaped(1, columns) : undefined;
      const { out, weights } = n.attend({ queries, keys, values: shaped(keys.rows), mask, vector, scale: 1 / columns });
      return [weights, out];
    },
    (x, rows, columns) => {
      const [size, layers, directions, sequences] = [one([1, 3, 16]), one([1, 2]), one([1, 2]), split(rows)];
      const options = { layers, bidirectional: directions === 2 };
      const lstm = n.Lstm(name("lstm", columns, size, layers, directions), columns, size, options);
      const part = () => shaped(sequences.count, directions * size);
      const initial = coin() ? range(layers).map(() => ({ hidden: part(), cell: part() })) : undefined;
      const { states, last } = lstm.apply(x, sequences, initial);
      return [one(last).cell, one(last).hidden, states];
    },
  ];

  for (let step = 0; step < 12; step++) {
    const x = one(coin() ? values : values.slice(-2));
    values.push(...[one(steps)(x, x.rows, x.columns)].flat());
  }
  return values.filter((_, at) => at >= values.length - 2 || random.below(3) === 0);
}

onEachBackend(({ backend }) => {
  test.each(range(COUNT))("random composition %i has the plain values and gradients", async (seed) => {
    await using device = await nn.openDevice({ device: backend });
    await expectAsPlain(device, (n) => composition(n, seed), 1e-4);
  });
});
