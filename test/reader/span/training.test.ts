import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { loadReader, type TrainingPlan, type TrainOptions, trainReader } from "../../../src/index.js";
import { readModelFile, writeModelFile } from "../../../src/io/model-file.js";
import { onEachBackend } from "../../support/backends.js";
import { failure, run } from "../../support/commands.js";
import { oneFactStories } from "../../support/examples.js";
import { digestOf, fixture, fromJsonLines, scratch, toJsonLines } from "../../support/files.js";
import { moves, tableOf, vectorsFor } from "../../support/span-examples.js";

const STORED = fixture("span-format-1.safetensors");
const TINY = { dim: 4, epochs: 1, train: moves(20) };

async function train(options: TrainOptions) {
  let plan = {} as TrainingPlan;
  const training = await trainReader({ threads: 1, ...options, onStart: (given) => (plan = given) });
  onTestFinished(() => training.reader.dispose());
  return { ...training, plan, last: training.epochs[training.epochs.length - 1] };
}

onEachBackend(({ backend: device }) => {
  test.each([undefined, 20, 150])("learns to answer with spans, from vectors of size %s", async (size) => {
    const vectors = size && vectorsFor(["moved", "to", "in", "Anna", "unused"], size);
    const data = { train: moves(600), valid: moves(100, 2) };
    const { plan, last } = await train({ device, dim: 16, epochs: 3, batch: 12, ...data, ...(vectors && { vectors }) });
    expect(plan).toMatchObject({ task: "span", settings: { variant: "span" } });
    expect(plan.vectors?.found).toBe(size && 4);
    expect(last.validExactMatch).toBeGreaterThan(0.9);
    expect(last.validF1).toBe(last.validAccuracy);
  });

  test("resumes a span run to the same bits, however often it stops", async () => {
    const options = { device, dim: 8, epochs: 3, batch: 8, patience: 3, train: moves(50) };
    const [whole, out] = [scratch("whole.safetensors"), scratch("resumed.safetensors")];
    const expected = await train({ ...options, out: whole });
    expect(expected.plan).toMatchObject({ questions: 45, setAside: { passages: 5 } });
    for (let left of [1, 6, 2]) {
      const controller = new AbortController();
      const stopping = { signal: controller.signal, onProgress: () => --left === 0 && controller.abort() };
      await expect(train({ ...options, ...stopping, out, resume: true })).rejects.toMatchObject({ code: "ABORTED" });
    }
    const { epochs } = await train({ ...options, out, resume: true, threads: 2 });
    expect(digestOf(out)).toBe(digestOf(whole));
    expect(epochs.map((epoch) => epoch.validExactMatch)).toEqual(expected.epochs.map((one) => one.validExactMatch));
    await expect(train({ ...options, train: moves(50, 2), out, resume: true })).rejects.toThrow("train: it differs");
  });
});

test("learns in a script without spaces", async () => {
  const [names, towns] = [
    ["田中", "鈴木", "アンナ", "佐藤", "高橋"],
    ["東京", "パリ", "名古屋", "札幌", "ローマ"],
  ];
  const records = Array.from({ length: 500 }, (_, at) => {
    const [name, town] = [Math.floor(at / 5), at].map((first) => [first % 5, (first + 1 + (at >> 7)) % 5]);
    const context = [0, 1].map((one) => `${names[name[one]]}は${towns[town[one]]}に住んでいる。`).join("");
    const asked = (at >> 5) % 2;
    return { context, question: `${names[name[asked]]}はどこに住んでいますか。`, answer: towns[town[asked]] };
  });
  const part = (isValid: boolean) => records.filter((_, at) => (at % 7 === 0) === isValid);
  const { last } = await train({ dim: 16, epochs: 5, train: part(false), valid: part(true) });
  expect(last.validExactMatch).toBeGreaterThan(0.9);
});

test("takes more epochs for little data, and goes on from a model with the settings for that", async () => {
  const { plan } = await train({ dim: 2, train: moves(3) });
  expect(plan.settings).toMatchObject({ epochs: 30, rate: 6e-3, maxPooling: true });
  const out = scratch("model.safetensors");
  await train({ ...TINY, out, epochs: 14, rate: 0.02, dropout: 0.5, patience: 9, maxPooling: false });
  const adapted = (await train({ init: out, train: moves(3) })).plan.settings;
  expect(adapted).toMatchObject({ dim: 4, maxPooling: false, epochs: 10, patience: 0, dropout: 0.1 });
  expect(adapted.rate).toBeLessThan(plan.settings.rate);
  await expect(train({ ...TINY, init: out, maxPooling: true })).rejects.toThrow("maxPooling: the model of init has");
});

test.each([{ init: STORED }, { init: "built-in" }, { variant: "span", dim: 8 } as const])(
  "learns cloze questions with %j",
  async (start) => {
    const { last } = await train({ ...start, epochs: 2, train: oneFactStories(600), valid: oneFactStories(50) });
    expect(last.validAccuracy).toBeGreaterThan(0.9);
    expect(last).not.toHaveProperty("validF1");
  },
);

