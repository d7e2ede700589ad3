import { expect, test } from "vitest";
import type { Weights } from "../../src/io/weights.js";
import { sum, Vector } from "../../src/nn/index.js";
import { Parameters } from "../../src/nn/parameters.js";
import type { Tape } from "../../src/nn/tape.js";
import { Random } from "../../src/random.js";
import type { Device } from "../../src/runtime/device.js";
import { SINGLE } from "../../src/runtime/padding.js";
import { fit } from "../../src/training/fit.js";
import type { EpochResult } from "../../src/training/loop.js";

interface Run {
  /** Each epoch's batches. A batch is the gradient of the model's one weight, and the loss is that weight. */
  readonly gradients: readonly (readonly number[])[];
  readonly scores?: readonly number[];
}

/** Trains one weight from zero by SGD, at a rate of 1 that halves after each epoch. */
async function run({ gradients, scores }: Run) {
  const results: EpochResult[] = [];
  const task = async (device: Device) => {
    const parameters = new Parameters(device, { trainable: true });
    const weight = new Vector(parameters, "weight", 1);
    return {
      parameters,
      random: new Random(1),
      initialize: () => parameters.refresh(),
      batches: () => gradients[results.length].map((gradient) => () => gradient),
      loss(tape: Tape, gradient: number) {
        const own = weight.on(tape);
        const left = tape.constant(Float32Array.of(gradient)).value;
        const out = own.gradient.sliceColumns({ start: 0, count: 1 });
        return tape.result(sum(own).value, SINGLE, [own], () => tape.step.run("multiplyAdd", { left, scale: 1, out }));
      },
      tally: (_: number, loss: number) => ({ sum: loss, examples: 1 }),
      validate: scores && (async () => scores[results.length]),
    };
  };
  const outcome = await fit(
    async () => ({
      kind: "weight",
      settings: { epochs: gradients.length, optimizer: "sgd", rate: 1, rateDecay: 0.5, clip: 0, batch: 1 },
      device: { backend: "cpu", precision: "fp32", threads: 1, name: "", reason: "" },
      total: 0,
      inputs: {},
      task,
      write: async () => {},
      open: async (weights: Weights) => weights.get("weight")?.data[0],
      scoreAxis: { title: "", factor: 1 },
      report: (result) => result,
    }),
    { onEpoch: (result) => results.push(result) },
  ).catch((error) => ({ error, model: error.model }));
  return { results, kept: outcome.model, error: "error" in outcome ? outcome.error : undefined };
}

test("decays the rate after each epoch, and reports each epoch's mean loss", async () => {
  const { results, kept } = await run({ gradients: [[-8, -8], [-8, -8], [-8]] });
  expect(kept).toBe(26);
  expect(results.map(({ loss }) => loss)).toEqual([4, 18, 24]);
});

test("keeps only the epochs that beat every earlier one", async () => {
  const { results, kept } = await run({
    gradients: [[-16], [-16], [-16], [-16], [-16]],
    scores: [0, 0.5, 0.2, 0.3, 0.5],
  });
  expect(kept).toBe(24);
  expect(results.map((result) => result.kept)).toEqual([true, true, false, false, false]);
});

test.each([
  [[Number.NaN], undefined],
  [[0, Number.NEGATIVE_INFINITY], 1],
])("stops when a validation score is not finite: %j", async (scores, best) => {
  const { kept, error } = await run({ gradients: scores.map(() => [-1]), scores });
  expect(kept).toBe(best);
  expect(error).toMatchObject({ code: "DIVERGED", message: expect.stringContaining("validation score is not finite") });
});

test.each([
  ["the loss", [Number.NaN, 1, 1, 1, 1, 1]],
  ['"weight"', [1, Number.POSITIVE_INFINITY]],
])("stops when %s is not finite, and keeps nothing of that epoch", async (what, bad) => {
  const { kept, error } = await run({ gradients: [[-1], bad, [-1]] });
  expect(kept).toBe(1);
  expect(error).toMatchObject({ code: "DIVERGED", message: expect.stringContaining(`epoch 2: ${what} is not finite`) });
});
