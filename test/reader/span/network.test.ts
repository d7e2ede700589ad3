import { expect, onTestFinished, test } from "vitest";
import { loadReader } from "../../../src/index.js";
import * as nn from "../../../src/nn/index.js";
import { Random } from "../../../src/random.js";
import { ReaderModel } from "../../../src/reader/model.js";
import { batchOf } from "../../../src/reader/span/batch.js";
import { SpanNetwork } from "../../../src/reader/span/network.js";
import { Paragraph } from "../../../src/reader/span/paragraph.js";
import { questionWords, tokenize } from "../../../src/reader/span/tokens.js";
import { vocabularyOf } from "../../../src/reader/span/vocabulary.js";
import { writeReader } from "../../../src/reader/stored.js";
import { withDevice } from "../../../src/runtime/choose-device.js";
import { onEachBackend } from "../../support/backends.js";
import { scratch } from "../../support/files.js";
import { dot, logSoftmax, type Tensors } from "../../support/plain-layers.js";
import { PlainSpan } from "../../support/plain-span.js";
import { vectorsFor } from "../../support/span-examples.js";

/** Entities in two paragraphs, one of a single token, and lengths out of order. */
const TEXTS = [
  ["Zorn met Ada. Ada left Zorn in 1990.", "Who met Ada?"],
  ["Rain", "?"],
  ["Bo saw the ship, and Bo's crew saw the ships leave.", "[X] saw the ship"],
];
/** For each, the right choices as the start and as the end. The second has no answer. */
const RIGHT = [
  [1, 0, 6],
  [1, 0, 8],
];

async function setUp(size?: number) {
  const path = size === undefined ? undefined : vectorsFor(["the", "met", "ship", "rain"], size);
  const vocabulary = await vocabularyOf(TEXTS.flat(), 3, path);
  const inquiryOf = ([text, question]: string[]) => ({
    paragraph: new Paragraph(tokenize(text, vocabulary.words).words),
    question: questionWords(question, vocabulary.words),
  });
  return { vocabulary, inquiryOf, inquiries: TEXTS.map(inquiryOf) };
}

/** No weight of the network stays at zero, where it would hide a fault. */
function scatter(weights: nn.Weights, skip = /^$/): Tensors {
  const random = new Random(1);
  for (const [name, { data }] of weights) if (!skip.test(name)) data.set(data.map((x) => x + 0.2 * random.normal()));
  return new Map([...weights].map(([name, { data }]) => [name, [...data]]));
}

onEachBackend((settings) => {
  test.each([
    { dim: 3, size: 5, maxPooling: true },
    { dim: 2, size: undefined, maxPooling: false },
    { dim: 9, size: 131, maxPooling: true },
  ])("has the plain span reader's scores and gradients at d = $dim", async ({ size, ...shape }) => {
    const { vocabulary, inquiries } = await setUp(size);
    const device = await nn.openDevice({ device: settings.backend, threads: 1 });
    onTestFinished(() => device.dispose());
    const model = new nn.Model(device);
    const network = new SpanNetwork(model, vocabulary, shape);
    await model.initialize();
    const weights = await model.read();
    const tensors = scatter(weights);
    await model.load(weights);
    const batch = batchOf(inquiries, vocabulary);
    const plain = (own: Tensors) =>
      inquiries.map((one) => new PlainSpan(own).scores(one, vocabulary, shape.maxPooling));

    const scores = await model.run((tape) => Object.values(network.score(tape, batch)));
    const expected = plain(tensors);
    for (const [side, { data }] of scores.entries()) {
      expect([...data]).toEqual(expected.flatMap((own) => own[side]).map((score) => expect.closeTo(score, 3)));
    }

    const { weights: gradients } = await model.gradients((tape) => {
      const { starts, ends } = network.score(tape, batch);
      const [first, last] = RIGHT.map((choices) => choices.map((choice, at) => batch.choices.offsets[at] + choice));
      return nn.sum(nn.add(nn.gather(starts, first), nn.gather(ends, last)));
    });
    const lossOf = (own: Tensors) =>
      plain(own).reduce((sum, [starts, ends], at) => sum + starts[RIGHT[0][at]] + ends[RIGHT[1][at]], 0);
    const [random, loss] = [new Random(2), lossOf(tensors)];
    for (const [name, values] of tensors) {
      const gradient = [...(gradients.get(name)?.data ?? [])];
      const direction = values.map(() => random.normal());
      const moved = values.map((value, at) => value + 1e-8 * direction[at]);
      const slope = (lossOf(new Map(tensors).set(name, moved)) - loss) / 1e-8;
      expect(Math.abs(dot(gradient, direction) - slope), name).toBeLessThan(
        2e-3 * Math.sqrt(dot(gradient, gradient)) + 1e-5,
      );
    }
  });

  test("gives a cloze candidate the sum over its mentions", async () => {
    const { vocabulary, inquiryOf } = await setUp(5);
    const description = { settings: { variant: "span", dim: 3 }, vocabulary } as const;
    const weights = await withDevice(settings, async (device) =>
      (await ReaderModel.on(device, description, false)).parameters.randomWeights(new Random(1)),
    );
    const tensors = scatter(weights, /^(matcher|trust)/);
    const path = scratch("model.safetensors");
    await writeReader(path, { description, weights });
    const reader = await loadReader(path, { device: settings.backend, precision: "fp32" });
    onTestFinished(() => reader.dispose());

    const [passage, question] = ["@entity0 met @entity1 . the ship left @entity0", "@placeholder met @entity1"];
    const other = { passage: "@entity0 saw rain", questions: [{ question }] };
    const [, { candidates }] = await reader.answer([other, { passage, questions: [{ question }] }]);
    const [starts, ends] = new PlainSpan(tensors).scores(inquiryOf([passage, question]), vocabulary, true);
    const sumAt = (choices: number[]) => choices.reduce((sum, at) => sum + Math.exp((starts[at] + ends[at]) / 2), 0);
    const expected = logSoftmax([sumAt([1, 8]), sumAt([3])].map(Math.log)).map(Math.exp);
    expect(candidates).toEqual(
      expect.arrayContaining(
        expected.map((p, at) => expect.objectContaining({ entity: `@entity${at}`, probability: expect.closeTo(p, 4) })),
      ),
    );
  });
});