test.each<[string, Partial<TrainOptions>]>([
  ["variant: matched only fills blanks", { variant: "matched" }],
  ["init: its variant, full, only fills blanks", { init: fixture("reader-format-1.safetensors"), dim: undefined }],
  ["practice: it is for cloze questions", { practice: 1 }],
  ["valid: it has span answers", { train: oneFactStories(2), valid: moves(2) }],
  ["this is a cloze question", { valid: oneFactStories(2) }],
  ['question "q7" has no answer', { valid: [{ id: "q7", context: "Bo left.", question: "Who left?" }] }],
  ["Nothing to learn from", { train: [{ context: "Bo left.", question: "Who came?", answers: [] }] }],
  ["unanswerable: the variant matched has no such setting", { train: oneFactStories(2), unanswerable: 0 }],
])("refuses with: %s", async (message, options) => {
  await expect(train({ ...TINY, ...options })).rejects.toThrow(message);
});

test("the command mixes files of every format, and counts what it leaves out", async () => {
  const [rows, wrong] = [moves(40), { context: "Bo left.", question: "Who left?", answer: "Ada" }];
  const paragraphs = rows.slice(0, 10).map(({ context, question, answer }) => ({
    context,
    qas: [{ question, answers: [{ text: answer, answer_start: context.indexOf(answer) }] }],
  }));
  const json = scratch("a.json", JSON.stringify({ data: [{ title: "Moves", paragraphs }] }));
  const lines = scratch("b.jsonl", toJsonLines(rows.slice(10, 20)));
  const csv = scratch("c.csv", tableOf([...rows.slice(20, 30), wrong], ","));
  const tsv = scratch("d.tsv", tableOf(rows.slice(30), "\t"));
  const out = scratch("model.safetensors");
  const command = (...args: string[]) =>
    run("dynctx-train", "reader", "--train", json, lines, "--train", csv, "--train", tsv, "--valid", csv, ...args);

  const options = ["--dim", "4", "--epochs", "2", "--quoting", "plain", "--no-max-pooling", "--unanswerable", "0"];
  const { status, stdout, stderr } = command("--out", out, ...options);
  expect(stderr).toMatch(/Read 41 questions.*Training on 40 questions.*Left out: 1 question.*Left out: 1 validation/s);
  expect(stdout).toMatch(/Epoch 2: loss .*, validation .*% F1 and .*% exact match/);
  expect(status).toBe(0);
  const beside = (ending: string) => readFileSync(out.replace("safetensors", ending), "utf8");
  expect(fromJsonLines(beside("log.jsonl"))[1]).toMatchObject({ epoch: 2, validExactMatch: expect.any(Number) });
  expect(beside("curve.svg")).toMatch(/Validation F1.*Validation exact match/s);
  const { options: stored } = await readModelFile(out, "reader", (file) => file);
  expect(stored).toMatchObject({ variant: "span", maxPooling: false, unanswerable: 0 });

  expect(command("--out", tsv, "--force")).toEqual(failure(1, "it is also an input"));
});

test("a stored span model answers as it did when it was written", async () => {
  const reader = await loadReader(STORED, { precision: "fp32" });
  onTestFinished(() => reader.dispose());
  const passage = "@entity0 moved to @entity1 in 1950 . Dr . @entity2 's ships moved to New @entity3 , near @entity1 .";
  const questions = ["@placeholder moved to @entity1", "where did @entity2 move @placeholder"];
  const answers = await reader.answer([{ passage, questions: questions.map((question) => ({ question })) }]);
  const logs = answers.flatMap(({ candidates }) => candidates.map(({ probability }) => Math.log(probability)));
  const stored = [-0.79356, -1.21011, -1.58967, -3.08765, -0.32395, -1.89736, -2.10965, -5.20847];
  expect(logs).toEqual(stored.map((log) => expect.closeTo(log, 3)));
});

test("refuses a span model whose parts do not fit", async () => {
  const read = () => readModelFile(STORED, "reader", (file) => file);
  const damages: [string, (file: Awaited<ReturnType<typeof read>>) => object][] = [
    ["a row for each word", () => ({ bytes: new Map() })],
    ["a row for each word", ({ vocabulary }) => ({ vocabulary: [...vocabulary, "more"] })],
    ["learntWords", ({ options }) => ({ options: { ...options, learntWords: 1e6 } })],
    ["learnt.weight", ({ options }) => ({ options: { ...options, learntWords: 3 } })],
    ["entity.weight", ({ options }) => ({ options: { ...options, maxPooling: false } })],
  ];
  for (const [message, damage] of damages) {
    const [file, path] = [await read(), scratch("damaged.safetensors")];
    await writeModelFile(path, { ...file, ...damage(file) });
    await expect(loadReader(path)).rejects.toMatchObject({
      code: "INVALID_MODEL",
      message: expect.stringContaining(message),
    });
  }
});

test("answers a file alike on any number of threads, and names the question that it refuses", async () => {
  const records = moves(1500).map((one, id) => ({ ...one, id }));
  const answersOn = async (threads: number) => {
    await using reader = await loadReader(STORED, { device: "cpu", threads });
    const tooLong = records.with(700, { ...records[700], question: "Who? ".repeat(50_000) });
    await expect(reader.answer(tooLong)).rejects.toThrow("(id 700): more than the limit");
    return await reader.answer(records);
  };
  expect(await answersOn(3)).toEqual(await answersOn(1));
});
