import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import type { TrainOptions } from "../../src/index.js";
import { onEachBackend } from "../support/backends.js";
import { stories } from "../support/examples.js";
import { digestOf, fromJsonLines, scratch } from "../support/files.js";
import { KINDS, type Options } from "../support/kinds.js";

const [READER, TRANSLATOR] = KINDS;

async function train(options: Partial<TrainOptions>, kind = READER) {
  const { model, epochs } = await kind.train(options as Options);
  await model.dispose();
  return { model: digestOf(options.out as string), epochs: epochs.map(({ loss, kept }) => ({ loss, kept })) };
}

function abortingAfter(batches: number): Partial<TrainOptions> {
  const controller = new AbortController();
  let left = batches;
  return { signal: controller.signal, onProgress: () => --left === 0 && controller.abort("enough") };
}

const beside = (out: string, ending: string) => out.replace(".safetensors", ending);

onEachBackend(({ backend: device }) => {
  describe.each(KINDS)("$name", (kind) => {
    test.each(["adam", "rmsprop", "sgd"] as const)("%s ends in the same bits, however often it stops", async (name) => {
      const options = { device, optimizer: name, ...(name !== "adam" && { valid: undefined }) };
      const expected = await train({ ...options, out: scratch("model.safetensors") }, kind);
      const resuming = { ...options, out: scratch("model.safetensors"), resume: true };
      for (const batches of [1, 10, 2, 4]) {
        const stopped = train({ ...resuming, ...abortingAfter(batches) }, kind);
        await expect(stopped).rejects.toMatchObject({ name: "AbortError", code: "ABORTED", cause: "enough" });
      }
      const places: object[] = [];
      const onResume = (place: object) => places.push(place);
      expect(await train({ ...resuming, threads: 2, checkpointMinutes: 0, onResume }, kind)).toEqual(expected);
      expect(places).toMatchObject([{ epoch: 2 }]);
      expect(fromJsonLines(readFileSync(beside(resuming.out, ".log.jsonl"), "utf8"))).toMatchObject(expected.epochs);
    });
  });
});

test("a run whose rate follows a schedule keeps its number of epochs", async () => {
  const out = scratch("model.safetensors");
  await train({ out, epochs: 1 }, TRANSLATOR);
  await expect(train({ out, epochs: 2, resume: true }, TRANSLATOR)).rejects.toThrow(/^epochs: .* has 1, not 2/);
});

test("a finished run can be resumed to more epochs, but not to fewer", async () => {
  const out = scratch("model.safetensors");
  const short = await train({ out, epochs: 2 });
  expect(await train({ out, epochs: 2, resume: true })).toEqual(short);
  expect(await train({ out, resume: true })).toEqual(await train({ out: scratch("model.safetensors") }));
  await expect(train({ out, epochs: 2, resume: true })).rejects.toThrow("epochs: ");
});

test.each([
  ["keeps the passages that it set aside", { patience: 3 }, { patience: 0 }],
  ["sets none aside later", { patience: 0 }, { patience: 3 }],
])("a resumed run %s, though epochs and patience change", async (_, first, later) => {
  const [out, valid] = [scratch("model.safetensors"), undefined];
  const expected = await train({ valid, ...first, out: scratch("model.safetensors") });
  await train({ valid, ...first, out, epochs: 1 });
  expect((await train({ valid, ...later, out, resume: true })).epochs).toEqual(expected.epochs);
});

test("a run killed between its checkpoint and its model writes that model again", async () => {
  const out = scratch("model.safetensors");
  const expected = await train({ out, epochs: 1 });
  rmSync(out);
  expect(await train({ out, epochs: 1, resume: true })).toEqual(expected);
});

test("refuses changed options and data by name, and changes no file", async () => {
  const out = scratch("model.safetensors");
  await train({ out, epochs: 1 });
  const before = readFileSync(beside(out, ".checkpoint"));
  const changes: [Partial<TrainOptions>, RegExp][] = [
    [{ dim: 9 }, /^dim: .* has 8, not 9/],
    [{ minCount: 77 }, /^minCount: /],
    [{ train: stories(12).toReversed() }, /^train: /],
    [{ valid: undefined }, /^valid: /],
  ];
  for (const [change, message] of changes)
    await expect(train({ out, resume: true, ...change })).rejects.toThrow(message);
  expect(readFileSync(beside(out, ".checkpoint")).equals(before)).toBe(true);
});

test("replaces none of a run's files without force, and resume is no way around that", async () => {
  const out = scratch("model.safetensors", "precious");
  await expect(train({ out, resume: true })).rejects.toThrow(/exists, but there is no .*checkpoint/);
  const log = scratch("model.log.jsonl", "precious");
  await expect(train({ out: join(dirname(log), "model.safetensors") })).rejects.toThrow(`${log} exists`);
  expect([out, log].map((path) => readFileSync(path, "utf8"))).toEqual(["precious", "precious"]);

  await train({ out, epochs: 1, force: true });
  await expect(train({ out })).rejects.toThrow("resume: true to go on or force: true");
});

test("a second run on the same output is refused before it reads its data, under any name", async () => {
  const out = scratch("model.safetensors", "");
  const link = scratch("link.safetensors");
  symlinkSync(out, link);
  async function* afterRivals() {
    for (const path of [out, link]) {
      await expect(train({ out: path, train: "missing", force: true })).rejects.toMatchObject({ code: "LOCKED" });
    }
    yield* stories(12);
  }
  await train({ out, epochs: 1, force: true, train: afterRivals() });
  expect(existsSync(beside(out, ".checkpoint"))).toBe(true);
  expect(readdirSync(dirname(out)).filter((name) => name.startsWith("."))).toEqual([]);
});

test.each([
  ["has ended", () => ({ epochs: 1 })],
  ["stopped within an epoch", () => abortingAfter(17)],
])("a run that %s refuses another model in its place, and leaves it there", async (_, ending) => {
  const [out, other] = [scratch("model.safetensors"), scratch("other.safetensors")];
  await train({ out, ...ending() }).catch((error) => expect(error.code).toBe("ABORTED"));
  const { model } = await train({ out: other, epochs: 1, train: stories(12).toReversed() });
  copyFileSync(other, out);
  await expect(train({ out, resume: true })).rejects.toThrow("is not the model that the run in");
  expect(digestOf(out)).toBe(model);
});

test("a checkpoint with a stretch of zeros is refused", async () => {
  const out = scratch("model.safetensors");
  await train({ out, epochs: 1 });
  const bytes = readFileSync(beside(out, ".checkpoint"));
  writeFileSync(beside(out, ".checkpoint"), bytes.fill(0, bytes.length >> 1));
  await expect(train({ out, resume: true })).rejects.toThrow("checksum");
});
