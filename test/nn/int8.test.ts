import { describe, expect, test } from "vitest";
import * as nn from "../../src/nn/index.js";
import { probe } from "../../src/nn/probe.js";
import { loadBackend } from "../../src/runtime/addon.js";
import { chooseDevice, type DeviceOptions, selfCheck } from "../../src/runtime/choose-device.js";
import { hasInt8 } from "../support/backends.js";

const SIZE = 37;
const LENGTHS = [9, 1, 30, 4, 17, 2, 30, 11, 5, 6, 3];
/** Sentences differ in magnitude, so one scale for a batch would show. */
const SENTENCES = LENGTHS.map((length, sentence) =>
  Array.from({ length: length * SIZE }, (_, at) => Math.sin(at * at + sentence) * 1.5 ** (sentence - 8)),
);

/** A tagger's scores for each batch of sentences, end to end. */
async function scores(options: DeviceOptions, batches: number[][][]): Promise<number[]> {
  await using device = await nn.openDevice({ device: "cpu", ...options });
  const model = new nn.Model(device);
  const lstm = new nn.Lstm(model, "lstm", SIZE, 50, { layers: 2, bidirectional: true });
  const output = new nn.Linear(model, "output", 100, 70, { activation: "tanh" });
  await model.initialize();
  const results = await Promise.all(
    batches.map((batch) =>
      model.run((tape) => {
        const sequences = new nn.Sequences(batch.map(({ length }) => length / SIZE));
        return output.apply(lstm.apply(tape.constant(Float32Array.from(batch.flat()), SIZE), sequences).states);
      }),
    ),
  );
  return results.flatMap(({ data }) => [...data]);
}

const sets = (await loadBackend("cpu")).hardware.details.instructionSets.split(",");
const withInt8 = sets.filter((kernels) => process.arch === "arm64" || kernels !== "baseline");

describe.runIf(hasInt8)("int8", () => {
  test.each(withInt8)("on the %s kernels stays near fp32, and passes the self-check", async (kernels) => {
    const exact = await scores({}, [SENTENCES]);
    const rounded = await scores({ precision: "int8", kernels }, [SENTENCES]);
    const error = Math.hypot(...exact.map((score, at) => rounded[at] - score)) / Math.hypot(...exact);
    expect(error).toBeGreaterThan(1e-4);
    expect(error).toBeLessThan(0.05);
    await selfCheck({ backend: "cpu", precision: "int8", threads: 2, kernels }, probe);
  });

  test.each(withInt8)("on the %s kernels gives the same bits in any batch, on any threads", async (kernels) => {
    const options = { precision: "int8", kernels } as const;
    const oneByOne = SENTENCES.map((sentence) => [sentence]);
    expect(await scores({ ...options, threads: 5 }, [SENTENCES])).toEqual(
      await scores({ ...options, threads: 1 }, oneByOne),
    );
  });

  test("takes the CPU, and refuses gradients", async () => {
    await using device = await nn.openDevice({ precision: "int8" });
    expect(device).toMatchObject({ backend: "cpu", precision: "int8" });
    const model = new nn.Model(device);
    const layer = new nn.Linear(model, "layer", 1, 1);
    await model.initialize();
    const loss = (tape: nn.Tape) => layer.apply(tape.constant(Float32Array.of(1)));
    await expect(model.gradients(loss)).rejects.toThrow(/int8 takes no gradients. Open a device in fp32/);
    expect((await model.run(loss)).shape).toEqual([1, 1]);
  });
});

test("int8 is refused for training and for a GPU, with the remedy", async () => {
  await expect(chooseDevice({ precision: "int8" }, "training", probe)).rejects.toMatchObject({
    code: "INVALID_OPTION",
    message: expect.stringContaining("Train in auto, fp32 or bf16"),
  });
  await expect(nn.openDevice({ device: "cuda", precision: "int8" })).rejects.toThrow(/On a GPU, use bf16/);
});
