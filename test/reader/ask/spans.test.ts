// Asking and answering with a span reader, on a tiny one that knows who moved where and when.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ask, explanationPage, loadReader, loadSpanQuestions, prepareText, trainReader } from "../../../src/index.js";
import { SpanNetwork } from "../../../src/reader/span/network.js";
import { readReader, writeReader } from "../../../src/reader/stored.js";
import { Device } from "../../../src/runtime/device.js";
import { dynctx, failure } from "../../support/commands.js";
import { savedModel } from "../../support/examples.js";
import { fixture, folderOf, fromJsonLines, scratch, toJsonLines } from "../../support/files.js";
import { node } from "../../support/processes.js";
import { moves, tableOf } from "../../support/span-examples.js";

const folder = mkdtempSync(join(tmpdir(), "dynctx-"));
const model = join(folder, "moves.safetensors");
const settings = { dim: 16, epochs: 5, batch: 12, unanswerable: 0.6, threads: 1 };
const { reader } = await trainReader({ train: moves(800), out: model, ...settings });
afterAll(async () => {
  await reader.dispose();
  rmSync(folder, { recursive: true });
});

const TEXT = "Anna moved to Oslo in 1950. Boris moved to New Delhi in 1961.\nChen moved to Lima in 1972.";
/** Long enough to be a passage of its own. */
const FILLER = `${"Gus moved to Kyiv in 1911. Hana moved to Accra in 1922. Ivo moved to San Juan in 1933. ".repeat(4)}\n\n`;
const NOT_ASKED = "Where did Dora move?";

