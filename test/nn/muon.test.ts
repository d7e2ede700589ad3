import { expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { Random } from "../../src/random.js";
import { onEachBackend } from "../support/backends.js";
import { expectNear } from "../support/nn-programs.js";
import { add, dot, scale, type Vector } from "../support/plain-layers.js";
import { Plain, range } from "../support/plain-nn.js";

type Matrix = readonly Vector[];

const transposed = (a: Matrix): Matrix => a[0].map((_, at) => a.map((row) => row[at]));
const times = (a: Matrix, b: Matrix, columns = transposed(b)): Matrix =>
  a.map((row) => columns.map((other) => dot(row, other)));

function orthogonalized(flat: Vector, columns: number): Vector {
  let x: Matrix = Plain.of(scale(flat, 1 / Math.sqrt(dot(flat, flat))), columns).data;
  for (const [a, b, c] of [
    [7.9431, -21.1577, 14.7878],
    [3.8799, -2.6464, 0.4736],
    [3.5067, -2.5287, 0.4834],
    [2.5468, -1.8245, 0.4104],
  ]) {
    const once = times(times(x, transposed(x)), x);
    const twice = times(times(x, transposed(x)), once);
    x = x.map((row, at) => [scale(row, a), scale(once[at], b), scale(twice[at], c)].reduce(add));
  }
  return x.flat();
}

const OPTIONS = { rate: 0.02, clip: 50, weightDecay: 0.3, betas: [0.8, 0.95], epsilon: 1e-3 } as const;
const ORTHOGONAL = ["wide.weight", "lstm.weight_ih_l0", "lstm.weight_hh_l0"];

/** A weight's next values, given each gradient in turn. */
function plainRule(name: string, shape: readonly number[], muon: boolean) {
  const { betas, epsilon, weightDecay } = OPTIONS;
  const rate = OPTIONS.rate * (name.startsWith("wide") ? 2 : 1);
  const zeros = range(shape[0] * (shape[1] ?? 1)).fill(0);
  let [mean, square, step]: [Vector, Vector, number] = [zeros, zeros, 0];
  return (before: Vector, gradient: Vector): Vector => {
    const weights = shape.length === 2 ? scale(before, 1 - rate * weightDecay) : before;
    if (muon && ORTHOGONAL.includes(name)) {
      mean = add(scale(mean, 0.95), gradient);
      const move = orthogonalized(add(scale(mean, 0.95), gradient), shape[1]);
      return add(weights, scale(move, -0.2 * Math.sqrt(Math.max(...shape)) * rate));
    }
    step++;
    mean = add(scale(mean, betas[0]), scale(gradient, 1 - betas[0]));
    square = square.map((old, at) => betas[1] * old + (1 - betas[1]) * gradient[at] ** 2);
    const [m, v] = [scale(mean, 1 / (1 - betas[0] ** step)), scale(square, 1 / (1 - betas[1] ** step))];
    return weights.map((weight, at) => weight - (rate * m[at]) / (Math.sqrt(v[at]) + epsilon));
  };
}

onEachBackend(({ backend }) => {
  test.each(["muon", "adam"] as const)("%s equals a plain one, with weight decay, betas and clipping", async (rule) => {
    await using device = await nn.openDevice({ device: backend });
    const model = new nn.Model(device);
    const wide = new nn.Linear(model, "wide", [20, 17], 19, { rateFactor: 2 });
    const lstm = new nn.Lstm(model, "lstm", 19, 17);
    const output = new nn.Linear(model, "output", 17, 16, { hidden: false });
    const thin = new nn.Linear(model, "thin", 16, 3);
    await model.initialize();
    const optimizer = new nn.Optimizer(model, { rule, ...OPTIONS });
    const random = new Random(1);
    const rules = [...(await model.read())].map(([name, { shape }]) => ({
      name,
      next: plainRule(name, shape, rule === "muon"),
    }));

    // The second gradient is clipped.
    for (const size of [1, 100, 1]) {
      const input = Float32Array.from(range(40 * 37), () => random.normal());
      const loss = (tape: nn.Tape) => {
        const { states } = lstm.apply(wide.apply(tape.constant(input, 37)), new nn.Sequences([25, 15]));
        const answers = range(40).map((at) => at % 3);
        return nn.scale(nn.crossEntropy(thin.apply(output.apply(states)), answers), 10 * size);
      };
      const [before, { weights: gradients }] = [await model.read(), await model.gradients(loss)];
      await optimizer.step(loss);
      const after = await model.read();
      const factor = Math.min(
        1,
        OPTIONS.clip / Math.hypot(...[...gradients.values()].flatMap(({ data }) => [...data])),
      );
      for (const { name, next } of rules) {
        const [old, gradient, found] = [before, gradients, after].map((all) => [...(all.get(name)?.data ?? [])]);
        expectNear(found, next(old, scale(gradient, factor)), 1e-5, name);
      }
    }
  });
});

test("the iteration brings singular values from 0.003 up to within a quarter of 1", () => {
  for (const small of [0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7]) {
    const [first, , , second] = orthogonalized([small, 0, 0, Math.sqrt(1 - small ** 2)], 2);
    expect(Math.max(Math.abs(first - 1), Math.abs(second - 1))).toBeLessThan(0.25);
  }
});
