import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import type { Answer, EpochReport } from "../../src/index.js";
import type { Trial } from "../../src/reader/demo/compare.js";
import { hasCuda } from "../support/backends.js";
import { dynctx, failure, run } from "../support/commands.js";
import { stories } from "../support/examples.js";
import { fixture, fromJsonLines, scratch, toJsonLines } from "../support/files.js";

const [MODEL, QUESTIONS] = [fixture("reader-format-1.safetensors"), fixture("questions.jsonl")];

const train = (data: string, out: string, ...args: string[]) =>
  run("dynctx-train", "reader", "--train", data, "--out", out, "--dim", "8", "--epochs", "2", ...args);

test("trains, answers and evaluates, counting the questions that cannot be answered", () => {
  const unanswerable = [
    { passage: "nobody came .", questions: [{ id: "nobody", question: "@placeholder came", answer: "@entity1" }] },
    { passage: "@entity2 came .", questions: [{ id: 7, question: "@placeholder came", answer: "@entity1" }] },
  ];
  const data = scratch("data.jsonl", toJsonLines([...unanswerable, ...stories(2)]));
  const model = scratch("model.safetensors");

  const training = train(data, model, "--valid", data, "--precision", "fp32", "--json");
  expect(training.status).toBe(0);
  expect(training.stderr).toMatch(/Device: .*Training on 18 questions.*Left out: 2 questions/s);
  const epochs = fromJsonLines<EpochReport>(training.stdout);
  const [loss, validAccuracy, trainQuestionsPerSecond] = Array(3).fill(expect.any(Number));
  expect(epochs).toMatchObject([1, 2].map((epoch) => ({ epoch, loss, validAccuracy, trainQuestionsPerSecond })));

  const answering = dynctx("answer", "--model", model, data, "--json", "--batch", "1");
  const answers = fromJsonLines<Answer>(answering.stdout);
  expect(answering.stderr).toContain("No answer to 1 question");
  expect(answers.slice(0, 2)).toEqual([
    { id: "nobody", answer: null, candidates: [] },
    { id: 7, answer: "@entity2", candidates: [{ entity: "@entity2", probability: expect.closeTo(1, 5) }] },
  ]);

  const expected = stories(2).flatMap(({ questions }) => questions.map(({ answer }) => answer));
  const accuracy = expected.filter((answer, at) => answer === answers[at + 2].answer).length / 20;
  const evaluation = JSON.parse(dynctx("evaluate", "--model", model, data, "--json").stdout);
  expect(evaluation).toMatchObject({
    accuracy,
    questions: 20,
    unanswerable: 2,
    questionsPerSecond: expect.any(Number),
  });
  expect(Math.max(...epochs.map((epoch) => epoch.validAccuracy as number))).toBe(accuracy);
});

test("prints plain answers with their names", () => {
  expect(dynctx("answer", "--model", MODEL, QUESTIONS).stdout).toMatch(/^wife\t@entity\d\t\d+\.\d%\t\w+\n/);
});

test("keeps a plain answer on one row, whatever its id and name hold", () => {
  const questions = [{ id: "a\tb\u3000 1", question: "@placeholder left" }];
  const data = scratch("data.jsonl", toJsonLines([{ passage: "@entity0", questions, names: { "@entity0": "c\nd" } }]));
  expect(dynctx("answer", "--model", MODEL, data).stdout).toBe("a b\u3000 1\t@entity0\t100.0%\tc d\n");
});

test("an id or a name stays text in a spreadsheet, on a terminal and in an error", () => {
  const questions = ["=1+1", '"a', "\x1b[2J", -1].map((id) => ({ id, question: "@placeholder left" }));
  const data = scratch("data.jsonl", toJsonLines([{ passage: "@entity0", questions, names: { "@entity0": "+x" } }]));
  expect(dynctx("answer", "--model", MODEL, data).stdout).toBe(
    ["'=1+1", '"""a"', "\\u001b[2J", "-1"].map((id) => `${id}\t@entity0\t100.0%\t'+x\n`).join(""),
  );
  expect(dynctx("answer", "--model", "\x1b[2J", data)).toEqual(failure(1, "Cannot read \\u001b[2J:"));
});

