import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DivergedError, loadReader, type TrainOptions, trainReader } from "../../src/index.js";
import { resolveSettings } from "../../src/reader/settings.js";
import { onEachBackend } from "../support/backends.js";
import { stories } from "../support/examples.js";
import { scratch } from "../support/files.js";

const [train, valid] = [stories(40), stories(10)];

async function trainedBytes(options: Partial<TrainOptions>): Promise<string> {
  const out = scratch("model.safetensors");
  const { reader } = await trainReader({ train, out, dim: 52, epochs: 2, batch: 90, dropout: 0.2, ...options });
  await reader.dispose();
  return readFileSync(out, "base64");
}

onEachBackend(({ backend: device }) => {
  test.each(["fp32", "auto"] as const)("one seed gives the same bits on any threads, in %s", async (precision) => {
    const options = { device, precision, optimizer: "rmsprop", clip: 0.1 } as const;
    const runs = new Set<string>();
    for (const threads of [1, 1, 2, 3]) runs.add(await trainedBytes({ ...options, threads }));
    expect(runs.size).toBe(1);
  });

  test("the seed, dropout and entity shuffling each change a run, and validating does not", async () => {
    const losses = async (options: Partial<TrainOptions>): Promise<number[]> => {
      const { reader, epochs } = await trainReader({
        train,
        device,
        dim: 8,
        epochs: 2,
        optimizer: "rmsprop",
        ...options,
      });
      await reader.dispose();
      return epochs.map(({ loss }) => loss);
    };
    const usual = await losses({});
    expect(await losses({ valid })).toEqual(usual);
    for (const change of [{ seed: 2 }, { dropout: 0.5 }, { shuffleEntities: false }]) {
      expect(await losses(change)).not.toEqual(usual);
    }
  });

  test("returns and saves the best epoch, not the last", async () => {
    // The better the model learns, the worse it does on answers that are wrong on purpose.
    const contrary = valid.map((record) => ({
      ...record,
      questions: record.questions.map((question) => ({
        ...question,
        answer: Number(question.answer?.at(-1)) < 3 ? "@entity3" : "@entity0",
      })),
    }));
    const out = scratch("model.safetensors");
    const options = { train, valid: contrary, out, device, precision: "fp32", dim: 16, epochs: 8, rate: 5e-3 } as const;
    const { reader, epochs, bestEpoch } = await trainReader({ ...options, variant: "full", batch: 90 });
    const accuracies = epochs.map(({ validAccuracy }) => validAccuracy as number);
    const best = Math.max(...accuracies);
    expect(accuracies.at(-1)).toBeLessThan(best);
    expect(bestEpoch).toBe(accuracies.indexOf(best) + 1);
    for (const model of [reader, await loadReader(out, { device })]) {
      expect(await model.evaluate(contrary)).toMatchObject({ accuracy: best });
      await model.dispose();
    }
  });

  test("a run that diverges keeps its last good model, on disk and in the error", async () => {
    const out = scratch("model.safetensors");
    const options = { train, out, device, dim: 8, epochs: 3, optimizer: "sgd", rateDecay: 1e40 } as const;
    const error = await trainReader(options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(DivergedError);
    expect(error.message).toContain(`The model of epoch 1 is kept in ${out}`);
    const saved = await loadReader(out, { device });
    expect(await error.model.answer(valid)).toEqual(await saved.answer(valid));
    await Promise.all([saved.dispose(), error.model.dispose()]);
  });
});

describe("settings", () => {
  test("what is given overrides the preset, whose clip follows the batch", async () => {
    const settings = await resolveSettings({ preset: "paper", dim: 8, batch: 20, rate: undefined });
    expect(settings).toMatchObject({
      dim: 8,
      clip: 0.5,
      optimizer: "rmsprop",
      rate: 1e-4,
      rateDecay: 0.5,
      minCount: 1,
    });
  });

  test("an initial model fixes the shape, and lends its rate only to its own optimiser", async () => {
    const initial = { variant: "byway", dim: 7, optimizer: "adam", rate: 0.5, dropout: 0.4 } as const;
    expect(await resolveSettings({}, initial)).toMatchObject(initial);
    expect(await resolveSettings({ optimizer: "rmsprop" }, initial)).toMatchObject({ rate: 1e-4 });
    expect(await resolveSettings({ preset: "paper" }, initial)).toMatchObject({
      variant: "byway",
      dim: 7,
      dropout: 0.3,
    });
    await expect(resolveSettings({ dim: 8 }, initial)).rejects.toThrow("dim: the model of init has 7");
  });

  test.each([
    [{ dim: 0 }, "dim"],
    [{ dim: 5000 }, "dim"],
    [{ epochs: 1.5 }, "epochs"],
    [{ dropout: 1 }, "dropout"],
    [{ rate: Number.NaN }, "rate"],
    [{ minCount: -1 }, "minCount"],
  ])("refuses %o", async (options, name) => {
    await expect(trainReader({ train: [], ...options })).rejects.toThrow(`${name}: `);
  });
});
