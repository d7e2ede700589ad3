// The entry as `npm test` has compiled it, and its examples.

import { expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { Random } from "../../src/random.js";
import { scratch } from "../support/files.js";
import { expectNear } from "../support/nn-programs.js";
import { add, dot, type Vector } from "../support/plain-layers.js";
import { Plain, range } from "../support/plain-nn.js";
import { node } from "../support/processes.js";

test("require() and import give one module", async () => {
  const program = `import("dynctx/nn").then(({ Model }) => console.log(Model === require("dynctx/nn").Model))`;
  expect(await node("-e", program).ended).toMatchObject({ status: 0, stdout: "true\n" });
});

test("the tagger learns tags that only the context tells", async () => {
  const random = new Random(1);
  const sentences = range(600).map(() => {
    const word = ["walk", "fish", "book", "light"][random.below(4)];
    return random.below(2) ? `the DT\r\n${word} NN\r\nends VBZ\r\n` : `They\tPRP\r\n${word}\tVBP\r\n`;
  });
  const file = scratch("train.txt", `\ufeff-DOCSTART- -X-\r\n\r\n${sentences.join("\r\n")}`);
  const { status, stdout } = await node("out/examples/tagger.js", file).ended;
  expect([status, JSON.parse(stdout).accuracy]).toEqual([0, 1]);
});

test.each([
  { prefix: "", layers: 1, sides: [""], bias: true, projection: 0 },
  { prefix: "encoder.rnn.", layers: 3, sides: ["", "_reverse"], bias: false, projection: 0 },
  { prefix: "", layers: 2, sides: ["", "_reverse"], bias: true, projection: 3 },
])("pytorch-lstm follows PyTorch's equations for %j", async ({ prefix, layers, sides, bias, projection }) => {
  const [random, size, weights] = [new Random(1), 7, new Map<string, nn.HostTensor>()];
  const noise = (count: number) => range(count).map(() => Math.fround(random.normal() / 2));
  const weight = (name: string, ...shape: number[]) => {
    const data = noise(shape[0] * (shape[1] ?? 1));
    weights.set(prefix + name, { shape, data: Float32Array.from(data) });
    return Plain.of(data, shape.at(-1) as number).data;
  };
  const times = (matrix: readonly Vector[], x: Vector) => matrix.map((row) => dot(row, x));
  const logistic = (x: number) => 1 / (1 + Math.exp(-x));
  const direction = (suffix: string, inputs: number) => {
    const ih = weight(`weight_ih${suffix}`, 4 * size, inputs);
    const hh = weight(`weight_hh${suffix}`, 4 * size, projection || size);
    const hr = projection ? weight(`weight_hr${suffix}`, projection, size) : undefined;
    const biases = bias ? ["ih", "hh"].flatMap((part) => weight(`bias_${part}${suffix}`, 4 * size)) : [];
    return (tokens: Vector[]) => {
      let [h, c] = [projection || size, size].map((length) => range(length).fill(0));
      return tokens.map((x) => {
        const [i, f, g, o] = Plain.of([times(ih, x), times(hh, h), ...biases].reduce(add), size).data;
        c = c.map((old, at) => logistic(f[at]) * old + logistic(i[at]) * Math.tanh(g[at]));
        h = c.map((value, at) => logistic(o[at]) * Math.tanh(value));
        h = hr ? times(hr, h) : h;
        return h;
      });
    };
  };

  const input = [2, 0, 5].map((length) => range(length).map(() => noise(5)));
  let expected = input;
  for (const layer of range(layers)) {
    const [forwards, backwards] = sides.map((side) => direction(`_l${layer}${side}`, expected[0][0].length));
    expected = expected.map((tokens) => {
      const back = backwards?.(tokens.toReversed()).reverse();
      return forwards(tokens).map((state, at) => [...state, ...(back?.[at] ?? [])]);
    });
  }

  const path = scratch("lstm.safetensors");
  await nn.writeWeights(path, weights);
  const run = (given: unknown) =>
    node("out/examples/pytorch-lstm.js", path, scratch("input.json", JSON.stringify(given))).ended;
  const found: number[][][] = JSON.parse((await run(input)).stdout);
  expect(found.map(({ length }) => length)).toEqual([2, 0, 5]);
  expectNear(found.flat(2), expected.flat(2));
  expect(await run([[[1, 2]]])).toMatchObject({ status: 1, stderr: expect.stringContaining("vectors of 5 numbers") });
});
