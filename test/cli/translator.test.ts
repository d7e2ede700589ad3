import { once } from "node:events";
import { createReadStream, readFileSync } from "node:fs";
import { SaxesParser } from "saxes";
import { expect, onTestFinished, test } from "vitest";
import {
  attentionPicture,
  LIMITS,
  loadTranslator,
  type TranslatorEpochReport,
  trainTranslator,
} from "../../src/index.js";
import { readTranslator } from "../../src/seq2seq/stored.js";
import { onEachBackend } from "../support/backends.js";
import { dynctx, failure, run, scriptOf } from "../support/commands.js";
import { fixture, fromJsonLines, scratch } from "../support/files.js";
import { node } from "../support/processes.js";

const MODEL = fixture("seq2seq-format-1.safetensors");
const EXPECTED = fromJsonLines<{ source: string; translation: string; vector: number[] }>(
  readFileSync(fixture("seq2seq-format-1.outputs.jsonl"), "utf8"),
);
const SOURCES = EXPECTED.map(({ source }) => source);
const TRANSLATIONS = EXPECTED.map(({ translation }) => translation);

const train = (...args: string[]) => run("dynctx-train", "seq2seq", "--dim", "8", ...args);

onEachBackend(({ backend: device }) => {
  test("a stored format-1 model still gives its translations and vectors", async () => {
    const translator = await loadTranslator(MODEL, { device });
    onTestFinished(() => translator.dispose());
    expect(await translator.translate(SOURCES)).toEqual(TRANSLATIONS);
    expect(await translator.translate(SOURCES[0], { beam: 1 })).toBe(TRANSLATIONS[0]);
    const vectors = await translator.embed(SOURCES);
    expect(vectors.map((vector) => [...vector])).toEqual(
      EXPECTED.map(({ vector }) => vector.map((value) => expect.closeTo(value, 4))),
    );
  });
});

test("translates a file line for line", () => {
  const file = scratch("input.txt", `\uFEFF${SOURCES.join("\r\n\r\n")}`);
  expect(dynctx("translate", "--model", MODEL, file)).toMatchObject({
    status: 0,
    stdout: `${TRANSLATIONS.join("\n\n")}\n`,
  });
});

test("a stored model translates every sentence of a line, and reports what it lost", () => {
  const file = scratch("input.txt", `${SOURCES.slice(0, 3).join(" ")}\nThe {animal} sees 12 dogs.\n`);
  const { status, stdout, stderr } = dynctx("translate", "--model", MODEL, file);
  expect([status, stdout.split("\n")[0]]).toEqual([0, TRANSLATIONS.slice(0, 3).join("")]);
  expect(stderr).toContain("input.txt:2: the translation lost {animal}, 12\n");
  expect(stderr).not.toContain("input.txt:1");
  expect(dynctx("translate", "--model", MODEL, file, "--no-split").stdout).not.toBe(stdout);
});

test("--json prints what the API gives, and --picture draws it", async () => {
  const lines = [`${SOURCES[0]} ${SOURCES[1]}`, "", "The <b>&</b> dog."];
  const [file, picture] = [scratch("input.txt", lines.join("\n")), scratch("attention.svg")];
  const args = ["translate", "--model", MODEL, file, "--device", "cpu", "--picture", picture];
  const translator = await loadTranslator(MODEL, { device: "cpu" });
  onTestFinished(() => translator.dispose());
  const results = await translator.translate(lines, { details: true, nBest: 2 });
  expect(fromJsonLines(dynctx(...args, "--json", "--n-best", "2").stdout)).toEqual(results);
  expect(results.map(({ sentences }) => sentences.map(({ hypotheses }) => hypotheses.length))).toEqual([
    [2, 2],
    [],
    [2],
  ]);
  expect(results[2].lost).toEqual(["<b>", "</b>"]);

  const drawn = readFileSync(picture, "utf8");
  expect(drawn).toBe(attentionPicture(results));
  expect(drawn).toContain(">猫");
  expect(() => new SaxesParser().write(drawn).close()).not.toThrow();
  expect(dynctx(...args)).toEqual(failure(1, "--force"));
  expect(dynctx(...args, "--force", "--json", "--n-best", "6")).toEqual(failure(2, "Raise --beam"));
  expect(dynctx(...args, "--force", "--picture", file)).toEqual(failure(1, "also an input"));
  expect(() => attentionPicture(["text"] as never)).toThrow("translations with details");
});

