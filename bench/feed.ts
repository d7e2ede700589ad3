import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { loadQuestions, loadReader, loadSpanQuestions, trainReader } from "dynctx";
import { Dice } from "./dice.js";
import { generatePassages } from "./generate.js";
import { generateSquad } from "./generate-spans.js";
import { ROOT, scratchFolder } from "./processes.js";
import { rateOf } from "./rates.js";
import { readerPasses } from "./reader-passes.js";
import { type Column, formatTable, whole } from "./table.js";

const PASSAGES = 2000;
const [TURNS, SPAN_TURNS] = [9, 5];
// d changes nothing on the host.
const SETUP = { device: "cuda", precision: "fp32", threads: 1, dim: 32, turns: TURNS } as const;
const WORK = [
  { name: "Training, batch 50", work: "train", batch: 50 },
  { name: "Training, batch 512", work: "train", batch: 512 },
  { name: "Answering", work: "answer", batch: 256 },
] as const;

type Report = (error: unknown) => void;

interface Addon {
  Device: new (options: object, report: Report) => { submit(program: object): void };
}

interface Line {
  readonly variant: string;
  readonly work: string;
  readonly speeds: readonly number[];
}

/** Puts the CPU's addon in the place of CUDA's, so that batches are a GPU's, and lets it run no op. */
function skipOps(): void {
  const require = createRequire(join(ROOT, "package.json"));
  const addon: Addon = require("node-gyp-build")(ROOT);
  (require.cache[require.resolve("node-gyp-build")] as NodeJS.Module).exports = () => addon;
  addon.Device = class extends addon.Device {
    override submit(program: { output: Float32Array }): void {
      const nothing = {
        ops: new Float64Array(),
        forks: new Float64Array(),
        reads: new Float64Array(),
        output: new Float32Array(),
      };
      program.output.fill(0);
      super.submit({ ...program, zeroedFloats: 0, ...nothing });
    }
  };
}

async function* timeCloze(scratch: string): AsyncGenerator<Line> {
  const data = await loadQuestions(generatePassages(PASSAGES, 1));
  for (const variant of ["full", "matched"] as const) {
    const model = join(scratch, `${variant}.safetensors`);
    await readerPasses({ ...SETUP, ...WORK[0], variant, data, model, turns: 0 });
    for (const row of WORK) {
      const { speeds } = await readerPasses({
        ...SETUP,
        ...row,
        variant,
        data,
        model: row.work === "answer" ? model : undefined,
      });
      yield { variant, work: row.name, speeds };
    }
  }
}

async function* timeSpans(scratch: string): AsyncGenerator<Line> {
  const path = join(scratch, "squad.json");
  writeFileSync(path, JSON.stringify(generateSquad(new Dice(1), PASSAGES)));
  const data = await loadSpanQuestions(path);
  const { device, precision, threads, dim } = SETUP;
  for (const { name, batch } of WORK.filter(({ work }) => work === "train")) {
    const options = { device, precision, threads, dim, batch, epochs: 1 + SPAN_TURNS };
    const { reader, epochs } = await trainReader({ train: path, ...options });
    await reader.dispose();
    yield { variant: "span", work: name, speeds: epochs.map((epoch) => epoch.trainQuestionsPerSecond) };
  }
  await using reader = await loadReader(undefined, { device, precision, threads });
  const speeds: number[] = [];
  while (speeds.length <= SPAN_TURNS) speeds.push((await reader.evaluate(data)).questionsPerSecond);
  yield { variant: "span", work: "Answering", speeds };
}

const COLUMNS: readonly Column<Line>[] = [
  { title: "Variant", isText: true, cell: ({ variant }) => variant },
  { title: "Work", isText: true, cell: ({ work }) => work },
  { title: "Questions a second", cell: ({ speeds }) => whole(rateOf(speeds).perSecond) },
];

skipOps();
const lines: Line[] = [];
for (const time of [timeCloze, timeSpans]) for await (const line of time(scratchFolder())) lines.push(line);
console.log(
  formatTable(COLUMNS, lines, [
    `${PASSAGES} generated passages; medians of ${TURNS} passes, or ${SPAN_TURNS} for span`,
  ]),
);