describe("ask", () => {
  test.each([
    ["Where did Boris move?", "New Delhi", 1],
    ["WHERE DID BORIS MOVE", "New Delhi", 1],
    ["when did chen move ?", "1972", 2],
    ["[X] moved to Lima", "Chen", 2],
  ])("answers %s, with its place", async (question, answer, line) => {
    const reply = await reader.ask(TEXT, question);
    const [best] = reply.candidates;
    expect(reply).toMatchObject({ question, answer, unknownLanguage: false, absent: [], attended: null });
    expect(best).toMatchObject({
      name: answer,
      line,
      file: null,
      byway: null,
      sentence: expect.stringMatching(/^\w+ moved[^.]+\.$/),
    });
    expect(TEXT.slice(best.start, best.end)).toBe(answer);
    const [{ start, end, mentions }] = best.sentences;
    expect([TEXT.slice(start, end), mentions]).toEqual([best.sentence, [{ start: best.start, end: best.end }]]);
    const probabilities = reply.candidates.map(({ probability }) => probability);
    expect(probabilities).toEqual(probabilities.toSorted((a, b) => b - a));
    expect(probabilities.reduce((sum, one) => sum + one, reply.noAnswer ?? 0)).toBeCloseTo(1, 1);
  });

  test.each([
    [
      "quoted mail",
      "> Anna moved to Oslo in 1950. Boris moved to New\r\n> Delhi in 1961. Chen moved to Lima in 1972. Gus\r\n> moved to Kyiv.",
      "New\r\n> Delhi",
    ],
    ["Markdown", "Anna moved to `Oslo` in 1950. **Boris** moved to [New Delhi](a.md) in 1961.", "New Delhi"],
    [
      "narrow lines",
      "Anna moved to Oslo\nin 1950. Boris moved to New\n  Delhi in 1961. Chen moved\nto Lima.",
      "New\n  Delhi",
    ],
  ])("reads %s as the same words in plain text, and gives their place as written", async (_, text, written) => {
    for (const question of ["Where did Boris move?", "Boris moved to [X] in 1961"]) {
      const { answer, candidates, passages } = await reader.ask(text, question);
      const [{ start, end, sentence }] = candidates;
      expect([answer, text.slice(start, end), passages?.[0].text]).toEqual(["New Delhi", written, text]);
      expect(sentence).toBe(/\**Boris.*1961\./s.exec(text)?.[0]);
    }
  });

  test("abstains where the text has no answer, and a threshold moves that", async () => {
    const reply = await reader.ask(TEXT, NOT_ASKED);
    expect(reply.answer).toBeNull();
    expect(reply.noAnswer).toBeGreaterThan(0.5);
    expect((await reader.ask(TEXT, NOT_ASKED, { threshold: 0 })).answer).toBe(reply.candidates[0].name);
    const at = async (threshold: number) => (await reader.ask(TEXT, "Where did Anna move?", { threshold })).answer;
    const [{ probability }] = (await reader.ask(TEXT, "Where did Anna move?")).candidates;
    expect([await at(probability), await at(probability + 1e-9)]).toEqual(["Oslo", null]);
  });

  test("finds the one passage of a folder that answers, and abstains if none does", async () => {
    const long = `${FILLER.repeat(20)}${TEXT}`;
    const path = folderOf({ "a.txt": FILLER.repeat(5), "sub/b.md": long.replaceAll("\n", "\r\n"), "c.pdf": "%PDF-" });
    const text = await prepareText({ path });
    const reply = await reader.ask(text, "When did Chen move?");
    expect(reply).toMatchObject({ answer: "1972", skipped: { ".pdf": 1 } });
    expect(reply.passages?.length).toBeLessThan(text.passages.length);
    const [{ file, line, start, end, document }] = reply.candidates;
    expect([file, line, document]).toEqual([join(path, "sub/b.md"), 42, 1]);
    expect(readFileSync(`${file}`, "utf8").slice(start, end)).toBe("1972");
    expect(await reader.ask({ path }, "When did Chen move?")).toEqual(reply);
    expect((await reader.ask(text, NOT_ASKED)).answer).toBeNull();
  });

  test("joins an answer that several texts give", async () => {
    const { candidates } = await reader.ask([TEXT, "", { text: TEXT, name: "copy" }], "Where did Anna move?");
    expect(candidates.filter(({ name }) => name === "Oslo")).toEqual([candidates[0]]);
    expect(candidates[0].probability).toBeGreaterThan(0.6);
    expect(candidates[0].sentences).toMatchObject([
      { document: 0, file: null },
      { document: 2, file: "copy" },
    ]);
  });

  test("lets only given entities compete, wherever a long text has them", async () => {
    const entities = [["Ms Chen", "Chen"], "Anna", "Emil", "Nobody"];
    const text = `${FILLER.replaceAll("Gus", "Anna").repeat(12)}${TEXT}\n\n${FILLER}${FILLER.replace("Gus", "Emil")}`;
    const reply = await reader.ask(text, "Who moved to Lima in 1972 Anna?", { entities, threshold: 0 });
    expect(reply.candidates.map(({ name }) => name).sort()).toEqual(["Anna", "Emil", "Ms Chen"]);
    expect(reply.absent).toEqual(["Nobody"]);
    const short = await reader.ask(TEXT, "Who moved to Lima?", { entities });
    expect(short).toMatchObject({ answer: "Ms Chen", absent: ["Emil", "Nobody"], candidates: [{ line: 2 }, {}] });
  });

  test("abstains in another language, unless it is given entities to choose from", async () => {
    const [text, question] = ["太郎は本を借りた。次郎は公園で犬と遊んだ。", "[X]は犬と遊んだ"];
    expect(await reader.ask(text, question)).toMatchObject({
      answer: null,
      unknownLanguage: true,
      mostlyUnknown: true,
    });
    const { answer, noAnswer, candidates } = await reader.ask(text, question, { entities: ["太郎", "次郎"] });
    expect([answer, noAnswer]).toEqual(["次郎", null]);
    expect(candidates[0].probability + candidates[1].probability).toBeCloseTo(1);
  });

  test.each([
    [" \n", "Who moved?", {}, "The text is empty"],
    ["\u200b", "Who moved?", {}, "the text is empty"],
    [TEXT, " ? ", {}, "the question is empty"],
    [TEXT, "[X] met [X]", {}, "more than one blank"],
    [TEXT, "who ".repeat(10_001), {}, "tokens in a question"],
    [TEXT, "[X] moved", { entities: ["Nobody"] }, "none of the given entities"],
    [FILLER.repeat(9), "[X] moved", { entities: ["Nobody"] }, "none of the given entities"],
    [TEXT, "Who moved?", { treshold: 0.9 }, "Did you mean threshold?"],
    [TEXT, "Who moved?", { threshold: 90 }, "threshold: "],
    ["a. ".repeat(7e6), "Who moved?", {}, "more than the limit"],
  ])("refuses, with the reason: %#", (text, question, options, reason) =>
    expect(reader.ask(text, question, options as object)).rejects.toThrow(reason),
  );

  test("a crowd of calls shares one model and its batches, and each is aborted alone", async () => {
    const [opened, steps] = [vi.spyOn(Device, "open"), vi.spyOn(SpanNetwork.prototype, "score")];
    onTestFinished(() => void vi.restoreAllMocks());
    const controller = new AbortController();
    const asked = moves(300, 5);
    const calls = asked.map(({ context, question }, at) =>
      ask(context, question, { model, device: "cpu", signal: at === 200 ? controller.signal : undefined }).catch(
        (error) => error,
      ),
    );
    setImmediate(() => controller.abort());
    const replies = await Promise.all(calls);
    expect(replies[200]).toMatchObject({ code: "ABORTED" });
    expect(opened).toHaveBeenCalledOnce();
    expect(steps.mock.calls.length).toBeLessThan(30);
    expect(replies[7]).toEqual(await ask(asked[7].context, asked[7].question, { model, device: "cpu" }));
  });

  test("takes a model that was replaced afresh, and lets an idle process end", async () => {
    const path = scratch("model.safetensors", readFileSync(fixture("span-format-1.safetensors")));
    const before = await ask(TEXT, "Where did Anna move?", { model: path });
    await reader.save(path, { force: true });
    expect((await ask(TEXT, "Where did Anna move?", { model: path })).noAnswer).not.toBe(before.noAnswer);
    const program = `import("dynctx").then(({ ask }) => ask("Anna moved.", "Who moved?", { model: process.argv[1] }))`;
    expect(await node("-e", program, model).ended).toMatchObject({ status: 0 });
  });

  test("its page marks the answer in its text, and keeps markup as text", async () => {
    const page = explanationPage(await reader.ask({ text: `${TEXT} <b>`, name: "<i>" }, "Where did Anna move?"));
    expect(page).toContain("Anna moved to <mark>Oslo</mark> in 1950.");
    expect(page).toMatch(/No answer<span class="share"/);
    expect(page).not.toMatch(/<[bi]>/);
  });
});

