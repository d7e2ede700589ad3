import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { type DeviceOptions, explanationPage, loadQuestions, loadReader, trainReader } from "../../src/index.js";
import { writeModelFile } from "../../src/io/model-file.js";
import { Random } from "../../src/random.js";
import { readerTask } from "../../src/reader/cloze/task.js";
import { ReaderModel } from "../../src/reader/model.js";
import { readReader } from "../../src/reader/stored.js";
import { withDevice } from "../../src/runtime/choose-device.js";
import { onEachBackend } from "../support/backends.js";
import { oneFactStories, PASSAGES, savedModel, stories, VOCABULARY } from "../support/examples.js";
import { scratch } from "../support/files.js";
import { expectGradients } from "../support/gradients.js";
import type { Tensors } from "../support/plain-layers.js";
import { PlainQuoted, QUOTED, type Quoted } from "../support/plain-quoted.js";

/** The last two questions name their answer, and every candidate. */
const DATA = [
  ...PASSAGES,
  {
    passage: ["@entity1 met @entity0"],
    questions: ["@placeholder met @entity1", "@entity0 met @entity1 and @placeholder"].map((question) => ({
      question,
      answer: "@entity1",
    })),
  },
];

function shapesOf(variant: Quoted, d: number): Record<string, number[]> {
  const table = [VOCABULARY.length, d];
  if (variant === "memory") return Object.fromEntries([0, 1, 2, 3, 4].map((at) => [`embedding.${at}.weight`, table]));
  const lstm = (name: string, inputs: number, direction = "") => ({
    [`${name}.weight_ih_l0${direction}`]: [4 * d, inputs],
    [`${name}.weight_hh_l0${direction}`]: [4 * d, d],
    [`${name}.bias_ih_l0${direction}`]: [4 * d],
    [`${name}.bias_hh_l0${direction}`]: [4 * d],
  });
  const ends = { "embedding.weight": table, "output.weight": [4, variant === "deep-lstm" ? 2 * d : d] };
  if (variant === "deep-lstm") return { ...ends, delimiter: [d], ...lstm("lower", d), ...lstm("upper", 2 * d) };
  return {
    ...ends,
    ...{
      ...lstm("passage", d),
      ...lstm("passage", d, "_reverse"),
      ...lstm("question", d),
      ...lstm("question", d, "_reverse"),
    },
    ...{ "key.weight": [d, 2 * d], "query.weight": [d, 2 * d], attention: [d], "joint.weight": [d, 4 * d] },
    ...(variant === "impatient" && { "query.weight": [d, 4 * d], "carry.weight": [2 * d, 2 * d] }),
  };
}

async function saved(variant: Quoted, dim: number) {
  const random = new Random(dim);
  const weights = new Map(
    Object.entries(shapesOf(variant, dim)).map(([name, shape]) => [
      name,
      { shape, data: Float32Array.from({ length: shape[0] * (shape[1] ?? 1) }, () => 0.4 * random.normal()) },
    ]),
  );
  const path = scratch("model.safetensors");
  await writeModelFile(path, {
    kind: "reader",
    options: { architecture: variant, dim },
    vocabulary: VOCABULARY,
    weights,
  });
  const tensors: Tensors = new Map([...weights].map(([name, { data }]) => [name, [...data]]));
  return { path, tensors, answersOf: (own = tensors) => new PlainQuoted(variant, dim, VOCABULARY, own).answers(DATA) };
}

async function opened(path: string, options?: DeviceOptions) {
  const reader = await loadReader(path, options);
  onTestFinished(() => reader.dispose());
  return reader;
}

