import { writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadTranslator, type Pair, type TranslatorTrainOptions, trainTranslator } from "../../src/index.js";
import { Random } from "../../src/random.js";
import { type Architecture, ATTENTIONS, CELLS } from "../../src/seq2seq/defaults.js";
import { writeTranslator } from "../../src/seq2seq/stored.js";
import { hasBf16, onEachBackend } from "../support/backends.js";
import { scratch } from "../support/files.js";
import { expectGradients } from "../support/gradients.js";
import { mean } from "../support/plain-layers.js";
import { PlainTranslator } from "../support/plain-translator.js";

// The sources and the targets are in different orders of length.
const PAIRS: Pair[] = [
  ["b", "x y z x w"],
  ["a b c a d", "y y"],
  ["c unseen a", "w"],
  ["d d b", "z unseen x y"],
];
const SOURCES = PAIRS.map(([source]) => source);

const OPTIONS = CELLS.flatMap((cell) =>
  ATTENTIONS.flatMap((attention) => [false, true].map((feedContext) => ({ cell, attention, feedContext, layers: 1 }))),
);

async function trained(options: TranslatorTrainOptions) {
  const training = await trainTranslator({ tokenizer: "space", ...options });
  onTestFinished(() => training.translator.dispose());
  return training;
}

/** A model whose weights are large enough, and nowhere zero, for every term to matter. */
async function randomModel(architecture: Architecture) {
  const { translator } = await trained({ ...architecture, train: PAIRS, epochs: 0, device: "cpu" });
  const stored = await translator.stored();
  const random = new Random(architecture.dim);
  for (const [name, { shape, data }] of stored.weights) {
    const deviation = shape[1] && !name.endsWith("embedding") ? 1.5 / Math.sqrt(shape[1]) : 0.5;
    data.set(data.map(() => deviation * random.normal()));
  }
  const path = scratch("model.safetensors");
  await writeTranslator(path, stored);
  const words = { source: stored.languages.source.tokens, target: stored.languages.target.tokens };
  const tensors = new Map([...stored.weights].map(([name, { data }]) => [name, [...data]]));
  return { path, plain: { ...architecture, words, tensors } };
}

function reversals(count: number, seed: number): Pair[] {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const symbols = Array.from({ length: 1 + random.below(4) }, () => "abcdef"[random.below(6)]);
    return [symbols.join(" "), symbols.toReversed().join(" ")];
  });
}

function closeTo(values: readonly number[]) {
  return values.map((value) => expect.closeTo(value, 4));
}

