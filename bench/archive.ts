// `npm run bench:archive [-- TIMES]` writes a shuffled .tgz of TIMES the size of CNN QA, and loads it in a new process.
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { loadQuestions, type QuestionRecord } from "dynctx";
import { Header } from "tar";
import { Dice } from "./dice.js";
import { generatePassages } from "./generate.js";
import { passes, scratchFolder, script } from "./processes.js";

const CNN_QA_PASSAGES = 90_266;
const BLOCK = 512;

/** One `.question` file a question, in a random order and each with its entities numbered afresh. */
function* tarOf(passages: number): Generator<Buffer> {
  const dice = new Dice(1);
  const files: { text: Buffer; question: QuestionRecord; order: number }[] = [];
  for (const { passage, questions } of generatePassages(passages, 1)) {
    const text = Buffer.from([passage].flat().join(" "));
    for (const question of questions) files.push({ text, question, order: dice.uniform() });
  }
  files.sort((a, b) => a.order - b.order);
  for (const [index, { text, question }] of files.entries()) {
    const shift = dice.below(300);
    const parts = ["http://example.com", text, question.question, question.answer, `${question.answer}:Name`];
    const body = Buffer.from(parts.join("\n\n").replace(/@entity(\d+)/g, (_, id) => `@entity${Number(id) + shift}`));
    const entry = Buffer.alloc(BLOCK * (1 + Math.ceil(body.length / BLOCK)));
    new Header({ path: `cnn/questions/training/${index}.question`, type: "File", size: body.length }).encode(entry);
    body.copy(entry, BLOCK);
    yield entry;
  }
  yield Buffer.alloc(2 * BLOCK);
}

async function load(path: string): Promise<void> {
  const { questions, passages } = (await loadQuestions(path, { split: "training" })).counts;
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const time = `${process.uptime().toFixed(0)} s (${((userCPUTime + systemCPUTime) / 1e6).toFixed(0)} s of CPU)`;
  console.log(`${questions} questions on ${passages} passages: ${time}, ${(maxRSS / 1024).toFixed(0)} MiB at the peak`);
}

async function writeAndLoad(times: number): Promise<void> {
  const path = join(scratchFolder(), "cnn.tgz");
  await pipeline(tarOf(Math.round(times * CNN_QA_PASSAGES)), createGzip({ level: 1 }), createWriteStream(path));
  if (!(await passes([process.execPath, script("archive.js"), path]))) process.exitCode = 1;
}

const [argument = "1"] = process.argv.slice(2);
await (argument.endsWith(".tgz") ? load(argument) : writeAndLoad(Number(argument)));
