// Natural uses of layers that work in place, or that keep one record of a table, get these wrong.

import { expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { onEachBackend } from "../support/backends.js";
import { expectAsPlain } from "../support/nn-programs.js";

const SEQUENCES = new nn.Sequences([4, 3]);

onEachBackend(({ backend }) => {
  test("dropout on an LSTM's output leaves its gradients right", async () => {
    await using device = await nn.openDevice({ device: backend });
    await expectAsPlain(device, (n) => [
      n.dropout(n.Lstm("lstm", 16, 16).apply(n.input(7, 16), SEQUENCES).states, 0.5),
    ]);
  });

  test("the rows of both lookups in one embedding learn", async () => {
    await using device = await nn.openDevice({ device: backend });
    const model = new nn.Model(device);
    const table = new nn.Embedding(model, "table", 4, 1, { initial: 0 });
    await model.initialize();
    await new nn.Optimizer(model, { rule: "sgd", rate: 1 }).step((tape) =>
      nn.sum(nn.add(table.apply(tape, [0, 1]), table.apply(tape, [1, 2]))),
    );
    expect((await model.read()).get("table.weight")?.data).toEqual(Float32Array.of(-1, -2, -1, 0));
  });

  test("the backward direction's last state is that of the first token", async () => {
    await using device = await nn.openDevice({ device: backend });
    await expectAsPlain(device, (n) => {
      const initial = { hidden: n.input(2, 32), cell: n.input(2, 32) };
      const { last } = n.Lstm("lstm", 16, 16, { bidirectional: true }).apply(n.input(7, 16), SEQUENCES, [initial]);
      return [last[0].hidden, last[0].cell];
    });
  });

  test("a layer of one device is refused on another that has its like", async () => {
    await using first = await nn.openDevice({ device: backend });
    await using second = await nn.openDevice({ device: backend });
    const [here, there] = [first, second].map((device) => new nn.Model(device));
    const [own, foreign] = [here, there].map((model, initial) => new nn.Vector(model, "vector", 16, { initial }));
    await Promise.all([here.initialize(), there.initialize()]);
    expect((await here.run((tape) => own.on(tape))).data).toEqual(new Float32Array(16));
    await expect(here.run((tape) => foreign.on(tape))).rejects.toMatchObject({
      code: "INVALID_OP",
      message: expect.stringMatching(/^Vector "vector": expected .* got one of another device/),
    });
  });
});
