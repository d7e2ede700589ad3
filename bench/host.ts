// Measures what the package does to the program around it.
//   npm run bench:host -- delay | answers | loads | kills [reader | seq2seq]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { type ClozeRecord, loadReader, loadTranslator, type Pair, trainReader, trainTranslator } from "dynctx";
import { cli } from "./features/feature.js";
import { generatePassages } from "./generate.js";
import { scratchFolder } from "./processes.js";

interface Subject<Input> {
  /** At the size of real data. */
  large(count: number): Input[];
  small(index: number): Input;
  line(input: Input): string;
  train(inputs: Input[], options: { out: string; dim: number; epochs: number }): Promise<AsyncDisposable>;
  load(path: string): Promise<{ model: AsyncDisposable; call(inputs: Input[]): Promise<unknown> }>;
}

const reader: Subject<ClozeRecord> = {
  large: (count) => [...generatePassages(count, 1)],
  small: (index) => ({
    passage: `@entity0 met @entity1 in room ${index} . @entity1 left word${index % 97} .`,
    questions: [{ question: "@placeholder left", answer: "@entity1" }],
  }),
  line: (record) => JSON.stringify(record),
  train: async (train, options) => (await trainReader({ train, minCount: 1, ...options })).reader,
  async load(path) {
    const model = await loadReader(path);
    return { model, call: (records) => model.answer(records) };
  },
};

const seq2seq: Subject<Pair> = {
  large: (count) =>
    reader.large(count).flatMap(({ questions }) => questions.map(({ question }): Pair => [question, question])),
  small: (index) => [`room ${index} is free`, `free is room ${index}`],
  line: (pair) => pair.join("\t"),
  train: async (train, options) => (await trainTranslator({ train, ...options })).translator,
  async load(path) {
    const model = await loadTranslator(path);
    return { model, call: (pairs) => model.translate(pairs.map(([source]) => source)) };
  },
};

const [check, kind = "reader"] = process.argv.slice(2);
const subject: Subject<unknown> = kind === "reader" ? reader : seq2seq;
const folder = scratchFolder();
const out = join(folder, "model.safetensors");
const few = (count: number, from = 0): unknown[] => Array.from({ length: count }, (_, at) => subject.small(from + at));

async function trainTiny(): Promise<void> {
  await using _ = await subject.train(few(200), { out, dim: 32, epochs: 1 });
}

async function delay(): Promise<void> {
  async function watched<Result>(phase: string, work: () => Promise<Result>): Promise<Result> {
    const histogram = monitorEventLoopDelay({ resolution: 1 });
    histogram.enable();
    await setTimeout(5);
    const result = await work();
    await setTimeout(5);
    histogram.disable();
    const [p99, longest] = [histogram.percentile(99), histogram.max].map((time) => (time / 1e6).toFixed(1));
    console.log(`${phase}: 99th percentile ${p99} ms, longest ${longest} ms, of ${histogram.count} samples`);
    return result;
  }
  const inputs = subject.large(400);
  await using _ = await watched("training", () => subject.train(inputs, { out, dim: 96, epochs: 2 }));
  const { model, call } = await watched("loading", () => subject.load(out));
  await using _loaded = model;
  await watched("one large call", () => call(inputs));
  await watched("20 clients", () =>
    Promise.all(
      Array.from({ length: 20 }, async (_, client) => {
        for (let at = client; at < 400; at += 20) await call([inputs[at]]);
      }),
    ),
  );
}

/** Resident memory after each tenth of the rounds, before and after a collection, and its growth since the first. */
async function watchMemory(rounds: number, round: (index: number) => Promise<unknown>): Promise<void> {
  const megabytes: Record<string, number[]> = { before: [], after: [] };
  for (let index = 1; index <= rounds; index++) {
    await round(index);
    if (index % (rounds / 10) > 0) continue;
    megabytes.before.push(process.memoryUsage.rss() / 1e6);
    gc?.();
    await setTimeout(100); // other threads give the pages back
    megabytes.after.push(process.memoryUsage.rss() / 1e6);
  }
  for (const [when, series] of Object.entries(megabytes)) {
    const growth = (100 * (series[9] / series[0] - 1)).toFixed(1);
    console.log(`MB ${when} collecting: ${series.map(Math.round).join(" ")}; growth ${growth}%`);
  }
}

async function answers(): Promise<void> {
  await trainTiny();
  const { model, call } = await subject.load(out);
  await using _ = model;
  await watchMemory(10_000, (round) => Promise.all(few(10, 10 * round).map((input) => call([input]))));
}

async function loads(): Promise<void> {
  await trainTiny();
  await watchMemory(1000, async (round) => {
    const { model, call } = await subject.load(out);
    await using _ = model;
    await call(few(1, round));
  });
}

/** Each run is killed at a random moment of an undisturbed run's span, and checkpoints after every batch. */
async function kills(): Promise<void> {
  const data = join(folder, "data");
  writeFileSync(data, `${few(3000).map(subject.line).join("\n")}\n`);
  const [program, ...command] = cli("dynctx-train", kind, "--train", data);
  const options = "--dim 16 --epochs 4 --batch 20 --optimizer rmsprop --threads 1 --checkpoint-minutes 0".split(" ");
  const train = (path: string, ...more: string[]) =>
    spawn(program, [...command, "--out", path, ...options, ...more], { stdio: "ignore" });

  const start = performance.now();
  await once(train(out), "exit");
  const span = performance.now() - start;
  let [runs, equal, saved] = [0, 0, 0];
  for (let attempt = 0; runs < 20; attempt++) {
    const path = join(folder, `run-${attempt}`);
    const child = train(path);
    setTimeout(Math.random() * span).then(() => child.kill("SIGKILL"));
    if ((await once(child, "exit"))[1] !== "SIGKILL") continue;
    if (existsSync(`${path}.checkpoint`)) saved++;
    const [status] = await once(train(path, "--resume"), "exit");
    if (status === 0 && readFileSync(path).equals(readFileSync(out))) equal++;
    runs++;
  }
  console.log(`${equal} of ${runs} killed runs ended in the undisturbed run's bits; ${saved} had a checkpoint`);
  if (equal < runs) process.exitCode = 1;
}

const CHECKS: Record<string, () => Promise<void>> = { delay, answers, loads, kills };
await CHECKS[check]();
