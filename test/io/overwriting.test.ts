import { spawnSync } from "node:child_process";
import { closeSync, linkSync, openSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { loadReader, prepare, score, trainReader, trainTranslator } from "../../src/index.js";
import { dynctx, failure, scriptOf } from "../support/commands.js";
import { fixture, folderOf, scratch } from "../support/files.js";

const TEXT = "Anna Berg met Carl Dahl. Later, Carl Dahl wrote to Anna Berg twice.\n";
const QUESTIONS = fixture("questions.jsonl");
const REFUSED = { code: "FILE", message: expect.stringMatching(/it is also (an|the) input/) };
const force = true;

function linked(link: typeof linkSync, path: string): string {
  const name = scratch("link");
  link(path, name);
  return name;
}

test.each<[string, (path: string) => string]>([
  ["its own name", (path) => path],
  ["a relative name", (path) => relative(".", path)],
  ["a symbolic link", (path) => linked(symlinkSync, path)],
  ["a hard link", (path) => linked(linkSync, path)],
  ["a link to its folder", (path) => join(linked(symlinkSync, join(path, "..")), "a.txt")],
])("prepare keeps an input that the output names by %s", async (_, spell) => {
  const path = scratch("a.txt", TEXT);
  const out = spell(path);
  await expect(prepare(path, { out })).rejects.toMatchObject(REFUSED);
  for (const source of [[path], new Set([path]), join(path, "..")]) {
    await expect(prepare(source, { out, force })).rejects.toMatchObject(REFUSED);
  }
  expect(readFileSync(path, "utf8")).toBe(TEXT);
});

test("in a folder that it reads, prepare replaces earlier questions but no documents", async () => {
  const folder = folderOf({ "a.jsonl": JSON.stringify({ id: "a", text: TEXT }), "b.txt": TEXT });
  await expect(prepare(folder, { out: join(folder, "a.jsonl"), force })).rejects.toMatchObject(REFUSED);
  const out = join(linked(symlinkSync, folder), "train.jsonl");
  const first = await prepare(folder, { out });
  expect(await prepare(folder, { out, force })).toEqual({ ...first, skippedFiles: 1 });
});

test.each<[string, (path: string, out: string) => Promise<unknown>]>([
  ["run", (train, out) => trainReader({ train, out, force })],
  ["run.log.jsonl", (valid, out) => trainReader({ train: QUESTIONS, valid, out, force })],
  ["run.checkpoint", (vectors, out) => trainReader({ train: QUESTIONS, vectors, out, resume: true })],
  ["run.curve.svg", (target, out) => trainTranslator({ train: { source: QUESTIONS, target }, out, force })],
  ["test.jsonl", (out) => trainReader({ train: join(out, ".."), out, force })],
  ["run", (path, out) => score({ references: [path], systems: { a: ["a"] }, out, force })],
  ["run", (path, out) => score({ references: [["a"]], systems: [path], out, force })],
  ["run", (path, out) => score({ references: [["a"]], systems: { a: path }, out, force })],
  ["run", (model, out) => score({ references: [["a"]], systems: { a: ["a"] }, model, out, force })],
  ["run", (source, saveModel) => score({ references: [["a"]], systems: { a: ["a"] }, source, saveModel, force })],
])("training and scoring keep their input %s (%#)", async (name, call) => {
  const path = scratch(name, TEXT);
  await expect(call(path, join(path, "../run"))).rejects.toMatchObject(REFUSED);
  expect(readFileSync(path, "utf8")).toBe(TEXT);
});

test("a model may be replaced in the folder that it is trained on", async () => {
  const train = folderOf({ "train.jsonl": readFileSync(QUESTIONS), "run.safetensors": "old" });
  const { reader } = await trainReader({ train, out: join(train, "run.safetensors"), force, dim: 4, epochs: 1 });
  await reader.dispose();
  expect(readFileSync(join(train, "run.safetensors"), "latin1")).toContain("embedding");
});

test("with force, a model may be trained on in place", async () => {
  const path = scratch("model.safetensors", readFileSync(fixture("reader-format-1.safetensors")));
  const before = readFileSync(path);
  const options = { train: QUESTIONS, init: path, out: path, epochs: 1 };
  await expect(trainReader(options)).rejects.toMatchObject({ code: "FILE" });
  await (await trainReader({ ...options, force })).reader.dispose();
  expect(readFileSync(path).equals(before)).toBe(false);
  await (await loadReader(path)).dispose();
});

test("explain and correlate keep their inputs", () => {
  const path = scratch("a.txt", TEXT);
  const refused = failure(1, "it is also");
  expect(dynctx("explain", "[X] met", path, "--out", path, "--force")).toEqual(refused);
  expect(dynctx("correlate", QUESTIONS, "--human-system", path, "--plot", path, "--force")).toEqual(refused);
  const input = openSync(path, "r");
  const explain = [scriptOf("dynctx"), "explain", "[X] met", "--out", path, "--force"];
  const piped = spawnSync(process.execPath, explain, { stdio: [input, "pipe", "pipe"], encoding: "utf8" });
  closeSync(input);
  expect(piped).toMatchObject(refused);
  expect(readFileSync(path, "utf8")).toBe(TEXT);
});
