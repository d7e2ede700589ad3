import { expect } from "vitest";
import { readSafetensors } from "../../src/io/safetensors.js";
import { Random } from "../../src/random.js";
import { dot, type Tensors } from "./plain-layers.js";

/** Checks one step of SGD, from `start` to the model in `steppedPath`, against finite differences of a plain loss. */
export async function expectGradients(
  start: Tensors,
  steppedPath: string,
  rate: number | ((name: string) => number),
  lossOf: (tensors: Tensors) => number,
): Promise<void> {
  const { tensors: stepped } = await readSafetensors(steppedPath);
  const random = new Random(1);
  for (const [name, before] of start) {
    const after = stepped.get(name)?.data ?? [];
    const own = typeof rate === "number" ? rate : rate(name);
    const gradient = before.map((weight, at) => (weight - after[at]) / own);
    // Along a standard normal direction, the slope is off by about the norm of the gradient's error.
    const direction = before.map(() => random.normal());
    const lossAt = (distance: number): number => {
      const moved = before.map((weight, at) => weight + distance * direction[at]);
      return lossOf(new Map(start).set(name, moved));
    };
    const error = Math.abs(dot(gradient, direction) - (lossAt(1e-7) - lossAt(-1e-7)) / 2e-7);
    expect(error, name).toBeLessThan(1e-3 * Math.sqrt(dot(gradient, gradient)) + 1e-6);
  }
}
