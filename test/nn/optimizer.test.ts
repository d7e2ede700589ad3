import { expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { Random } from "../../src/random.js";
import { countUp } from "../../src/runtime/groups.js";
import { onEachBackend } from "../support/backends.js";

type OptimizerName = "sgd" | "rmsprop" | "adam";

const [DIM, ROWS, STEPS, BATCH] = [5, 12, 20, 4];

interface Weight {
  value: number;
  mean: number;
  square: number;
  move: number;
}

/** One weight's update, as a textbook gives it. The gradient is undefined when its row sat out the step. */
type PlainRule = (weight: Weight, gradient: number | undefined, rate: number, step: number) => void;

const RULES: Record<OptimizerName, PlainRule> = {
  sgd(weight, gradient = 0, rate) {
    weight.value -= rate * gradient;
  },
  rmsprop(weight, gradient = 0, rate) {
    weight.mean = 0.95 * weight.mean + 0.05 * gradient;
    weight.square = 0.95 * weight.square + 0.05 * gradient ** 2;
    const variance = Math.max(weight.square - weight.mean ** 2, 0);
    weight.move = 0.9 * weight.move - (rate * gradient) / Math.sqrt(variance + 1e-8 / BATCH ** 2);
    weight.value += weight.move;
  },
  adam(weight, gradient, rate, step) {
    if (gradient === undefined) return;
    weight.mean = 0.9 * weight.mean + 0.1 * gradient;
    weight.square = 0.999 * weight.square + 0.001 * gradient ** 2;
    const [mean, square] = [weight.mean / (1 - 0.9 ** step), weight.square / (1 - 0.999 ** step)];
    weight.value -= (rate * mean) / (Math.sqrt(square) + 1e-8);
  },
};

function expectClose(found: ArrayLike<number>, expected: readonly Weight[]): void {
  expect(Array.from(found)).toEqual(expected.map(({ value }) => expect.closeTo(value, 5)));
}

async function compare(options: nn.DeviceOptions, name: OptimizerName, clip: number): Promise<void> {
  const random = new Random(1);
  await using device = await nn.openDevice(options);
  const parameters = new nn.Model(device);
  const table = new nn.Embedding(parameters, "table", ROWS, DIM);
  const dense = new nn.Vector(parameters, "dense", DIM, { initial: "glorot" });
  await parameters.initialize();
  const epsilon = name === "rmsprop" ? 1e-8 / BATCH ** 2 : undefined;
  const optimizer = new nn.Optimizer(parameters, { rule: name, rate: 0, clip, epsilon });

  // The plain side is one matrix: the table, and the dense vector as its last row.
  const current = async (): Promise<number[]> =>
    [...(await parameters.read()).values()].flatMap(({ data }) => [...data]);
  const plain = (await current()).map((value): Weight => ({ value, mean: 0, square: 0, move: 0 }));
  const placesOf = (rows: Iterable<number>): number[] => [...rows].flatMap((row) => [...countUp(DIM, row * DIM)]);

  for (let step = 1; step <= STEPS; step++) {
    const rows = random.shuffle(countUp(ROWS)).slice(0, 3);
    const places = placesOf([...rows, ROWS]);
    // Norms fall on both sides of the clip, and some gradients are small enough for epsilon to matter.
    const size = [1, 0.1, 1e-5][step % 3];
    const gradient = Float32Array.from(places, () => size * random.normal());
    const rate = step <= STEPS / 2 ? 4e-3 : 2e-3;
    const lookedUp = await parameters.run((tape) => table.apply(tape, rows));
    expectClose(
      lookedUp.data,
      placesOf(rows).map((place) => plain[place]),
    );
    optimizer.rate = rate;
    await optimizer.step((tape) =>
      nn.sum(nn.multiply(nn.concatRows([table.apply(tape, rows), dense.on(tape)]), tape.constant(gradient, DIM))),
    );

    const factor = clip > 0 ? Math.min(1, clip / Math.hypot(...gradient)) : 1;
    const byPlace = new Map(places.map((place, at) => [place, factor * gradient[at]]));
    for (const [place, weight] of plain.entries()) RULES[name](weight, byPlace.get(place), rate, step);
    expectClose(await current(), plain);
  }
}

onEachBackend((settings) => {
  for (const clip of [0, 1]) {
    const run = (name: OptimizerName) => () => compare({ device: settings.backend }, name, clip);
    test(`sparse RMSProp equals a dense one, with clip ${clip}`, run("rmsprop"));
    test(`Adam equals a plain one that leaves idle rows alone, with clip ${clip}`, run("adam"));
    test(`SGD equals a plain one, with clip ${clip}`, run("sgd"));
  }
});