onEachBackend((settings) => {
  const options = { device: settings.backend, precision: "fp32", threads: 1 } as const;

  describe.each(QUOTED)("%s", (variant) => {
    test.each([1, 7])("answers and attends as the plain version does at d = %i", async (dim) => {
      const { path, answersOf } = await saved(variant, dim);
      const [reader, expected] = [await opened(path, options), answersOf()];
      for (const [at, { id, candidates }] of (await reader.answer(DATA)).entries()) {
        const { logProbabilities, attention } = expected[at];
        expect(Object.fromEntries(candidates.map(({ entity, probability }) => [entity, probability]))).toEqual(
          Object.fromEntries(
            Object.entries(logProbabilities).map(([entity, log]) => [entity, expect.closeTo(Math.exp(log), 5)]),
          ),
        );
        const reply = await reader.explain(DATA, { id });
        let end = 0;
        for (const sentence of reply.attended ?? []) {
          const own = attention?.slice(end, end + sentence.tokens.length + 2) ?? [];
          end += own.length;
          expect(sentence.tokens.map((token) => token.attention)).toEqual(
            own.slice(1, -1).map((weight) => expect.closeTo(weight, 5)),
          );
          expect(sentence.attention).toBeCloseTo(
            own.reduce((a, b) => a + b),
            5,
          );
        }
        expect(end).toBe(attention?.length ?? 0);
        expect(explanationPage(reply).includes("The whole passage")).toBe(attention !== undefined);
      }
    });

    test("has the plain version's gradients", async () => {
      const { path, tensors, answersOf } = await saved(variant, 5);
      const lossOf = (own: Tensors) => answersOf(own).reduce((sum, { loss }, _, all) => sum + loss / all.length, 0);
      const out = scratch("stepped.safetensors");
      const oneStep = { epochs: 1, optimizer: "sgd", rate: 100, clip: 0, dropout: 0, shuffleEntities: false } as const;
      const { reader, epochs } = await trainReader({ ...options, ...oneStep, init: path, train: DATA, out });
      await reader.dispose();
      expect(epochs[0].loss).toBeCloseTo(lossOf(tensors), 4);
      await expectGradients(tensors, out, oneStep.rate, lossOf);
    });

    test("resumes to the same bytes, with its paper's settings", async () => {
      const run = { ...options, variant, preset: "paper", dim: 4, batch: 9, epochs: 2, train: stories(4) } as const;
      const [whole, resumed] = [scratch("whole.safetensors"), scratch("resumed.safetensors")];
      const runs = [{ out: whole }, { out: resumed, epochs: 1 }, { out: resumed, resume: true }];
      for (const own of runs) await (await trainReader({ ...run, ...own })).reader.dispose();
      expect(readFileSync(resumed).equals(readFileSync(whole))).toBe(true);
    });

    test("cuts a passage with many questions into training batches of bounded cost", async () => {
      const passage = Array(200).fill("@entity0 met @entity1 and it left . @entity2 saw it");
      const set = await loadQuestions([
        { passage, questions: Array(800).fill({ question: "@placeholder left", answer: "@entity0" }) },
      ]);
      const { description } = await readReader((await saved(variant, 1)).path);
      const sizes = await withDevice(settings, async (device) => {
        const task = await readerTask(await ReaderModel.on(device, description, true), set, 1, new Random(1));
        return [...task.batches(1)].map((build) => build().answers.length);
      });
      expect(sizes.reduce((a, b) => a + b)).toBe(800);
      expect(Math.max(...sizes)).toBe({ "deep-lstm": 25, attentive: 800, impatient: 400, memory: 400 }[variant]);
    });
  });
});

test.each(QUOTED)("%s learns stories of one fact with its defaults", async (variant) => {
  const { reader } = await trainReader({ variant, train: oneFactStories(10_000), threads: 1 });
  onTestFinished(() => reader.dispose());
  expect((await reader.evaluate(oneFactStories(200))).accuracy).toBeGreaterThan(0.95);
});

test("readers of all architectures join one ensemble", async () => {
  const files = await Promise.all([savedModel("matched", 3), ...QUOTED.map((variant) => saved(variant, 3))]);
  const [first, ...ensemble] = await Promise.all(files.map(({ path }) => opened(path)));
  const all = await Promise.all([first, ...ensemble].map((reader) => reader.answer(DATA, { details: true })));
  const losses = all[0].map(({ expected }, at) => {
    const own = all.flatMap((answers) => answers[at].candidates).filter(({ entity }) => entity === expected);
    return -Math.log(own.reduce((sum, { probability }) => sum + probability / all.length, 0));
  });
  expect((await first.evaluate(DATA, { ensemble })).loss).toBeCloseTo(
    losses.reduce((a, b) => a + b) / losses.length,
    5,
  );
});

test("refuses another architecture's setting, an unknown architecture, and more than impatient can hold", async () => {
  await expect(trainReader({ train: DATA, variant: "memory", network: false })).rejects.toThrow(
    "network: the variant memory has no such setting",
  );
  const path = scratch("later.safetensors");
  await writeModelFile(path, {
    kind: "reader",
    options: { architecture: "later" },
    vocabulary: [],
    weights: new Map(),
  });
  await expect(loadReader(path)).rejects.toThrow('no architecture "later". Upgrade dynctx.');
  const long = "it ".repeat(3200);
  const reader = await opened((await saved("impatient", 1)).path);
  await expect(
    reader.answer([{ passage: `@entity0 ${long}`, questions: [{ question: `@placeholder ${long}` }] }]),
  ).rejects.toThrow("too much for the variant impatient");
});
