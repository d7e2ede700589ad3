// A program is written once, and runs both on a device and in float64.

import { expect } from "vitest";
import { compact } from "../../src/nn/columns.js";
import * as nn from "../../src/nn/index.js";
import { Tape } from "../../src/nn/tape.js";
import { Random } from "../../src/random.js";
import { dot, type Vector } from "./plain-layers.js";
import { layers, ops, Plain, range } from "./plain-nn.js";

const CLASSES = {
  Vector: nn.Vector,
  Embedding: nn.Embedding,
  Linear: nn.Linear,
  LayerNorm: nn.LayerNorm,
  Lstm: nn.Lstm,
};
type Kind = keyof typeof CLASSES;
const LAYERS = Object.keys(CLASSES) as Kind[];
type Declare<Layer> = Layer extends new (
  model: nn.Model,
  ...rest: infer Rest
) => infer Made
  ? (...rest: Rest) => Made
  : never;

/** A layer is declared by its first use. One whose name starts with "frozen" is in a frozen model. */
export type Library = Pick<typeof nn, keyof typeof ops | "dropout"> & {
  Vector(name: string, size: nn.Width): nn.Vector;
  Linear(name: string, inputs: nn.Width, outputs: nn.Width, options?: nn.LinearOptions): nn.Linear;
} & { [Name in Exclude<Kind, "Vector" | "Linear">]: Declare<(typeof nn)[Name]> } & {
  tape: nn.Tape;
  /** Random numbers, whose gradient is checked. */
  input(rows: number, columns: number): nn.Variable;
  constant(values: Vector, columns: number): nn.Variable;
};

export type Program = (library: Library) => readonly nn.Variable[];

const norm = (values: Vector) => Math.sqrt(dot(values, values));
const isFrozen = (name: string) => name.startsWith("frozen");

class Trial {
  readonly random = new Random(1);
  /** The weights by name, and the inputs by number. */
  readonly tensors = new Map<string | number, { shape: number[]; data: Vector }>();
  readonly declared = new Map<string, (model: nn.Model) => unknown>();
  readonly made = new Map<string, unknown>();

  constructor(private readonly program: Program) {}

  noise(count: number, size = 1): Vector {
    return range(count).map(() => Math.fround(size * this.random.normal()));
  }

  /** Without masks, dropout is off. `moved` stands in for one tensor. */
  plain(masks?: readonly Float32Array[], moved?: [key: string | number, data: Vector]): Plain[] {
    const tensor = (key: string | number, ...shape: number[]): Plain => {
      const [rows, columns] = shape.length === 2 ? shape : [1, shape[0]];
      const size = typeof key === "string" && shape.length === 2 ? columns ** -0.5 : 1;
      const known = this.tensors.get(key) ?? { shape, data: this.noise(rows * columns, size) };
      this.tensors.set(key, known);
      return Plain.of(moved?.[0] === key ? moved[1] : known.data, columns);
    };
    const declaring = LAYERS.map((kind) => [
      kind,
      (name: string, ...rest: unknown[]) => {
        this.declared.set(name, (model) => Reflect.construct(CLASSES[kind], [model, name, ...rest]));
        return Reflect.apply(layers(tensor)[kind], undefined, [name, ...rest]);
      },
    ]);
    let [inputs, dropouts] = [0, 0];
    const dropout = (x: Plain, rate: number): Plain => {
      const mask = masks && [...masks[dropouts++]].map((kept) => (kept ? 1 / (1 - rate) : 0));
      return mask ? ops.multiply(x, Plain.of(mask, x.columns)) : x;
    };
    const input = (rows: number, columns: number) => tensor(inputs++, rows, columns);
    const library = { ...ops, ...Object.fromEntries(declaring), input, constant: Plain.of, dropout };
    return this.program(library) as unknown as Plain[];
  }

  onDevice(tape: nn.Tape, dropped: nn.Variable[] = []): readonly nn.Variable[] {
    let inputs = 0;
    return this.program({
      ...nn,
      ...Object.fromEntries(LAYERS.map((kind) => [kind, (name: string) => this.made.get(name)])),
      tape,
      input: (_: number, columns: number) =>
        tape.variable(Float32Array.from(this.tensors.get(inputs++)?.data ?? []), columns),
      constant: (values: Vector, columns: number) => tape.constant(Float32Array.from(values), columns),
      dropout: (...given: Parameters<typeof nn.dropout>) => dropped[dropped.push(nn.dropout(...given)) - 1],
    } as unknown as Library);
  }

  async load(device: nn.Device, frozen: boolean): Promise<nn.Model> {
    const model = new nn.Model(device, { frozen });
    for (const [name, declare] of this.declared) if (isFrozen(name) === frozen) this.made.set(name, declare(model));
    const weights = new Map<string, nn.HostTensor>();
    for (const [key, { shape, data }] of this.tensors) {
      if (typeof key === "string" && isFrozen(key) === frozen)
        weights.set(key, { shape, data: Float32Array.from(data) });
    }
    await model.load(weights);
    return model;
  }
}

export function expectNear(found: ArrayLike<number>, expected: ArrayLike<number>, tolerance = 1e-5, about = ""): void {
  expect(found.length, about).toBe(expected.length);
  const wanted = Array.from(expected);
  const error = norm(wanted.map((value, at) => (value === found[at] ? 0 : value - found[at])));
  expect(error, about).toBeLessThanOrEqual(tolerance * (norm(wanted.filter(Number.isFinite)) + 1));
}

/** Compares its results with the plain ones, and the gradient of a random sum of them with finite differences. */
export async function expectAsPlain(device: nn.Device, program: Program, tolerance = 2e-5): Promise<void> {
  const trial = new Trial(program);
  const expected = trial.plain();
  await trial.load(device, true);
  const model = await trial.load(device, false);
  const found = await model.run((tape) => trial.onDevice(tape));
  for (const [at, { rows, columns, data }] of expected.entries()) {
    expect(found[at].shape, `result ${at}`).toEqual([rows, columns]);
    expectNear(found[at].data, data.flat(), tolerance, `result ${at}`);
  }

  // The seed of `gradients` draws the same masks again.
  const masks = await device.queue.run((step) => {
    const dropped: nn.Variable[] = [];
    trial.onDevice(new Tape(step, new Random(7)), dropped);
    return dropped.map((values) => compact(values).value);
  });
  const factors = expected.map(({ rows, columns }) => trial.noise(rows * columns));
  const { weights, inputs } = await model.gradients(
    (tape) =>
      trial
        .onDevice(tape)
        .map((out, at) => nn.sum(nn.multiply(out, tape.constant(Float32Array.from(factors[at]), out.columns))))
        .reduce((sum, term) => nn.add(sum, term)),
    { seed: 7 },
  );
  for (const [key, { shape, data }] of trial.tensors) {
    const gradient = typeof key === "string" ? weights.get(key) : inputs[key];
    expect(gradient?.shape, `the gradient of ${key}`).toEqual(isFrozen(`${key}`) ? undefined : shape);
    if (!gradient) continue;
    // Along a standard normal direction, the slope is off by about the norm of the gradient's error.
    const direction = trial.noise(data.length);
    const lossAt = (distance: number): number =>
      trial
        .plain(masks, [key, data.map((value, at) => value + distance * direction[at])])
        .reduce((sum, out, at) => sum + dot(out.data.flat(), factors[at]), 0);
    const error = Math.abs(dot([...gradient.data], direction) - (lossAt(1e-7) - lossAt(-1e-7)) / 2e-7);
    expect(error, `the gradient of ${key}`).toBeLessThan(10 * tolerance * (norm([...gradient.data]) + 1));
  }
}
