import { expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { onEachBackend } from "../support/backends.js";
import { scratch } from "../support/files.js";
import { expectNear } from "../support/nn-programs.js";

const RULES = ["sgd", "adam", "rmsprop", "muon"] as const;
const SEQUENCES = new nn.Sequences([1, 2]);

async function tagger(device: nn.Device, seed = 1) {
  const model = new nn.Model(device);
  const table = new nn.Embedding(model, "table", 9, 17, { initial: { normal: 1 } });
  const lstm = new nn.Lstm(model, "lstm", 17, 5, { bidirectional: true });
  const output = new nn.Linear(model, "output", 10, 3);
  await model.initialize({ seed });
  const loss = (tape: nn.Tape, batch: number) => {
    const { states } = lstm.apply(table.apply(tape, [batch, batch + 1, 0]), SEQUENCES);
    return nn.crossEntropy(output.apply(states), [0, 1, batch % 3]);
  };
  const train = (optimizer: nn.Optimizer, ...batches: number[]) =>
    Promise.all(batches.map((batch) => optimizer.step((tape) => loss(tape, batch))));
  const adopt = (rule: nn.OptimizerOptions["rule"], rate = 0.01) => new nn.Optimizer(model, { rule, rate });
  return { model, loss, train, adopt };
}

const flat = (weights: nn.Weights) => [...weights.values()].flatMap(({ data }) => [...data]);

onEachBackend(({ backend }) => {
  const open = () => nn.openDevice({ device: backend });

  test("weights go through a file under PyTorch's names and shapes, into another model on the device", async () => {
    await using device = await open();
    const [first, second, path] = [await tagger(device), await tagger(device, 2), scratch("weights.safetensors")];
    await first.model.save(path);
    const stored = await nn.readWeights(path);
    expect(Object.fromEntries([...stored].map(([name, { shape }]) => [name, shape]))).toMatchObject({
      "table.weight": [9, 17],
      "lstm.weight_ih_l0": [20, 17],
      "lstm.weight_hh_l0_reverse": [20, 5],
      "lstm.bias_hh_l0": [20],
      "output.weight": [3, 10],
    });
    expect(await second.model.read()).not.toEqual(stored);
    await second.model.load(path);
    const [expected, found] = await Promise.all(
      [first, second].map(({ model, loss }) => model.run((tape) => loss(tape, 1))),
    );
    expect(found).toEqual(expected);

    await second.train(second.adopt("adam"), 1);
    expect(await first.model.read()).toEqual(stored);
    await expect(second.model.save(path)).rejects.toThrow("force");
  });

  test.each(RULES)("a read between queued steps of %s has the weights of that moment", async (rule) => {
    await using device = await open();
    const [busy, calm] = [await tagger(device), await tagger(device)];
    const optimizer = busy.adopt(rule);
    const [, weights] = await Promise.all([
      busy.train(optimizer, 1, 4),
      busy.model.read(),
      busy.train(optimizer, 6, 2),
    ]);
    await calm.train(calm.adopt(rule), 1, 4);
    expect(weights).toEqual(await calm.model.read());
  });

  test.each(RULES)("after NaN under %s, nothing is saved, and loading starts afresh", async (rule) => {
    await using device = await open();
    const { model, loss, train, adopt } = await tagger(device);
    const [start, optimizer] = [await model.read(), adopt(rule)];
    const losses = await train(optimizer, 1, 4, 6);
    const poisoned = (tape: nn.Tape) => nn.multiply(loss(tape, 1), tape.constant(Float32Array.of(Number.NaN)));
    await expect(optimizer.step(poisoned)).rejects.toMatchObject({ code: "DIVERGED" });
    await expect(model.save(scratch("weights"))).rejects.toMatchObject({ code: "DIVERGED" });
    await model.load(start);
    expect(await model.read()).toEqual(start);
    expect(await train(optimizer, 1, 4, 6)).toEqual(losses);
  });

  test.each(RULES)("a step that the device refuses leaves %s as it was", async (rule) => {
    await using device = await open();
    const [troubled, calm] = [await tagger(device), await tagger(device)];
    const optimizer = troubled.adopt(rule);
    await troubled.train(optimizer, 1, 4);
    const tooLarge = optimizer.step((tape) => {
      tape.zeros(2 ** 25, 2 ** 25);
      return troubled.loss(tape, 1);
    });
    await expect(tooLarge).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
    await troubled.train(optimizer, 6);
    await calm.train(calm.adopt(rule), 1, 4, 6);
    expect(await troubled.model.read()).toEqual(await calm.model.read());
  });

  test.each(RULES)("an optimiser of %s takes over from RMSProp without moving a weight", async (rule) => {
    await using device = await open();
    const { model, train, adopt } = await tagger(device);
    await train(adopt("rmsprop"), 1, 4, 6);
    const before = await model.read();
    await train(adopt(rule, 0), 1, 4);
    expectNear(flat(await model.read()), flat(before), 1e-7);
  });

  test("a frozen embedding, and another model in the step, keep their weights", async () => {
    await using device = await open();
    const [other, model] = [await tagger(device), new nn.Model(device)];
    const [fixed, free] = [true, false].map(
      (frozen) => new nn.Embedding(model, `${frozen}`, 2, 1, { frozen, initial: 1 }),
    );
    await model.initialize();
    const before = await other.model.read();
    await new nn.Optimizer(model, { rule: "adam", rate: 0.5, clip: 1 }).step((tape) =>
      nn.add(other.loss(tape, 1), nn.multiply(fixed.apply(tape, [0]), free.apply(tape, [1]))),
    );
    expectNear(flat(await model.read()), [1, 1, 1, 0.5]);
    expect(await other.model.read()).toEqual(before);
  });

  test("lists and floats may be filled again as soon as an op has them", async () => {
    await using device = await open();
    const { data } = await new nn.Model(device).run((tape) => {
      const [floats, lengths, rows] = [Float32Array.of(1, 2, 4), Int32Array.of(2, 1), Int32Array.of(1, 0)];
      const groups = nn.groups([[0], [0, 1]]);
      const out = nn.sumOver(nn.gather(nn.sumOver(tape.constant(floats), new nn.Sequences(lengths)), rows), groups);
      for (const list of [floats, lengths, rows, groups.members, groups.offsets]) list.fill(0);
      return out;
    });
    expect([...data]).toEqual([4, 7]);
  });

  test("no op turns NaN into a number", async () => {
    await using device = await open();
    const model = new nn.Model(device);
    const linears = (["tanh", "relu"] as const).map(
      (activation) => new nn.Linear(model, activation, 1, 1, { activation }),
    );
    const lstm = new nn.Lstm(model, "lstm", 1, 1);
    await model.initialize();
    const whole = new nn.Sequences([3]);
    const ops: Record<string, (x: nn.Variable) => nn.Variable> = {
      ...{ relu: nn.relu, tanh: nn.tanh, sigmoid: nn.sigmoid, exp: nn.exp, log: nn.log, layerNorm: nn.layerNorm },
      linearTanh: (x) => linears[0].apply(x),
      linearRelu: (x) => linears[1].apply(x),
      lstm: (x) => lstm.apply(x, whole).states,
      logSumExp: (x) => nn.logSumExp(x, whole),
      crossEntropy: (x) => nn.crossEntropy(x, [0], { sequences: whole }),
      attend: (x) => nn.attend({ queries: nn.gather(x, [0]), keys: x, mask: whole }).weights,
    };
    const results = await model.run((tape) =>
      Object.values(ops).map((op) => op(tape.constant(Float32Array.of(1, Number.NaN, 2)))),
    );
    expect(Object.keys(ops).filter((_, at) => !results[at].data.some(Number.isNaN))).toEqual([]);
  });
});
