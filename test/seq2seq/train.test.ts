import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { type Pair, score, type TranslatorTrainOptions, trainTranslator } from "../../src/index.js";
import { scratch } from "../support/files.js";

const WORDS = ["red", "green", "blue", "grey"];
const PAIRS = Array.from({ length: 64 }, (_, at): Pair => {
  const words = [WORDS[at % 4], WORDS[(at >> 2) % 4], "and", WORDS[at >> 4], "too"];
  return [words.join(" "), words.join(" ").toUpperCase()];
});

async function trained(options: Partial<TranslatorTrainOptions>) {
  const settings = { dim: 16, batch: 8, tokenizer: "space", device: "cpu", precision: "fp32", threads: 1 } as const;
  const training = await trainTranslator({ ...settings, train: PAIRS, ...options });
  onTestFinished(() => training.translator.dispose());
  return training;
}

test.each([
  ["bleu", "validBleu", "Validation BLEU"],
  ["chrf", "validChrf", "Validation chrF"],
] as const)("validation by %s is that of the score, and chooses the epoch", async (validMetric, field, title) => {
  const out = scratch("model.safetensors");
  const { translator, epochs, bestEpoch } = await trained({ valid: PAIRS, validMetric, epochs: 6, rate: 0.02, out });
  const translations = await translator.translate(
    PAIRS.map(([source]) => source),
    { beam: 1 },
  );
  const references = [PAIRS.map(([, target]) => target)];
  const { systems } = await score({ references, systems: { ours: translations }, method: validMetric });
  expect(systems[0].score).toBeGreaterThan(10);
  expect(epochs[bestEpoch - 1][field]).toBeCloseTo(systems[0].score, 6);
  expect(Math.max(...epochs.map((epoch) => epoch[field] as number))).toBeCloseTo(systems[0].score, 6);
  expect(readFileSync(out.replace("safetensors", "log.jsonl"), "utf8")).toContain(field);
  expect(readFileSync(out.replace("safetensors", "curve.svg"), "utf8")).toContain(title);
});

test("while BLEU is 0, the loss chooses the epoch", async () => {
  const train: Pair[] = Array(8).fill(["a", "b"]);
  const { epochs, bestEpoch } = await trained({ train, valid: train, validMetric: "bleu", epochs: 3, dropout: 0 });
  expect([epochs.map(({ validBleu }) => validBleu), bestEpoch]).toEqual([[0, 0, 0], 3]);
});

test("patience ends a run whose validation gets worse, and needs validation", async () => {
  const valid: Pair[] = [["red red", "new words only"]];
  const { epochs, bestEpoch } = await trained({ valid, patience: 2, epochs: 30, labelSmoothing: 0 });
  expect(epochs).toHaveLength(bestEpoch + 2);
  await expect(trained({ patience: 2 })).rejects.toThrow("patience: it needs valid");
  await expect(trained({ validMetric: "chrf" })).rejects.toThrow("validMetric: it needs valid");
});

test("long pairs come in smaller batches", async () => {
  const long = "red ".repeat(1000);
  const done: number[] = [];
  const train: Pair[] = Array(18).fill([long, "RED"]);
  await trained({ train, batch: 64, epochs: 1, onProgress: (progress) => done.push(progress.done) });
  expect(done).toEqual([8, 16, 18]);
});
