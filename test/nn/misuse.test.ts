import { afterAll, expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { scratch } from "../support/files.js";

const device = await nn.openDevice({ device: "cpu" });
afterAll(() => device.dispose());

const fresh = () => new nn.Model(device);
const model = fresh();
const linear = new nn.Linear(model, "linear", 37, 3);
const lstm = new nn.Lstm(model, "lstm", 3, 5, { bidirectional: true });
const table = new nn.Embedding(model, "table", 4, 3);
const norm = new nn.LayerNorm(model, "norm", 3);
await model.initialize();
const optimizer = new nn.Optimizer(model, { rule: "sgd", rate: 0 });

const TWO = new nn.Sequences([1, 2]);
const wrong = (value: unknown) => value as never;

async function messageOf(work: () => unknown, code?: nn.ErrorCode): Promise<string> {
  const error = await (async () => work())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(nn.DynctxError);
  expect(error).toMatchObject(code ? { code } : {});
  return (error as Error).message;
}

type Misuse = (x: (rows: number, columns: number) => nn.Variable, tape: nn.Tape) => unknown;

// `zeros` are padded on the device, which no message may show.
const IN_A_STEP: [Misuse, string][] = [
  [(x) => nn.add(x(2, 3), x(2, 5)), "add: expected the second operand to be 2 × 3 or 1 × 3, got 2 × 5"],
  [(x) => nn.multiply(x(2, 3), wrong(2)), "multiply: expected a Variable, got 2"],
  [() => nn.relu(wrong([1])), "relu: expected a Variable, got an Array"],
  [(x) => nn.scale(x(1, 1), Number.NaN), "scale: expected the factor to be a finite number, got NaN"],
  [(x) => nn.dropout(x(1, 1), 1), "dropout: expected a rate from 0 to below 1, got 1"],
  [(x) => nn.concat([x(2, 3), x(3, 3)]), "concat: expected every part to have 2 rows, got 3 × 3"],
  [(x) => nn.sliceColumns(x(1, 3), 0, 4), "sliceColumns: expected an end of at most 3, got 4"],
  [(x) => nn.gather(x(2, 3), [0.5]), "gather: expected rows from 0 to 1, got 0.5"],
  [(x) => nn.gather(x(2, 3), wrong(["1"])), 'gather: expected rows from 0 to 1, got "1"'],
  [(x) => nn.gather(x(0, 3), [0]), "gather: expected no rows, as there are none, got 0"],
  [(x) => nn.sumOver(x(2, 3), wrong([[0]])), "sumOver: expected Sequences or Groups, got an Array"],
  [(x) => nn.maxOver(x(2, 3), nn.groups([[2]])), "maxOver: expected rows from 0 to 1, got 2"],
  [(x) => nn.maxPool(x(2, 3), [1, 1], x(2, 3)), "maxPool: expected distinct rows, got one twice"],
  [(x) => nn.mean(x(0, 3)), "mean: expected at least one row, got 0 × 3"],
  [(x) => nn.logSoftmax(x(3, 1)), "logSoftmax: expected several columns, or sequences to go with one, got 3 × 1"],
  [(x) => nn.crossEntropy(x(1, 3), [3]), "crossEntropy: expected answers from 0 to 2, got 3"],
  [(x) => nn.crossEntropy(x(3, 1), [0, 0], wrong(TWO)), "crossEntropy: expected options, such as { sequences }, got"],
  [(x) => nn.crossEntropy(x(3, 1), [1, 0], { sequences: TWO }), "expected an answer below 1 in sequence 0, got 1"],
  [(x) => nn.attend({ queries: x(2, 3), keys: x(4, 3), mask: TWO }), "attend: expected the keys, like the sequences"],
  [(x) => nn.attend(wrong({ queries: x(2, 3), keys: x(3, 3), value: x(3, 3), mask: TWO })), "Did you mean values?"],
  [(x) => linear.apply(x(2, 38)), 'Linear "linear": expected the input to have 37 columns, got 2 × 38'],
  [(x) => norm.apply(x(2, 4)), 'LayerNorm "norm": expected the input to have 3 columns, got 2 × 4'],
  [(x) => lstm.apply(x(3, 3), wrong([1, 2])), 'Lstm "lstm": expected Sequences, got an Array'],
  [(x) => lstm.apply(x(3, 3), TWO, [{ hidden: x(2, 5), cell: x(2, 5) }]), "state to have 10 columns, got 2 × 5"],
  [(_, tape) => table.apply(tape, [4]), 'Embedding "table": expected ids from 0 to 3, got 4'],
  [(_, tape) => table.apply(tape, wrong(BigInt64Array.of(1n))), "expected ids from 0 to 3, got 1n"],
  [() => table.apply(wrong([1]), wrong(undefined)), 'Embedding "table": expected a Tape, got an Array'],
  [(_, tape) => tape.constant(wrong([1, 2])), "constant: expected a Float32Array, got an Array"],
  [(_, tape) => tape.constant(new Float32Array(5), 2), "constant: expected whole rows of 2, got 5 floats"],
  [(x) => lstm.apply(x(3, 3), TWO), "run: expected a Variable, got an Object"],
];

test.each(IN_A_STEP.map(([work, message]) => [message, work] as const))("%s", async (message, work) => {
  const run = () => model.run((tape) => wrong(work((rows, columns) => tape.zeros(rows, columns), tape)));
  expect(await messageOf(run)).toContain(message);
});

const loss = (tape: nn.Tape) => nn.sum(table.apply(tape, [0]));
const unset = new nn.Vector(fresh(), "unset", 1);

const OUTSIDE: [() => unknown, string][] = [
  [() => nn.openDevice({ threads: 0 }), "openDevice: threads: expected number to be >=1, got 0"],
  [() => new nn.Model(wrong(Promise.resolve(device))), "Model: expected a Device from openDevice, got a Promise"],
  [() => new nn.Linear(model, "late", 2, 2), "late.weight: expected every layer before the model's weights are set"],
  [() => new nn.Linear(fresh(), "a", 0, 2), 'Linear "a": expected a size to be a whole number from 1 up, got 0'],
  [() => new nn.Linear(fresh(), "a", 2, 2, wrong({ initial: "he" })), 'or "glorot", got "he"'],
  [() => new nn.Lstm(fresh(), "a", 2, 2, wrong({ layer: 2 })), 'Lstm "a": layer: there is no such option'],
  [() => new nn.Lstm(fresh(), "a", 2, 2, wrong({ bias: "no" })), 'Lstm "a": bias: expected boolean, got "no"'],
  [() => new nn.Embedding(fresh(), "a", 1e9, 1e3), "a.weight: expected the number of its floats to be a whole number"],
  [() => new nn.Sequences([2 ** 30, 2 ** 30]), "Sequences: expected the sum of the lengths to be a whole number up to"],
  [() => TWO.lengthOf(2), "Sequences: expected the number of one of 2 sequences, got 2"],
  [() => new nn.Optimizer(model, { rule: "adam", rate: -1 }), "Optimizer: rate: expected number to be >=0, got -1"],
  [() => new nn.Optimizer(new nn.Model(device, { frozen: true }), wrong({})), "a model that learns, got a frozen one"],
  [() => model.run((tape) => unset.on(tape)), "expected weights that have been initialised or loaded, got none yet"],
  [() => model.run(wrong(undefined)), "run: expected a function that records a step, got undefined"],
  [() => model.load(wrong({})), "load: expected a path, or a Map of tensors, got an Object"],
  [() => model.load(new Map()), 'load: expected a tensor "table.weight" of shape [4, 3], got none'],
  [() => nn.writeWeights(scratch("a"), wrong(new Map([["a", [1]]]))), '"a" to be { shape, data }, got an Array'],
  [() => optimizer.step((tape) => table.apply(tape, [0, 1])), "expected a loss of 1 × 1, such as a mean, got 2 × 3"],
  [() => optimizer.step((tape) => tape.variable(Float32Array.of(1))), "step: expected a loss from the layers of its"],
  [() => optimizer.step(wrong(async (tape: nn.Tape) => loss(await tape))), "step: expected a function that returns"],
];

test.each(OUTSIDE.map(([work, message]) => [message, work] as const))("%s", async (message, work) => {
  expect(await messageOf(work)).toContain(message);
});

test("what a finished step made is refused", async () => {
  let kept: [nn.Tape, nn.Variable, nn.LstmOutput] = wrong(undefined);
  await model.run((tape) => {
    kept = [tape, loss(tape), lstm.apply(tape.zeros(3, 3), TWO)];
    return [];
  });
  const [tape, variable, output] = kept;
  for (const work of [
    () => loss(tape),
    () => nn.exp(variable),
    () => output.last,
    () => optimizer.step(() => variable),
  ]) {
    expect(await messageOf(work, "INVALID_OP")).toContain("finished step");
  }
});

test("a step inside a step is refused, and on another device so is the outer one's loss", async () => {
  await using other = await nn.openDevice({ device: "cpu" });
  let inner: Promise<string>[] = [];
  await optimizer.step((tape) => {
    const outer = loss(tape);
    inner = [model, new nn.Model(other)].map((own) => messageOf(() => own.gradients(() => outer), "INVALID_OP"));
    return outer;
  });
  expect(await Promise.all(inner)).toEqual([
    expect.stringContaining("one that began inside another"),
    "gradients: expected a variable of this step, got one of another device's step",
  ]);
});

test("all that belongs to a disposed device says so", async () => {
  const gone = await nn.openDevice({ device: "cpu" });
  const own = new nn.Model(gone);
  const vector = new nn.Vector(own, "vector", 1);
  await own.initialize();
  const [weights, sgd] = [await own.read(), new nn.Optimizer(own, { rule: "sgd", rate: 1 })];
  const record = (tape: nn.Tape) => vector.on(tape);
  await gone.dispose();
  for (const work of [
    () => own.run(record),
    () => own.gradients(record),
    () => own.read(),
    () => own.load(weights),
    () => own.initialize(),
    () => sgd.step(record),
    () => model.run(record),
    () => new nn.Vector(own, "other", 1),
  ]) {
    expect(await messageOf(work, "DISPOSED")).toContain("expected a device in use, got a disposed one");
  }
});