test("auto takes the first precision that the model names and this version has, and saving keeps the names", async () => {
  const [path, copy] = [scratch("named.safetensors"), scratch("copy.safetensors")];
  await writeReader(path, { ...(await readReader(model)), answeringPrecision: ["fp4", "bf16"] });
  const asked = await loadReader(model, { precision: "bf16" }).catch(() => undefined);
  await using named = await loadReader(path);
  await using forced = await loadReader(path, { precision: "fp32" });
  expect([named.device.precision, forced.device.precision]).toEqual([asked ? "bf16" : "fp32", "fp32"]);
  await asked?.dispose();
  await named.save(copy);
  expect((await readReader(copy)).answeringPrecision).toEqual(["fp4", "bf16"]);
});

describe("prepared questions", () => {
  const RECORDS = [
    { id: "a", context: `🙂 ${TEXT}`, question: "Where did Boris move?", answer: "New Delhi" },
    { id: "b", context: `${FILLER.repeat(30)}${TEXT}`, question: "When did Chen move?", answer: "in 1972" },
    { id: "c", context: `🙂 ${TEXT}`, question: NOT_ASKED, answer: "Oslo" },
    { id: "d", context: TEXT, question: "Where did Anna move?", answer: "Paris" },
  ];

  test("are answered in order, as `ask` would, with offsets into their contexts", async () => {
    const answers = await reader.answer(RECORDS, { details: true, batch: 2 });
    expect(answers).toMatchObject([
      { id: "a", answer: "New Delhi", correct: true, f1: 1 },
      { id: "b", answer: "1972", correct: false, f1: 2 / 3, expected: ["in 1972"] },
      { id: "c", answer: null, correct: false, f1: 0 },
      { id: "d", answer: "Oslo", correct: false, f1: 0, expected: ["Paris"] },
    ]);
    for (const [at, { candidates, noAnswer }] of answers.entries()) {
      const { context, question } = RECORDS[at];
      for (const { name, start, end } of candidates) expect(context.slice(start, end)).toBe(name);
      const onOneLine = candidates.map((one) => ({ ...one, name: one.name.replaceAll("\n", " ") }));
      expect(await reader.ask(context, question)).toMatchObject({ noAnswer, candidates: onOneLine });
    }
    expect(await reader.explain(RECORDS, { id: "b" })).toMatchObject({ answer: "1972", expected: "in 1972" });
  });

  test("keep their places when their labels are not in their contexts, even if none is", async () => {
    const [placed, , , misplaced] = RECORDS.map((record) => ({ ...record, id: undefined }));
    const answers = await reader.answer([misplaced, misplaced, placed, misplaced, placed]);
    expect(answers.map(({ id, answer }) => `${id} ${answer}`).join()).toBe(
      "1 Oslo,2 Oslo,3 New Delhi,4 Oslo,5 New Delhi",
    );
    expect(await reader.answer([misplaced])).toMatchObject([{ answer: "Oslo" }]);
    expect(await reader.familiarity([misplaced])).toEqual(await reader.familiarity([{ ...misplaced, answer: "Oslo" }]));
    const training = trainReader({ train: [placed], valid: [misplaced], device: "cpu" });
    await expect(training).rejects.toThrow("is in its context. Copy each answer");
    await expect(reader.evaluate([misplaced])).rejects.toThrow("No answer in the records is in its context");
  });

  test("are judged on the page as `answer` judges them", async () => {
    const pageFor = async (...answers: string[]) =>
      explanationPage(await reader.explain([{ context: TEXT, question: "Where did Boris move?", answers }]));
    expect(await pageFor("to New Delhi", "New Delhi")).toContain("The model is right");
    expect(await pageFor("Delhi", "Oslo")).toContain('is wrong. The right answer is <bdi class="right">Delhi<');
    const stopped = { context: TEXT, question: "When did Chen move?", answer: "1972." };
    expect(explanationPage(await reader.explain([stopped]))).toContain("The model is right");
  });

  test("are scored by the best candidate, unless some have no answer", async () => {
    const set = await loadSpanQuestions(RECORDS);
    const result = await reader.evaluate(set, { errors: true });
    expect(result).toMatchObject({ questions: 3, misplaced: 1, abstained: 1 / 3, errors: [{ id: "b" }, { id: "c" }] });
    expect(result).toMatchObject(result.bestCandidate);
    expect(result.withAbstentions).toEqual({ exactMatch: 1 / 3, f1: expect.closeTo(5 / 9) });
    const some = await reader.evaluate([RECORDS[0], { context: TEXT, question: NOT_ASKED, answers: [] }]);
    expect(some).toMatchObject({ exactMatch: 1, f1: 1, unanswerable: 1, bestCandidate: { f1: 0.5 } });
    await expect(reader.evaluate([{ context: TEXT, question: "Who?" }])).rejects.toThrow('question "1" has no answer');
  });

  test("are answered by an ensemble, and compared with another reader", async () => {
    await using weak = await loadReader(fixture("span-format-1.safetensors"));
    const data = moves(60, 3);
    const [alone, helped] = [await weak.evaluate(data), await weak.evaluate(data, { ensemble: [reader, reader] })];
    expect(helped.f1).toBeGreaterThan(alone.f1);
    const { exactMatch, comparison } = await reader.evaluate(data, { against: weak });
    expect(comparison).toMatchObject({ f1: alone.f1 });
    expect(Number(comparison?.onlyThis) - Number(comparison?.onlyOther)).toBeCloseTo(
      60 * (exactMatch - alone.exactMatch),
    );
  });

  test("are refused by a reader that only fills blanks", async () => {
    await using cloze = await loadReader((await savedModel("full", 5)).path);
    await expect(cloze.answer(RECORDS)).rejects.toThrow("only fills blanks");
  });

  test("go through the commands", () => {
    const table = scratch("questions.tsv", tableOf(moves(5, 4), "\t"));
    const lines = dynctx("answer", table, "--model", model, "--details", "--quoting", "plain").stdout.split("\n");
    const [{ question, answer }] = moves(5, 4);
    expect(lines[0].split("\t")).toEqual(["1", answer, expect.stringMatching(/%$/), "right", answer, question]);
    const { stdout, stderr } = dynctx("evaluate", scratch("q.jsonl", toJsonLines(RECORDS)), "--model", model, "--json");
    expect(fromJsonLines(stdout)).toMatchObject([{ questions: 3, withAbstentions: { exactMatch: 1 / 3 } }]);
    expect(stderr).toContain("Left out: 1 question");
    const broken = scratch("broken.jsonl", `${toJsonLines(RECORDS.slice(0, 1))}{"context": oops}\n`);
    expect(dynctx("answer", broken, "--model", model)).toMatchObject(failure(1, `${broken}:2`));
  });
});

