import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareReaders, loadReader, type SystemResult } from "../../src/index.js";
import { SYSTEM_NAMES } from "../../src/reader/table/systems.js";
import { run } from "../support/commands.js";
import { stories } from "../support/examples.js";
import { scratch, toJsonLines } from "../support/files.js";

const DATA = { train: stories(6), valid: stories(2), test: stories(3) };
const TINY = { dim: 2, epochs: 2, members: 2, threads: 1 };

const figuresOf = (rows: SystemResult[]) =>
  rows.map(({ system, validAccuracy, test, epochs }) => [system, validAccuracy, test.loss, epochs]);

test("runs every row, and a table that was stopped ends with the same figures", async () => {
  const options = { ...DATA, ...TINY, vectors: scratch("vectors.txt", "is 1 2 3\nthe 3 2 1\n") };
  const out = scratch("whole");
  const whole = await compareReaders({ ...options, out });
  expect(whole.map(({ system }) => system)).toEqual(SYSTEM_NAMES);
  const [first, second] = await Promise.all(
    ["memory", "memory-2"].map((run) => loadReader(join(out, `${run}.safetensors`))),
  );
  expect([first.settings.seed, second.settings.seed]).toEqual([1, 2]);
  expect(whole.find(({ system }) => system === "memory-ensemble")).toMatchObject({
    epochs: 4,
    test: { loss: (await first.evaluate(DATA.test, { ensemble: [second] })).loss },
  });
  await Promise.all([first.dispose(), second.dispose()]);

  const [stopped, controller, trained] = [scratch("stopped"), new AbortController(), new Set<string>()];
  const onProgress = ({ run }: { run: string }) => run === "attentive" && controller.abort();
  await expect(
    compareReaders({ ...options, out: stopped, signal: controller.signal, onProgress }),
  ).rejects.toMatchObject({ code: "ABORTED" });
  await expect(compareReaders({ ...options, out: stopped })).rejects.toThrow("resume: true to go on");
  const resumed = await compareReaders({
    ...options,
    out: stopped,
    resume: true,
    onProgress: ({ run }) => trained.add(run),
  });
  expect(figuresOf(resumed)).toEqual(figuresOf(whole));
  expect([...trained]).toEqual(["attentive", "impatient", "memory", "memory-2", "features", "matched"]);
});

test("the command takes a download's splits, and prints the published figures beside its own", () => {
  const [folder, out] = [scratch("download"), scratch("runs")];
  mkdirSync(folder);
  for (const [split, records] of Object.entries(DATA))
    writeFileSync(join(folder, `${split}.jsonl`), toJsonLines(records));
  const { stdout } = run("dynctx-train", "table", "--train", folder, "--out", out, "--epochs", "1", "--only", "memory");
  expect(stdout).toMatch(/^\| memory +\| +[\d.]+ \| +[\d.]+ \| +[\d.]+ to [\d.]+ \| +1 \|.*\| +63\.5 \/ 68\.4 \|$/m);
  expect(readdirSync(out)).toContain("memory.safetensors");
});

test("never tests on the training questions, and needs vectors for their row", async () => {
  const options = { train: scratch("questions.jsonl", toJsonLines(DATA.train)), out: scratch("runs") };
  await expect(compareReaders(options)).rejects.toThrow("Name the test questions");
  await expect(compareReaders({ ...options, only: ["full-vectors"] })).rejects.toThrow("needs vectors");
});
