import { describe, expect, test } from "vitest";
import { type DeviceOptions, loadReader, trainReader } from "../../src/index.js";
import { ENTITY_VARIANT_NAMES, type EntityVariant } from "../../src/reader/entity/variants.js";
import { hasBf16, onEachBackend } from "../support/backends.js";
import { PASSAGES, savedModel } from "../support/examples.js";
import { scratch } from "../support/files.js";
import { expectGradients } from "../support/gradients.js";
import { PlainReader } from "../support/plain-reader.js";

async function checkAnswers(
  variant: EntityVariant,
  dim: number,
  options: DeviceOptions,
  tolerance: number,
): Promise<void> {
  const { plain, path } = await savedModel(variant, dim);
  const expected = PASSAGES.flatMap((passage) => new PlainReader(plain).logProbabilities(passage));
  const reader = await loadReader(path, options);
  const answers = [await reader.answer(PASSAGES), await reader.answer(PASSAGES, { batch: 1 })];
  await reader.dispose();
  for (const batched of answers) {
    expect(batched).toHaveLength(expected.length);
    batched.forEach(({ candidates }, at) => {
      expect(candidates.map(({ entity }) => entity).sort()).toEqual(Object.keys(expected[at]).sort());
      for (const { entity, probability } of candidates) {
        expect(Math.abs(Math.log(probability) - expected[at][entity])).toBeLessThan(tolerance);
      }
    });
  }
}

async function checkGradients(variant: EntityVariant, dim: number, options: DeviceOptions): Promise<void> {
  const { plain, path } = await savedModel(variant, dim);
  const out = scratch("stepped.safetensors");
  const oneStep = { epochs: 1, optimizer: "sgd", rate: 100, clip: 0, dropout: 0, shuffleEntities: false } as const;
  const matchRateFactor = 3;
  const { reader, epochs } = await trainReader({
    ...options,
    ...oneStep,
    matchRateFactor,
    init: path,
    train: PASSAGES,
    out,
  });
  await reader.dispose();
  expect(epochs[0].loss).toBeCloseTo(new PlainReader(plain).loss(PASSAGES), 4);

  const learnt = new Map([...plain.tensors].filter(([name]) => name !== "idf"));
  const rateOf = (name: string): number => oneStep.rate * (name.startsWith("matcher.") ? matchRateFactor : 1);
  await expectGradients(learnt, out, rateOf, (tensors) =>
    new PlainReader({ ...plain, tensors: new Map([...plain.tensors, ...tensors]) }).loss(PASSAGES),
  );
}

onEachBackend(({ backend }) => {
  const options = { device: backend, precision: "fp32", threads: 2 } as const;

  describe.each(ENTITY_VARIANT_NAMES)("%s", (variant) => {
    test.each([1, 52])("answers as the plain reader does at d = %i", (dim) =>
      checkAnswers(variant, dim, options, 1e-4),
    );

    test.each([1, 52])("has the plain reader's gradients at d = %i", (dim) => checkGradients(variant, dim, options));
  });

  test("answers as the plain reader does at the paper's size", () => checkAnswers("full", 300, options, 5e-4));

  test.skipIf(!hasBf16(backend))("stays near the plain reader in bf16", () =>
    checkAnswers("full", 52, { ...options, precision: "bf16" }, 0.1),
  );
});
