import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { type ClozeRecord, explanationPage, loadReader, trainReader } from "../../src/index.js";
import { signTest } from "../../src/reader/cloze/analysis.js";
import type { EntityVariant } from "../../src/reader/entity/variants.js";
import { dynctx } from "../support/commands.js";
import { PASSAGES, savedModel, stories } from "../support/examples.js";
import { scratch, toJsonLines } from "../support/files.js";
import { PlainReader } from "../support/plain-reader.js";

async function randomReader(variant: EntityVariant, dim: number) {
  const { plain, path } = await savedModel(variant, dim);
  const reader = await loadReader(path, { threads: 1 });
  onTestFinished(() => reader.dispose());
  return { plain, path, reader };
}

const NAMED: ClozeRecord = {
  passage: "@entity4 met @entity2 . @entity4 left .",
  names: { "@entity4": "Ada", "@entity2": "<Bob>" },
  questions: [
    { question: "@placeholder met @entity2", answer: "@entity4", candidates: ["@entity4"] },
    { question: "@entity9 saw @placeholder", answer: "@entity9", candidates: ["@entity2"] },
    { question: "@placeholder left", candidates: ["@entity2"] },
  ],
};

test("details give the question, the right answer and whether it was met", async () => {
  const { reader, path } = await randomReader("full", 2);
  expect(await reader.answer([NAMED], { details: true })).toMatchObject([
    { question: "[X] met <Bob>", expected: "@entity4", correct: true },
    { question: "(someone else) saw [X]", expected: null, correct: false },
    { question: "[X] left", expected: null, correct: null },
  ]);
  const { stdout } = dynctx("answer", "--model", path, scratch("data.jsonl", toJsonLines([NAMED])), "--details");
  expect(
    stdout
      .split("\n")
      .slice(0, 2)
      .map((line) => line.split("\t")),
  ).toEqual([
    ["0-0", "@entity4", "100.0%", "Ada", "right", "@entity4", "Ada", "[X] met <Bob>"],
    ["0-1", "@entity2", "100.0%", "<Bob>", "wrong", "", "", "(someone else) saw [X]"],
  ]);
});

test("errors, the bands of mentions, the loss and a comparison agree with the answers", async () => {
  const [own, other] = [await randomReader("full", 3), await randomReader("matched", 4)];
  const data = stories(20);
  const [mine, theirs] = await Promise.all([own, other].map(({ reader }) => reader.answer(data, { details: true })));
  const mentions = data.flatMap(({ passage, questions }) =>
    questions.map(
      ({ answer }) =>
        [passage]
          .flat()
          .join(" ")
          .split(" ")
          .filter((token) => token === answer).length,
    ),
  );
  const result = await own.reader.evaluate(data, { errors: true, against: other.reader });
  expect(result.errors).toEqual(mine.filter(({ correct }) => !correct));
  expect(result.byMentions).toEqual(
    [1, 2, 3].map((least) => ({
      least,
      most: least === 3 ? 4 : least,
      questions: mentions.filter((count) => count === least).length,
      correct: mentions.filter((count, at) => count === least && mine[at].correct).length,
    })),
  );
  const group = (here: boolean, there: boolean) => {
    const counts = mentions.filter((_, at) => mine[at].correct === here && theirs[at].correct === there);
    return { questions: counts.length, meanMentions: counts.reduce((a, b) => a + b) / counts.length };
  };
  const [onlyThis, onlyOther] = [group(true, false), group(false, true)];
  expect(result.comparison).toEqual({
    ...{ accuracy: theirs.filter(({ correct }) => correct).length / theirs.length, both: group(true, true) },
    ...{ onlyThis, onlyOther, pValue: signTest(onlyThis.questions, onlyOther.questions) },
  });
  expect((await own.reader.evaluate(PASSAGES)).loss).toBeCloseTo(new PlainReader(own.plain).loss(PASSAGES), 4);

  const file = scratch("data.jsonl", toJsonLines(data));
  const { stdout } = dynctx("evaluate", "--model", own.path, "--against", other.path, "--errors", file);
  expect(stdout).toContain(`Right in this one alone: ${onlyThis.questions} questions`);
  expect(stdout.match(/\twrong\t/g)).toHaveLength(result.questions - result.correct);
});