test("explain does not replace a file of the folder that it reads", () => {
  const path = folderOf({ "a.txt": TEXT });
  const args = ["Who moved?", path, "--model", model, "--out", join(path, "a.txt"), "--force"];
  expect(dynctx("explain", ...args)).toMatchObject(failure(1, "also an input"));
});

test("the command prints the answer with its place, or says that there is none", () => {
  const path = folderOf({ "a.txt": TEXT, "b.pdf": "%PDF-" });
  const { stdout, stderr } = dynctx("ask", "When did Chen move?", path, "--model", model);
  expect(stdout.split("\n").slice(0, 2)).toEqual([
    "1972",
    `${join(path, "a.txt")}:2  62-89  Chen moved to Lima in 1972.`,
  ]);
  expect(stderr).toContain("Skipped 1 file (1 .pdf)");
  expect(dynctx("ask", NOT_ASKED, "--text", TEXT, "--model", model)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^No answer\.\n/),
  });
  const quoted = "> Anna moved to Oslo in 1950. Chen\n> moved to Lima in 1972.";
  expect(dynctx("ask", "When did Chen move?", "--text", quoted, "--model", model).stdout).toContain(
    "  Chen moved to Lima in 1972.\n",
  );
  expect(dynctx("ask", "who", "moved", path, "--model", model)).toMatchObject(failure(1, "in quotation marks"));
  expect(dynctx("ask", path, NOT_ASKED, "--model", model)).toMatchObject(failure(1, "in quotation marks"));
  expect(dynctx("ask", NOT_ASKED, path, "--text", TEXT, "--model", model)).toMatchObject(failure(2, "--text"));
});