test("evaluates an ensemble, whose members may be the same", () => {
  const accuracy = (...models: string[]) =>
    dynctx("evaluate", ...models.flatMap((model) => ["--model", model]), QUESTIONS).stdout.replace(/, .* second/, "");
  expect(accuracy(MODEL, MODEL)).toBe(accuracy(MODEL));
  expect(accuracy(MODEL)).toMatch(/95% interval: .*\nThe most frequent entity: /);
  expect(dynctx("evaluate", "--model", "none", "--model", MODEL, QUESTIONS)).toEqual(failure(1, "Cannot read none"));
});

test("asks about a file with a BOM and CRLF, and explains a prepared question without replacing a page", () => {
  const file = scratch("passage.txt", "\uFEFFAnna Berg sings.\r\nCarl Dahl builds\r\nboats.\r\n");
  expect(dynctx("ask", "[X] builds boats", file).stdout).toContain(
    `Carl Dahl\n${file}:2  18-42  Carl Dahl builds boats.\n`,
  );
  expect(dynctx("ask", "[X] builds boats", file, "--model", MODEL, "--entity", "Carl Dahl").stdout).toBe(
    "100.0%  Carl Dahl\n\n18-42  Carl Dahl builds boats.\n",
  );
  const page = scratch("page.html", "precious");
  const explain = ["explain", "--data", QUESTIONS, "--id", "wife", "--model", MODEL, "--out", page];
  expect(dynctx(...explain)).toEqual(failure(1, "--force"));
  expect(dynctx(...explain, "--force").status).toBe(0);
  expect(readFileSync(page, "utf8")).toContain("<mark>Jacqueline</mark>");
});

test("replaces a model only with --force, and not when training fails", () => {
  const model = scratch("model.safetensors", "precious");
  expect(train(QUESTIONS, model)).toEqual(failure(1, "--force"));
  expect(train(QUESTIONS, model, "--force", "--rate", "1e300")).toEqual(failure(1, "no model was kept"));
  expect(readFileSync(model, "utf8")).toBe("precious");
  expect(train(QUESTIONS, model, "--force").status).toBe(0);
  expect(dynctx("evaluate", "--model", model, QUESTIONS).stdout).toMatch(/^Accuracy \d+\.\d% \(\d of 3 questions\)/);
});

test("reports an output that cannot be written before it reads the data", () => {
  const missing = scratch("missing");
  expect(train(missing, join(missing, "model"))).toEqual(failure(1, `Cannot write ${join(missing, "model")}`));
  expect(train(missing, dirname(missing), "--force")).toEqual(failure(1, "not a regular file"));
});

test("reports bad data in one line, and writes nothing", () => {
  const data = scratch("data.jsonl", `${readFileSync(QUESTIONS)}{`);
  const model = scratch("model.safetensors");
  const { status, stderr } = train(data, model);
  expect([status, existsSync(model)]).toEqual([1, false]);
  expect(stderr.split("\n")).toEqual([expect.stringContaining(`dynctx-train: ${data}:3: invalid JSON`), ""]);
  expect(dynctx("answer", "--model", MODEL, data)).toEqual(failure(1, `${data}:3:`));
  expect(dynctx("answer", "--model", model, data)).toEqual(failure(1, `Cannot read ${model}: no such file`));
});

test("refuses data that has nothing for the command to work on", () => {
  const data = scratch("data.jsonl", toJsonLines([{ passage: "@entity1", questions: [{ question: "@placeholder" }] }]));
  expect(train(data, scratch("model"))).toEqual(failure(1, "Nothing to learn from"));
  expect(dynctx("evaluate", "--model", MODEL, data)).toEqual(failure(1, `${data}:1: question "0-0" has no "answer"`));
  expect(dynctx("answer", "--model", MODEL, scratch("empty", ""))).toEqual(failure(1, "No questions"));
});