test("answers each line of standard input without waiting for the next", async () => {
  const { child } = node(scriptOf("dynctx"), "translate", "--model", MODEL);
  for (const [at, source] of SOURCES.entries()) {
    child.stdin.write(`${source}\n`);
    expect(`${await once(child.stdout, "data")}`).toBe(`${TRANSLATIONS[at]}\n`);
  }
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("trains the same model from two files as from TSV, and counts the pairs that it leaves out", () => {
  const pairs = [["", "空"], ...EXPECTED.map(({ source, translation }) => [source, translation])];
  const files = [0, 1].map((side) => scratch("side.txt", pairs.map((pair) => pair[side]).join("\n")));
  const table = scratch("pairs.tsv", pairs.map((pair) => pair.join("\t")).join("\n"));
  const [first, second] = [files, [table]].map((data) => {
    const out = scratch("model.safetensors");
    const { stdout, stderr } = train("--train", ...data, "--valid", ...data, "--out", out, "--epochs", "2", "--json");
    expect(stderr).toContain("Left out: 1 pair with a side that is empty");
    const [loss, validLoss, trainPairsPerSecond] = Array(3).fill(expect.any(Number));
    expect(fromJsonLines<TranslatorEpochReport>(stdout)).toMatchObject(
      [1, 2].map((epoch) => ({ epoch, loss, validLoss, trainPairsPerSecond })),
    );
    return readFileSync(out);
  });
  expect(first.equals(second)).toBe(true);
});

test("the preset yields to options, and word vectors fill both embeddings", async () => {
  const [out, vectors] = [scratch("model.safetensors"), scratch("vectors.txt", "cat 1 2\n猫 3 4\nother 5 6\n")];
  const options = { preset: "paper", dim: 2, epochs: 0, vectors, out } as const;
  const { translator } = await trainTranslator({ ...options, train: [["The Cat", "その猫"]] });
  await translator.dispose();
  const { settings, languages, weights } = await readTranslator(out);
  expect(settings).toMatchObject({ attention: "dot", tokenizer: "word", epochs: 0 });
  const vectorOf = (side: "source" | "target", token: string) => {
    const start = 2 * languages[side].tokens.indexOf(token);
    return [...(weights.get(`${side}.embedding`)?.data.subarray(start, start + 2) ?? [])];
  };
  expect([vectorOf("source", " Cat"), vectorOf("target", "猫")]).toEqual([
    [1, 2],
    [3, 4],
  ]);
});

test("refuses bad input with its cause", () => {
  const long = scratch("long.txt", `A cat.\n${"cat ".repeat(LIMITS.translatedTokens + 1)}\n`);
  const [out, table] = [scratch("model.safetensors"), scratch("pairs.tsv", "a\tb\n")];
  expect(dynctx("translate", "--model", MODEL, long)).toEqual(failure(1, "long.txt:2: more than the limit of 1,000"));
  expect(dynctx("translate", "--model", MODEL, table, "--beam", "0")).toEqual(failure(2, "--beam"));
  expect(dynctx("translate", "--model", fixture("reader-format-1.safetensors"), table)).toEqual(
    failure(1, "expected a seq2seq model, got a reader model"),
  );
  expect(train("--train", table, table, table, "--out", out)).toEqual(failure(2, "got 3 files"));
  expect(train("--train", scratch("empty.tsv", "\n"), "--out", out)).toEqual(failure(1, "No usable pair"));
  expect(run("dynctx-train", "seq2seq", "--train", table, "--out", out, "--init", MODEL, "--cell", "rnn")).toEqual(
    failure(2, "--cell: the model of --init has lstm"),
  );
});

test("the API translates a stream of text as it does the file", async () => {
  const [translator, file] = [await loadTranslator(MODEL), scratch("lines.txt", "the cat\n\na dog\n")];
  const linesOf = async (input: Parameters<typeof translator.translateLines>[0]) => {
    const lines: string[] = [];
    for await (const some of translator.translateLines(input)) lines.push(...some);
    return lines;
  };
  expect(await linesOf(createReadStream(file, "utf8"))).toEqual(await linesOf(file));
  await expect(linesOf(["the cat", "a dog"] as never)).rejects.toThrow("translate()");
  await translator.dispose();
});
