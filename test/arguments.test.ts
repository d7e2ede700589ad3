// Calls from plain JavaScript, which no compiler has checked.

import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import * as dynctx from "../src/index.js";
import { fixture, scratch } from "./support/files.js";

const QUESTIONS = fixture("questions.jsonl");
const reader = await dynctx.loadReader(pathToFileURL(fixture("reader-format-1.safetensors")) as never);
const translator = await dynctx.loadTranslator(fixture("seq2seq-format-1.safetensors"));
afterAll(() => Promise.all([reader.dispose(), translator.dispose()]));

const wrong = (value: unknown) => value as never;

test.each<[string, () => unknown]>([
  ["path: expected a file's path, received Object", () => dynctx.loadReader(wrong({ device: "cpu" }))],
  ["path: expected a file's path, received undefined", () => dynctx.loadTranslator(wrong(undefined))],
  ["path: expected a file's path as a string", () => reader.save(wrong(undefined))],
  ["options: expected an object, received string", () => dynctx.loadReader(undefined, wrong("cuda"))],
  ["options: expected an object, received undefined", () => dynctx.trainReader(wrong(undefined))],
  ["options: expected an object, received undefined", () => dynctx.correlate(wrong(undefined))],
  ["options: expected an object, received null", () => dynctx.ask("a", "b", wrong(null))],
  ["options: expected an object, received null", () => dynctx.similarity("a", "b", wrong(null))],
  ["options: expected an object, received null", () => reader.answer(QUESTIONS, wrong(null))],
  ["options: expected an object, received null", () => reader.explain(QUESTIONS, wrong(null))],
  ["options: expected an object, received null", () => translator.encode(["a"], wrong(null))],
  [
    "init: expected a file's path, received Reader",
    () => dynctx.trainReader({ train: QUESTIONS, init: wrong(reader) }),
  ],
  ["onEpoch: expected a function", () => dynctx.trainReader({ train: QUESTIONS, onEpoch: wrong(true) })],
  ["signal: expected an AbortSignal", () => reader.answer(QUESTIONS, { signal: wrong(new AbortController()) })],
  ["ensemble: expected a list", () => reader.evaluate(QUESTIONS, { ensemble: wrong(reader) })],
  [
    "ensemble: expected a list of loaded readers",
    () => reader.evaluate(QUESTIONS, { ensemble: wrong(["a.safetensors"]) }),
  ],
  ["texts: expected a path, or a list", () => dynctx.prepareQuestions(wrong({ text: "a" })).next()],
  ["textColumn: expected string", () => dynctx.prepareQuestions(QUESTIONS, { textColumn: wrong(1) }).next()],
  ["input: expected a path or a stream", () => translator.translateLines(wrong(undefined)).next()],
  ["second: expected a string, received number", () => dynctx.similarity("a", wrong(1))],
  ["correlation: expected what correlate resolves to", () => dynctx.scatterPlot(wrong({ systems: [] }))],
  [
    "reply: expected what ask or explain resolves to, received Promise",
    () => dynctx.explanationPage(wrong(Promise.resolve())),
  ],
])("%s (%#)", async (message, call) => {
  await expect(async () => call()).rejects.toMatchObject({
    code: "INVALID_OPTION",
    message: expect.stringContaining(message),
  });
});

test.each<[string, (options: never) => unknown]>([
  ["entities", (options) => dynctx.ask("Anna met Bob.", "[X] met", options)],
  ["entities", (options) => reader.ask("Anna met Bob.", "[X] met", options)],
  ["threads", (options) => dynctx.loadReader(undefined, options)],
  ["threads", (options) => dynctx.loadTranslator("none", options)],
  ["split", (options) => dynctx.loadQuestions(QUESTIONS, options)],
  ["batch", (options) => reader.answer(QUESTIONS, options)],
  ["ensemble", (options) => reader.evaluate(QUESTIONS, options)],
  ["id", (options) => reader.explain(QUESTIONS, options)],
  ["force", (options) => reader.save("none", options)],
  ["beam", (options) => translator.translate("a", options)],
  ["beam", (options) => translator.translateLines("none", options).next()],
  ["pooling", (options) => translator.embed("a", options)],
  ["signal", (options) => translator.encode(["a"], options)],
  ["minCount", (options) => dynctx.trainReader(options)],
  ["quoting", (options) => dynctx.trainTranslator(options)],
  ["textColumn", (options) => dynctx.prepareQuestions("none", options).next()],
  ["out", (options) => dynctx.prepare("none", options)],
])("a misspelt %s is refused, with the right name (%#)", async (name, call) => {
  const misspelt = name.slice(1);
  await expect(call(wrong({ [misspelt]: 1 }))).rejects.toMatchObject({
    code: "INVALID_OPTION",
    message: `${misspelt}: there is no such option. Did you mean ${name}?`,
  });
});

test("an option like no other gets the list, and one that is undefined is not there", async () => {
  await expect(translator.translate("a", wrong({ temperature: 1 }))).rejects.toThrow(
    "The options are signal, beam, split, details, nBest, onSpans.",
  );
  expect(await translator.translate("", wrong({ temperature: undefined }))).toBe("");
});

test.each<[string, (input: never, signal: AbortSignal) => Promise<unknown>]>([
  ["translateLines", (input, signal) => translator.translateLines(input, { signal }).next()],
  ["loadQuestions", (input, signal) => dynctx.loadQuestions(input, { signal })],
  ["answer", (input, signal) => reader.answer(input, { signal })],
  ["prepareQuestions", (input, signal) => dynctx.prepareQuestions(input, { signal }).next()],
])("%s can be aborted while its input is silent", async (_, call) => {
  await expect(call(wrong(new PassThrough()), AbortSignal.timeout(20))).rejects.toMatchObject({ code: "ABORTED" });
});

test("prepare, aborted on a silent input, leaves neither its lock nor any file", async () => {
  const out = scratch("out.jsonl");
  const preparing = dynctx.prepare(new PassThrough(), { out, signal: AbortSignal.timeout(100) });
  await expect(preparing).rejects.toMatchObject({ code: "ABORTED" });
  expect(readdirSync(dirname(out))).toEqual([]);
});

test('a force of "false" replaces nothing', async () => {
  const [out, force] = [scratch("out", "precious"), wrong("false")];
  const texts = [{ text: "Anna Berg met Carl Dahl.", summary: "Berg meets Dahl" }];
  await expect(reader.save(out, { force })).rejects.toThrow("force: expected true or false");
  await expect(dynctx.prepare(texts, { out, force })).rejects.toThrow("force: expected true or false");
  await expect(dynctx.score({ references: [["a"]], systems: { a: ["a"] }, out, force })).rejects.toThrow("force:");
  expect(readFileSync(out, "utf8")).toBe("precious");
});

test("a file's contents are no path", async () => {
  await expect(dynctx.loadQuestions("a\0b")).rejects.toMatchObject({ code: "FILE" });
});

test("scoring can be aborted while it resamples", async () => {
  const lines = Array(500).fill("a");
  const scoring = dynctx.score({
    references: [lines],
    systems: { lines },
    resamples: 1e6,
    signal: AbortSignal.timeout(200),
  });
  await expect(scoring).rejects.toMatchObject({ code: "ABORTED" });
});
