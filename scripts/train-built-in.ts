// Trains the model that `dynctx ask` uses by default. models/README.md has the whole command and its data.

import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import yargs from "yargs";
import { loadSpanQuestions } from "../src/data/questions/load.js";
import type { SpanRecord } from "../src/data/questions/records.js";
import { type ClozeRecord, prepareQuestions, trainReader } from "../src/index.js";
import { readReader } from "../src/reader/stored.js";
import { compactModel } from "./compact-model.js";
import { fitClozeHead } from "./fit-cloze-head.js";
import { withRetellings } from "./retell.js";

/** One article in this many is kept from training, to tune on. */
const SET_ASIDE = 40;
const SPAN_SETTINGS = { dim: 80, epochs: 14, batch: 48, rate: 4e-3, dropout: 0.15, unanswerable: 0.25 };
const MOST_CLOZE_PASSAGES = 1500;

const args = yargs(process.argv.slice(2))
  .scriptName("npm run build:model --")
  .options({
    questions: { type: "string", array: true, demandOption: true, describe: "Files of questions with span answers" },
    vectors: { type: "string", demandOption: true, describe: "Word vectors, from scripts/export_vectors.py" },
    books: { type: "string", array: true, demandOption: true, describe: "Texts to make cloze questions from" },
    work: { type: "string", default: "out/built-in", describe: "Holds the checkpoint, from which a run resumes" },
    out: { type: "string", default: "models/reader.safetensors" },
  })
  .strict()
  .parseSync();

mkdirSync(args.work, { recursive: true });

/** The articles of the first file that are set aside, and all the rest. */
async function spanRecords(): Promise<Record<"train" | "valid", SpanRecord[]>> {
  const [train, valid]: SpanRecord[][] = [[], []];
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

async function clozeRecords(): Promise<ClozeRecord[]> {
  const prepared: ClozeRecord[] = [];
  for await (const record of prepareQuestions(args.books)) prepared.push(record);
  const stride = Math.ceil(prepared.length / MOST_CLOZE_PASSAGES);
  return withRetellings(prepared.filter((_, at) => at % stride === 0));
}

const spans = join(args.work, "spans.safetensors");
const { reader } = await trainReader({
  ...SPAN_SETTINGS,
  ...(await spanRecords()),
  wholeContexts: true,
  vectors: args.vectors,
  device: "cpu",
  out: spans,
  resume: true,
  onEpoch: (report) => console.log(JSON.stringify(report)),
});
await reader.dispose();
await compactModel(await fitClozeHead(await readReader(spans), await clozeRecords()), args.out);
console.log(`${args.out}: ${statSync(args.out).size} bytes`);
