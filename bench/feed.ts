// `npm run bench:feed` times the reader on a device that skips every op. That is the most that TypeScript can feed
// a GPU, and it takes no GPU to measure.
import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadQuestions, loadReader, trainReader } from "dynctx";
import { generatePassages } from "./generate.js";
import { ROOT } from "./processes.js";
import { rateOf } from "./rates.js";
import { type Column, formatTable, whole } from "./table.js";

const PASSAGES = 2000;
const PASSES = 10;
// These many threads get batches as large as a GPU's, and d changes nothing on the host.
const DEVICE = { device: "cpu", precision: "fp32", threads: 32 } as const;
const DIM = 32;

type Report = (error: unknown, reads?: Float32Array) => void;

interface Addon {
  Device: new (options: object, report: Report) => { submit(program: object): void };
}

interface Line {
  readonly variant: string;
  readonly work: string;
  readonly speeds: readonly number[];
}

function skipOps(): void {
  const addon: Addon = createRequire(import.meta.url)("node-gyp-build")(ROOT);
  addon.Device = class extends addon.Device {
    constructor(options: object, report: Report) {
      super({ ...options, threads: 1 }, (error, reads) => report(error, reads?.fill(0))); // no op has written them
    }
    override submit(program: object): void {
      super.submit({ ...program, zeroedFloats: 0, ops: new Float64Array() });
    }
  };
}

async function* timeAll(scratch: string): AsyncGenerator<Line> {
  const train = await loadQuestions(generatePassages(PASSAGES, 1));
  for (const variant of ["full", "matched"] as const) {
    const model = join(scratch, `${variant}.safetensors`);
    for (const batch of [50, 512]) {
      const settings = { preset: "paper", variant, dim: DIM, batch, epochs: PASSES } as const;
      const { reader, epochs } = await trainReader({ ...DEVICE, ...settings, train });
      if (batch === 50) await reader.save(model);
      await reader.dispose();
      yield { variant, work: `Training, batch ${batch}`, speeds: epochs.map((one) => one.trainQuestionsPerSecond) };
    }
    await using reader = await loadReader(model, DEVICE);
    const speeds: number[] = [];
    while (speeds.length < PASSES) speeds.push((await reader.evaluate(train)).questionsPerSecond);
    yield { variant, work: "Answering", speeds };
  }
}

const COLUMNS: readonly Column<Line>[] = [
  { title: "Variant", isText: true, cell: ({ variant }) => variant },
  { title: "Work", isText: true, cell: ({ work }) => work },
  { title: "Questions a second", cell: ({ speeds }) => whole(rateOf(speeds).perSecond) },
];

skipOps();
const scratch = await mkdtemp(join(tmpdir(), "dynctx-bench-"));
try {
  const lines: Line[] = [];
  for await (const line of timeAll(scratch)) lines.push(line);
  console.log(formatTable(COLUMNS, lines, [`${PASSAGES} generated passages; medians of ${PASSES - 1} passes`]));
} finally {
  await rm(scratch, { recursive: true });
}
