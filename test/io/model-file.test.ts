import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { type Answer, loadReader } from "../../src/index.js";
import { writeAtomically } from "../../src/io/files.js";
import { type ModelFile, writeModelFile } from "../../src/io/model-file.js";
import { readSafetensors, writeSafetensors } from "../../src/io/safetensors.js";
import { discard, PIECE_FLOATS } from "../../src/io/weights.js";
import { Embedding } from "../../src/nn/embedding.js";
import { Parameters } from "../../src/nn/parameters.js";
import { withDevice } from "../../src/runtime/choose-device.js";
import { onEachBackend } from "../support/backends.js";
import { randomModel } from "../support/examples.js";
import { fixture, fromJsonLines, scratch } from "../support/files.js";

const MODEL = fixture("reader-format-1.safetensors");
const CPU = { device: "cpu" } as const;

onEachBackend(({ backend: device }) => {
  test("a stored format-1 model still gives its answers", async () => {
    const expected = fromJsonLines<Answer>(readFileSync(fixture("reader-format-1.answers.jsonl"), "utf8"));
    const reader = await loadReader(MODEL, { device });
    expect(await reader.answer(fixture("questions.jsonl"))).toEqual(
      expected.map(({ candidates, ...answer }) => ({
        ...answer,
        candidates: candidates.map((candidate) => ({
          ...candidate,
          probability: expect.closeTo(candidate.probability, 4),
        })),
      })),
    );
    await reader.dispose();
    await expect(reader.answer(fixture("questions.jsonl"))).rejects.toMatchObject({ code: "DISPOSED" });
  });

  test("saving keeps every bit, and replaces a file only when forced", async () => {
    const path = scratch("copy.safetensors", "precious");
    const reader = await loadReader(MODEL, { device });
    await expect(reader.save(path)).rejects.toMatchObject({ code: "FILE" });
    expect(readFileSync(path, "utf8")).toBe("precious");
    await reader.save(path, { force: true });
    await reader.dispose();
    expect((await readSafetensors(path)).tensors).toEqual((await readSafetensors(MODEL)).tensors);
  });
});

test("a large tensor leaves the host piece by piece as it reaches the device, and arrives whole", async () => {
  const [path, dim] = [scratch("table.safetensors"), 4];
  const data = Float32Array.from({ length: PIECE_FLOATS + dim }, (_, at) => at);
  const shape = [data.length / dim, dim];
  await writeSafetensors(path, { metadata: {}, tensors: new Map([["table", { shape, data }]]) });
  const { tensors } = await readSafetensors(path);
  await withDevice({ backend: "cpu", precision: "fp32", threads: 1 }, async (device) => {
    const parameters = new Parameters(device, { trainable: false });
    const table = new Embedding(parameters, "", shape[0], dim, { tensor: "table" });
    const write = device.write.bind(device);
    const held: number[] = [];
    let sent = 0;
    vi.spyOn(device, "write").mockImplementation((to, values) => {
      sent += to.rows * dim;
      held.push(sent + (tensors.get("table")?.data.length ?? 0));
      return write(to, values);
    });
    await parameters.take(tensors);
    expect(held.length).toBeGreaterThan(1);
    expect(new Set(held)).toEqual(new Set([data.length]));
    expect((await table.read()).every((value, at) => value === at)).toBe(true);
  });
});

test("discarding weights detaches no buffer, which would slow every typed array in the process", async () => {
  const { tensors } = await readSafetensors(MODEL);
  discard(tensors);
  for (const { data } of tensors.values()) expect(data.buffer.slice(0).byteLength).toBe(0);
});

test("a write that fails leaves the old file, and nothing beside it", async () => {
  const path = scratch("model", "old");
  function* failing(): Generator<Uint8Array> {
    yield Buffer.from("new");
    throw new Error("the disk is full");
  }
  await expect(writeAtomically(path, failing())).rejects.toThrow("the disk is full");
  expect([readFileSync(path, "utf8"), readdirSync(dirname(path))]).toEqual(["old", ["model"]]);
});

test.skipIf(process.platform === "win32")("writing goes through a symbolic link", async () => {
  const [target, link] = [scratch("target", "old"), scratch("link")];
  symlinkSync(target, link);
  await writeAtomically(link, [Buffer.from("new")]);
  expect(readFileSync(target, "utf8")).toBe("new");
});

describe("names the file and the fault of a model with", () => {
  async function expectRefusal(path: string, fault: string): Promise<void> {
    const error = await loadReader(path, CPU).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "INVALID_MODEL", message: expect.stringContaining(`${path}: `) });
    expect(error.message).toContain(fault);
  }

  const bytes = readFileSync(MODEL, "latin1");

  test.each([
    ["no bytes", "", "ends early"],
    ["text in its place", '{"passage": []}', "no whole safetensors header"],
    ["a cut header", bytes.slice(0, 100), "no whole safetensors header"],
    ["cut data", bytes.slice(0, -4), "bytes of tensors"],
    ["bytes after the end", `${bytes}more`, "bytes of tensors"],
    ["a broken header", bytes.replace("{", "["), "invalid JSON"],
    ["an unknown type", bytes.replace("F32", "X32"), "dtype: "],
    ["a type that is not read", bytes.replace("F32", "I32"), "has the type I32, which dynctx does not read"],
    ["a shifted offset", bytes.replace('"data_offsets":[0,', '"data_offsets":[4,'), "should lie at bytes"],
    ["no metadata", bytes.replace('"dynctx"', '"others"'), 'no "dynctx" metadata'],
    ["a later format", bytes.replace('format\\":1', 'format\\":2'), "Upgrade dynctx"],
    ["a NaN", `${bytes.slice(0, -4)}\xff\xff\xff\xff`, "not finite"],
  ])("%s", (_, damaged, fault) => expectRefusal(scratch("model", Buffer.from(damaged, "latin1")), fault));

  const { file } = randomModel({ dim: 3, byway: true, maxPooling: false });

  test.each<[string, Partial<ModelFile>, string]>([
    ["another kind", { kind: "seq2seq" }, "expected a reader model"],
    ["another size", { options: { ...file.options, dim: 4 } }, '"embedding" of shape [14, 4], got [14, 3]'],
    ["a size past the limit", { options: { ...file.options, dim: 1e9 } }, "dim"],
    ["a tensor missing", { options: { ...file.options, maxPooling: true } }, "got none"],
    ["a tensor too many", { options: { ...file.options, byway: false } }, 'no tensor "byway"'],
    ["a gap in the slots", { vocabulary: file.vocabulary.with(1, "@entity9") }, "lacks @entity2"],
  ])("%s", async (_, change, fault) => {
    const path = scratch("model");
    await writeModelFile(path, { ...file, ...change });
    await expectRefusal(path, fault);
  });
});