test.each([
  [0, 0, 1],
  [5, 5, 1],
  [0, 5, 2 / 32],
  [8, 2, (2 * (1 + 10 + 45)) / 1024],
  [5100, 4900, 0.0466], // the normal approximation, which is close at this size
])("the sign test of %i against %i", (wins, losses, p) => {
  expect(signTest(wins, losses)).toBeCloseTo(p, 4);
});

test("the log and the curve have the validation loss, after a resume too", async () => {
  const [out, valid] = [scratch("model.safetensors"), stories(2)];
  const options = { train: stories(3), valid, out, dim: 2, threads: 1, precision: "fp32" } as const;
  const { reader } = await trainReader({ ...options, epochs: 1 });
  const { loss } = await reader.evaluate(valid);
  await reader.dispose();
  await (await trainReader({ ...options, epochs: 2, resume: true })).reader.dispose();
  const beside = (ending: string) => readFileSync(out.replace("safetensors", ending), "utf8");
  expect(JSON.parse(beside("log.jsonl").split("\n")[0]).validLoss).toBeCloseTo(loss as number, 5);
  expect(beside("curve.svg")).toContain("Validation loss");
});

test("each entity's state after each sentence is the plain reader's, and its shares say who built it", async () => {
  const { plain, reader } = await randomReader("full", 9);
  const oracle = new PlainReader(plain);
  oracle.logProbabilities(PASSAGES[0]);
  for (const id of ["0-0", "0-3"]) {
    for (const { name, sentences } of (await reader.explain(PASSAGES, { id, states: true })).candidates) {
      const states = oracle.states[name];
      const final = states[states.length - 1];
      expect(sentences.toSorted((a, b) => a.start - b.start)).toMatchObject(
        states.slice(1).map((state, before) => ({
          state: state.map((element) => expect.closeTo(element, 4)),
          stateShare: final.filter((element, at) => state[at] === element && states[before][at] < element).length / 9,
        })),
      );
    }
  }
  const without = await (await randomReader("byway", 2)).reader.explain(PASSAGES, { states: true });
  expect(without.candidates[0].sentences[0]).toMatchObject({ state: null, stateShare: null });
  expect(explanationPage(without)).not.toContain("Built the state");
});

test("the page marks the right answer, also beyond the best twenty", async () => {
  const { reader } = await randomReader("full", 3);
  const passage = Array.from({ length: 30 }, (_, at) => `@entity${at} ${"left ".repeat(at)}.`);
  const asking = (answer?: string) =>
    reader.explain([{ passage, questions: [{ question: "@placeholder left", answer }] }]);
  const unlabelled = await asking();
  expect(explanationPage(unlabelled)).not.toContain("✓");
  expect(explanationPage(await asking(unlabelled.candidates[0].name))).toContain("The model is right");
  const worst = unlabelled.candidates[29].name;
  const page = explanationPage(await asking(worst));
  expect(page).toContain(`<span class="right"><bdi>${worst}</bdi>`);
  expect(page).toContain("The model is wrong");
  expect(page).toContain("Built the state");
});

test("a passage's many questions are answered in several batches, as they would be alone", async () => {
  const { reader } = await randomReader("matched", 2);
  const [{ passage, questions }] = PASSAGES;
  const many = { passage, questions: Array.from({ length: 1000 }, (_, at) => questions[at % questions.length]) };
  let batches = 0;
  const answers = await reader.answer([many], { onProgress: () => batches++ });
  expect(batches).toBeGreaterThan(1);
  const alone = await reader.answer([PASSAGES[0]]);
  expect(answers.map(({ answer }) => answer)).toEqual(answers.map((_, at) => alone[at % alone.length].answer));
});