onEachBackend(({ backend }) => {
  const device = { device: backend, precision: "fp32", threads: 1 } as const;

  async function loaded(path: string) {
    const translator = await loadTranslator(path, device);
    onTestFinished(() => translator.dispose());
    return translator;
  }

  async function checkAgainstPlain(architecture: Architecture): Promise<void> {
    const { path, plain } = await randomModel(architecture);
    const out = scratch("stepped.safetensors");
    const oneStep = { epochs: 1, optimizer: "sgd", rate: 100, clip: 0, dropout: 0, labelSmoothing: 0.2 } as const;
    const { epochs } = await trained({ ...device, ...oneStep, init: path, train: PAIRS, out });
    expect(epochs[0].loss).toBeCloseTo(new PlainTranslator(plain).loss(PAIRS, 0.2), 4);
    await expectGradients(plain.tensors, out, 100, (tensors) =>
      new PlainTranslator({ ...plain, tensors }).loss(PAIRS, 0.2),
    );

    const translator = await loaded(path);
    for (const beam of [1, 3, 10]) {
      const expected = SOURCES.map((source) => new PlainTranslator(plain).translate(source, beam));
      expect(await translator.translate(SOURCES, { beam })).toEqual(expected);
    }
    for (const { source, sentences } of await translator.translate(SOURCES, { beam: 3, details: true })) {
      const [{ hypotheses, attention }] = sentences;
      const expected = new PlainTranslator(plain).search(source, 3);
      expect(hypotheses.slice(0, expected.length)).toMatchObject(
        expected.map(({ translation, score, logProbability }) => ({
          translation,
          score: expect.closeTo(score, 3),
          logProbability: expect.closeTo(logProbability, 2),
        })),
      );
      const weights = new PlainTranslator(plain).attention(source, hypotheses[0].tokens);
      expect(attention).toEqual(weights.map((row) => row.map((weight) => expect.closeTo(weight, 3))));
      expect(hypotheses[0].alignment).toEqual(attention.map((row) => row.indexOf(Math.max(...row))));
    }
  }

  async function reversalAccuracy(options: Partial<TranslatorTrainOptions>): Promise<number> {
    const settings = { dim: 32, epochs: 4, batch: 32, rate: 0.01, dropout: 0 };
    const { translator } = await trained({ ...device, ...settings, ...options, train: reversals(2000, 1) });
    const pairs = reversals(200, 2);
    const translations = await translator.translate(pairs.map(([source]) => source));
    return pairs.filter(([, target], at) => translations[at] === target).length / pairs.length;
  }

  describe.each(OPTIONS)("$cell, $attention attention, feedContext $feedContext", (options) => {
    test.each([false, true])("has the plain translator's gradients and beams, bidirectional %s", (bidirectional) =>
      checkAgainstPlain({ ...options, bidirectional, tied: bidirectional, dim: 7 }),
    );

    test("learns to reverse a sequence", async () => {
      expect(await reversalAccuracy(options)).toBeGreaterThan(0.95);
    });
  });

  test.each([
    { layers: 2, cell: "lstm", attention: "general", feedContext: false, bidirectional: true },
    { layers: 3, cell: "lstm", attention: "none", feedContext: true, bidirectional: false },
    { layers: 2, cell: "rnn", attention: "additive", feedContext: true, bidirectional: true },
  ] as const)("matches the plain translator with $layers layers of $cell", (options) =>
    checkAgainstPlain({ ...options, tied: options.cell === "rnn", dim: 7 }),
  );

  test.each([1, 40])("matches the plain translator at d = %i", (dim) =>
    checkAgainstPlain({ ...OPTIONS[0], bidirectional: true, tied: true, dim }),
  );

  test.skipIf(!hasBf16(backend)).each([false, true])(
    "learns in bf16 with dropout, feedContext %s",
    async (feedContext) => {
      expect(await reversalAccuracy({ precision: "bf16", dropout: 0.1, feedContext })).toBeGreaterThan(0.95);
    },
  );

  test("encodes and embeds as the plain translator does", async () => {
    const { path, plain } = await randomModel({ ...OPTIONS[0], bidirectional: true, tied: true, dim: 20 });
    const translator = await loaded(path);
    const sentences = [...SOURCES, " "];
    const [encoded, means, contexts] = await Promise.all([
      translator.encode(sentences),
      translator.embed(sentences),
      translator.embed(sentences, { pooling: "context" }),
    ]);
    for (const [at, source] of SOURCES.entries()) {
      const { states, last } = new PlainTranslator(plain).encode(source);
      expect(encoded[at].tokens).toEqual(source.split(" "));
      expect([...encoded[at].states]).toEqual(closeTo(states.flat()));
      expect([...encoded[at].context]).toEqual(closeTo(last[0][0]));
      expect([...contexts[at]]).toEqual(closeTo(last[0][0]));
      expect([...means[at]]).toEqual(closeTo(mean(states)));
      if (backend === "cpu") expect(await translator.encode([source])).toEqual([encoded[at]]);
    }
    expect(encoded.at(-1)).toEqual({ tokens: [], states: new Float32Array(0), context: new Float32Array(20) });
    expect(means.at(-1)).toEqual(new Float32Array(20));
  });

  test("keeps sentences apart across many batches and calls at once", async () => {
    const { path, plain } = await randomModel({ ...OPTIONS[0], bidirectional: true, tied: true, dim: 7 });
    const translator = await loaded(path);
    const many = (values: readonly string[]) => Array.from({ length: 1500 }, (_, at) => values[at % values.length]);
    const beams = [1, 4, 2];
    const results = await Promise.all(beams.map((beam) => translator.translate(many([...SOURCES, ""]), { beam })));
    for (const [at, beam] of beams.entries()) {
      const expected = SOURCES.map((source) => new PlainTranslator(plain).translate(source, beam));
      expect(results[at]).toEqual(many([...expected, ""]));
    }
  });

  test("takes the same step when the logits of a batch do not fit at once", async () => {
    const words = Array.from({ length: 9000 }, (_, at) => `w${at}`);
    const vocabulary = Array.from(
      { length: 18 },
      (_, at): Pair => ["a b", words.slice(500 * at, 500 * (at + 1)).join(" ")],
    );
    const init = scratch("model.safetensors");
    await trained({ ...device, train: vocabulary, dim: 8, minCount: 1, epochs: 0, out: init });
    const stepped = async (copies: number) => {
      const train = Array<Pair>(copies).fill(["a b", words.slice(0, 30).join(" ")]);
      const oneStep = { epochs: 1, batch: copies, optimizer: "sgd", dropout: 0 } as const;
      const { translator } = await trained({ ...device, ...oneStep, init, train });
      return [...(await translator.stored()).weights.values()].flatMap(({ data }) => [...data.subarray(0, 300)]);
    };
    expect(await stepped(41)).toEqual(closeTo(await stepped(1)));
  });
});

test("the head start sets the output bias to the words' frequencies, and Adam's rates by tensor", async () => {
  const options = {
    train: PAIRS,
    dim: 16,
    optimizer: "adam",
    rate: 0.01,
    labelSmoothing: 0,
    device: "cpu",
    precision: "fp32",
  } as const;
  const [before, after] = await Promise.all(
    [0, 1].map(async (epochs) => (await trained({ ...options, epochs })).translator.stored()),
  );
  const valuesOf = ({ weights }: typeof before, name: string) => [...(weights.get(name)?.data ?? [])];
  expect(before.languages.target.tokens).toEqual(["<unk>", "<bos>", "<eos>", "y", "x", "z", "w"]);
  expect(valuesOf(before, "output.bias").map((bias) => 23 * Math.exp(bias) - 1)).toEqual(
    closeTo([1, 0, 4, 4, 3, 2, 2]),
  );

  // Adam's first step moves each weight by its rate.
  const moves = ["source.embedding", "attention.key", "combine.weight"].map((name) => {
    const start = valuesOf(before, name);
    return Math.max(...valuesOf(after, name).map((value, at) => Math.abs(value - start[at])));
  });
  expect(moves).toEqual(closeTo([0.06, 0.0025, 0.01]));
});

test("the target embedding is tied to the output layer, unless there are word vectors for it", async () => {
  const vectors = scratch("vectors.txt");
  writeFileSync(vectors, "x 1 2 3\ny 4 5 6\n");
  const options = { train: PAIRS, dim: 3, epochs: 0, device: "cpu" } as const;
  const embeddingOf = async (more: object) =>
    (await (await trained({ ...options, ...more })).translator.stored()).weights.get("target.embedding")?.data;
  expect(await embeddingOf({})).toBeUndefined();
  expect(await embeddingOf({ vectors })).toContain(6);
});

test("going on from an untrained model trains it", async () => {
  const init = scratch("untrained.safetensors");
  await trained({ train: PAIRS, dim: 8, epochs: 0, device: "cpu", out: init });
  expect((await trained({ train: PAIRS, init, device: "cpu" })).epochs).toHaveLength(8);
});
