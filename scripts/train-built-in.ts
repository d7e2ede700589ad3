// Trains the model that `dynctx ask` uses by default. models/README.md has the whole command and its data.

import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import yargs from "yargs";
import { loadSpanQuestions } from "../src/data/questions/load.js";
import { type ClozeRecord, type EpochReport, prepareQuestions, trainReader } from "../src/index.js";
import { compactModel } from "./compact-model.js";
import { withRetellings } from "./retell.js";

/** One article in this many is kept from training, to tune on. */
const SET_ASIDE = 40;
const SPAN_SETTINGS = { dim: 80, epochs: 14, batch: 48, rate: 4e-3, dropout: 0.15, unanswerable: 0.25 };
/** The network's rate is so low that only the match features learn, and how far to trust the network beside them. */
const CLOZE_SETTINGS = { epochs: 1, batch: 32, rate: 1e-8, matchRateFactor: 1e6, dropout: 0 };
const MOST_CLOZE_PASSAGES = 1500;

const args = yargs(process.argv.slice(2))
  .scriptName("npm run build:model --")
  .options({
    questions: { type: "string", array: true, demandOption: true, describe: "Files of questions with span answers" },
    vectors: { type: "string", demandOption: true, describe: "Word vectors, from scripts/export_vectors.py" },
    books: { type: "string", array: true, demandOption: true, describe: "Texts to make cloze questions from" },
    work: { type: "string", default: "out/built-in", describe: "Holds the checkpoints, from which a run resumes" },
    out: { type: "string", default: "models/reader.safetensors" },
  })
  .strict()
  .parseSync();

mkdirSync(args.work, { recursive: true });
const run = {
  device: "cpu",
  resume: true,
  onEpoch: (report: EpochReport) => console.log(JSON.stringify(report)),
} as const;

/** The articles of the first file that are set aside, and all the rest. */
async function spanRecords(): Promise<Record<"train" | "valid", SpanRecords>> {
  const [train, valid]: SpanRecords[] = [[], []];
  for (const [file, path] of args.questions.entries()) {
    for (const { context, article, questions } of (await loadSpanQuestions(path)).passages) {
      const qas = questions.map(({ question, answers }) => ({
        question,
        answers: answers.map(({ text, start }) => ({ text, answer_start: [...context.slice(0, start)].length })),
      }));
      (file === 0 && article % SET_ASIDE === 3 ? valid : train).push({ title: `${file} ${article}`, context, qas });
    }
  }
  return { train, valid };
}

type SpanRecords = {
  title: string;
  context: string;
  qas: { question: string; answers: { text: string; answer_start: number }[] }[];
}[];

async function clozeRecords(): Promise<ClozeRecord[]> {
  const prepared: ClozeRecord[] = [];
  for await (const record of prepareQuestions(args.books)) prepared.push(record);
  const stride = Math.ceil(prepared.length / MOST_CLOZE_PASSAGES);
  return withRetellings(prepared.filter((_, at) => at % stride === 0));
}

const [spans, cloze] = ["spans", "cloze"].map((stage) => join(args.work, `${stage}.safetensors`));
await (
  await trainReader({ ...run, ...SPAN_SETTINGS, ...(await spanRecords()), vectors: args.vectors, out: spans })
).reader.dispose();
await (
  await trainReader({ ...run, ...CLOZE_SETTINGS, train: await clozeRecords(), init: spans, out: cloze })
).reader.dispose();
await compactModel(cloze, spans, args.out);
console.log(`${args.out}: ${statSync(args.out).size} bytes`);