test("a wrong option is a usage error", () => {
  expect(train(QUESTIONS, scratch("model"), "--epoch", "1")).toEqual(failure(2, "Unknown argument: epoch"));
  expect(train(QUESTIONS, scratch("model"), "--batch", "many")).toEqual(failure(2, "--batch: expected number"));
  expect(dynctx("translate", QUESTIONS)).toEqual(failure(2, "Missing required argument: model"));
});

test("doctor reports both backends", () => {
  const { status, stdout } = dynctx("doctor", "--json");
  expect(status).toBe(0);
  expect(JSON.parse(stdout).backends).toMatchObject([
    { backend: "cpu", usable: true, details: { instructionSet: expect.any(String) } },
    hasCuda ? { usable: true, details: { gpu: expect.any(String) } } : { usable: false, problem: expect.any(String) },
  ]);
});

test("in the demo, only max-pooling joins two facts", () => {
  const [full, byway]: Trial[] = JSON.parse(dynctx("demo", "--json").stdout).trials;
  expect(full.accuracy).toBeGreaterThanOrEqual(0.95);
  expect(byway.accuracy).toBeLessThan(0.45);
});

test("refuses arguments that would be dropped or misread", () => {
  const text = scratch("text.txt", "a\n");
  const score = ["score", "--reference", text, text];
  expect(train(QUESTIONS, scratch("model"), `--train=${QUESTIONS}`)).toEqual(
    failure(2, "--train: cloze questions come from one file"),
  );
  expect(dynctx("answer", "--model", MODEL, "--model", MODEL, QUESTIONS)).toEqual(
    failure(2, "--model: it is given twice"),
  );
  expect(dynctx(...score, "--fail-under", "")).toEqual(failure(2, "--fail-under: it is empty"));
  expect(dynctx("correlate", "-")).toEqual(failure(2, '"-" is not taken for a file'));
  expect(dynctx(...score, "--", "-new.txt")).toEqual(failure(1, "Cannot read -new.txt"));
  expect(dynctx(...score, "--failUnder=")).toEqual(failure(2, "--fail-under: it is empty"));
  expect(dynctx(...score, "--model.a=b")).toEqual(failure(2, "Unknown argument: model.a"));
  expect(dynctx("explain", "--data", QUESTIONS, "--out", "-").stderr).toBe(
    "dynctx: --out: it cannot be standard output. Give a file's name.\n",
  );
  expect(dynctx("translate", "--model", fixture("seq2seq-format-1.safetensors"), "")).toEqual(
    failure(1, "Cannot read"),
  );
  expect(dynctx("prepare", QUESTIONS, "--no-out")).toEqual(failure(2, "Unknown argument: no-out"));
});

test("a repeated option keeps its last value, and an error names options by their flags", () => {
  const asked = ["ask", "[X] met", "--text", "Anna Lee met Bob Ray.", "--json"];
  expect(JSON.parse(dynctx(...asked, "--top", "2", "--top", "1").stdout).candidates).toHaveLength(1);
  expect(dynctx(...asked, "--entity", " ")).toEqual(failure(2, "dynctx: --entity: "));
  expect(train(QUESTIONS, scratch("model"), "--min-count", "0")).toEqual(failure(2, "--min-count: "));
  expect(train(QUESTIONS, scratch("model"), "--variant", "full", "--no-network")).toEqual(
    failure(2, "--no-network needs"),
  );
  expect(run("dynctx-train", "seq2seq", "--train", "a", "--train", "b", "--out", "c")).toEqual(failure(2, "twice"));
});

test('the word "help" is an argument, unless it stands before a command or alone behind one', () => {
  for (const word of ["help", "-"]) expect(dynctx("similarity", word, word).stdout).toBe("1.0000\n");
  expect(dynctx("score", "--reference", scratch("text.txt", "a\n"), "--", "help")).toEqual(
    failure(1, "Cannot read help"),
  );
  for (const words of ["help score", "score help", "score --help"]) {
    expect(dynctx(...words.split(" ")).stdout).toMatch(/^dynctx score/);
  }
});

test("takes files after --", () => {
  const text = scratch("text.txt", "a\n");
  expect(dynctx("score", "--reference", text, "--", text).stdout).toMatch(/^text +1\.0000/m);
});
