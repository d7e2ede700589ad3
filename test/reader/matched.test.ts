import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  type ClozeRecord,
  type DeviceOptions,
  loadQuestions,
  loadReader,
  type TrainingPlan,
  type TrainOptions,
  trainReader,
} from "../../src/index.js";
import { Random } from "../../src/random.js";
import { exerciseOn } from "../../src/reader/cloze/practice.js";
import { PASSAGES, savedModel, stories } from "../support/examples.js";
import { scratch } from "../support/files.js";

/** Each entity does something that no other passage has, so only matching words can tell which one is meant. */
function deeds(count: number): ClozeRecord[] {
  const random = new Random(count);
  const word = (): string => `w${random.below(1e5)}`;
  return Array.from({ length: count }, () => {
    const done = Array.from({ length: 6 }, () => `${word()} the ${word()}`);
    const asked = random.below(done.length);
    return {
      passage: done.map((deed, at) => `@entity${at} ${deed} .`),
      questions: [{ question: `@placeholder ${done[asked]}`, answer: `@entity${asked}` }],
    };
  });
}

async function trained(options: Partial<TrainOptions>) {
  let plan: TrainingPlan | undefined;
  const out = scratch("model.safetensors");
  const onStart = (given: TrainingPlan): void => {
    plan = given;
  };
  const { reader, ...outcome } = await trainReader({
    train: deeds(100),
    dim: 8,
    batch: 5,
    threads: 1,
    out,
    onStart,
    ...options,
  });
  await reader.dispose();
  return { ...outcome, plan: plan as TrainingPlan, out };
}

describe("training", () => {
  test.each([true, false])(
    "matches unknown words, and stops by itself on passages set aside (network: %s)",
    async (network) => {
      const { plan, epochs, bestEpoch, out } = await trained({ network });
      expect(plan).toMatchObject({ questions: 90, setAside: { passages: 10, questions: 10 } });
      expect(epochs).toHaveLength(bestEpoch + 3);
      const reader = await loadReader(out);
      expect(await reader.evaluate(deeds(50))).toMatchObject({ accuracy: 1 });
      await reader.dispose();
    },
  );

  test.each<Partial<TrainOptions>>([{ epochs: 2 }, { preset: "paper" }, { train: deeds(9), epochs: 2, patience: 1 }])(
    "sets nothing aside, and runs every epoch: %#",
    async (options) => {
      const { plan, epochs } = await trained({ train: deeds(12), ...options });
      expect(plan.setAside).toBeUndefined();
      expect(epochs.map(({ validAccuracy }) => validAccuracy)).toEqual(Array(plan.settings.epochs).fill(null));
    },
  );

  test("practice changes a run, repeatably, and reports itself as epoch 0", async () => {
    const epochs = new Set<number>();
    const bytes = async (practice: number): Promise<string> => {
      const { out } = await trained({
        train: stories(12),
        epochs: 1,
        practice,
        onProgress: ({ epoch }) => epochs.add(epoch),
      });
      return readFileSync(out).subarray(-20_000).toString("base64");
    };
    const practised = await bytes(2);
    expect([...epochs]).toEqual([0, 1]);
    expect(await bytes(2)).toBe(practised);
    expect(await bytes(0)).not.toBe(practised);
  });

  test("only matched can do without the network", () =>
    expect(trained({ variant: "full", network: false })).rejects.toThrow("network: false needs matched"));
});

test("an exercise asks for a remaining entity, in words of a sentence that is gone", async () => {
  const passage = Array.from({ length: 12 }, (_, at) => `a${at} @entity${(7 * at) % 5} b${at} @entity${5 + at} c${at}`);
  const { passages, lexicon } = await loadQuestions([{ passage, questions: [] }]);
  const random = new Random(1);
  let asked = 0;
  for (let turn = 0; turn < 10; turn++) {
    const { tokens, entities, questions } = exerciseOn(passages[0], random);
    const spell = (list: Int32Array): string =>
      Array.from(list, (token) => (token < 0 ? (entities[~token] ?? "?") : lexicon.spellings[token])).join(" ");
    expect([...new Set(spell(tokens).match(/@entity\d+/g))]).toEqual(entities);
    for (const question of questions) {
      const at = Number(spell(question.tokens).match(/\d+/));
      expect(spell(question.tokens)).toBe(`<bos> a${at} @placeholder b${at} ? c${at} <eos>`);
      expect(entities[question.answer]).toBe(`@entity${(7 * at) % 5}`);
      expect(spell(tokens)).not.toContain(`a${at} `);
      asked++;
    }
  }
  expect(asked).toBeGreaterThan(10);
});

describe("evaluation", () => {
  async function randomReader(dim: number, options?: DeviceOptions) {
    const { path } = await savedModel("matched", dim);
    return loadReader(path, options);
  }

  test("gives Wilson's interval and both baselines", async () => {
    const passage = "@entity1 met @entity2 . @entity2 saw @entity3 .";
    const data = [
      { passage, questions: [{ question: "@placeholder left", answer: "@entity2" }] },
      { passage, questions: Array(2).fill({ question: "@placeholder met @entity2", answer: "@entity1" }) },
      { passage, questions: [{ question: "@placeholder left", answer: "@entity9" }] },
    ];
    const reader = await randomReader(2);
    expect((await reader.evaluate(data)).baselines).toEqual({ mostFrequent: 0.25, mostFrequentNotInQuestion: 0.75 });
    const alone = (answer: string) => ({ passage: "@entity1", questions: [{ question: "@placeholder", answer }] });
    const { interval } = await reader.evaluate([
      ...Array(8).fill(alone("@entity1")),
      ...Array(2).fill(alone("@entity2")),
    ]);
    expect(interval).toEqual([expect.closeTo(0.4902, 4), expect.closeTo(0.9433, 4)]);
    await reader.dispose();
  });

  test("an ensemble answers by the mean of its probabilities", async () => {
    const readers = await Promise.all([1, 2, 3].map((dim) => randomReader(dim)));
    const data = [...PASSAGES, ...stories(5)];
    const answers = await Promise.all(readers.map((reader) => reader.answer(data)));
    const best = answers[0].map(({ candidates }, at) => {
      const all = answers.flatMap((own) => own[at].candidates);
      const total = (entity: string) =>
        all.reduce((sum, one) => sum + (one.entity === entity ? one.probability : 0), 0);
      return candidates.map(({ entity }) => entity).sort((a, b) => total(b) - total(a))[0];
    });
    const relabelled = data.map((record) => ({
      ...record,
      questions: record.questions.map((question) => ({ ...question, answer: best.shift() })),
    }));
    const [first, ...ensemble] = readers;
    expect((await first.evaluate(relabelled, { ensemble, batch: 7 })).accuracy).toBe(1);
    expect((await first.evaluate(relabelled)).accuracy).toBeLessThan(1);
    await Promise.all(readers.map((reader) => reader.dispose()));
  });

  test("an ensemble's members stay in step when their threads would cut batches differently", async () => {
    const [one, two] = await Promise.all([1, 2].map((threads) => randomReader(2, { device: "cpu", threads })));
    const [data, batch] = [stories(400), 10_000];
    const { correct } = await one.evaluate(data, { batch });
    expect((await two.evaluate(data, { ensemble: [one], batch })).correct).toBe(correct);
    await Promise.all([one.dispose(), two.dispose()]);
  });
});
