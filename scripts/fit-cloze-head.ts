import { type ClozeSource, loadQuestions } from "../src/data/cloze/load.js";
import { compact } from "../src/nn/columns.js";
import * as nn from "../src/nn/index.js";
import { Tape } from "../src/nn/tape.js";
import { Random } from "../src/random.js";
import type { Batch } from "../src/reader/architecture.js";
import { splitIntoBatches } from "../src/reader/cloze/batching.js";
import { answerable } from "../src/reader/cloze/task.js";
import type { MatchBatch } from "../src/reader/match/batch.js";
import { ReaderModel } from "../src/reader/model.js";
import type { ClozeInput } from "../src/reader/span/cloze.js";
import { ClozeHead } from "../src/reader/span/cloze-head.js";
import type { StoredReader } from "../src/reader/stored.js";

const [BATCH, EPOCHS, RATE] = [32, 5, 5e-3];

/** A batch, with the network's score for each candidate in place of its text. */
type ReadBatch = Batch<{ readonly read: Float32Array; readonly match: MatchBatch }>;

/**
 * Teaches a span reader that has seen no cloze questions to use the match features, and leaves its network as it is.
 * So the network reads each question only once.
 */
export async function fitClozeHead(reader: StoredReader, questions: ClozeSource): Promise<StoredReader> {
  const device = await nn.openDevice({ device: "cpu", precision: "auto" });
  return fitOn(device, reader, questions).finally(() => device.dispose());
}

async function fitOn(device: nn.Device, reader: StoredReader, questions: ClozeSource): Promise<StoredReader> {
  const random = new Random(1);
  const batches = await readAll(device, reader, questions, random);
  const model = new nn.Model(device);
  const head = new ClozeHead(model);
  await model.initialize();
  const optimizer = new nn.Optimizer(model, { rule: "adam", rate: RATE });
  const steps = Array.from({ length: EPOCHS }, () => random.shuffle([...batches])).flat();
  for (const [at, { input, answers, candidates }] of steps.entries()) {
    optimizer.rate = RATE * (1 - at / steps.length);
    await optimizer.step((tape) =>
      nn.crossEntropy(head.score(tape, tape.constant(input.read), input.match), answers, { sequences: candidates }),
    );
  }
  return { description: reader.description, weights: new Map([...reader.weights, ...(await model.read())]) };
}

async function readAll(device: nn.Device, reader: StoredReader, questions: ClozeSource, random: Random) {
  const set = await loadQuestions(questions);
  const model = await ReaderModel.on(device.queue, reader.description, false);
  await model.parameters.write(reader.weights, false);
  const batches: ReadBatch[] = [];
  for (const passages of splitIntoBatches(random.shuffle(answerable(set)), BATCH)) {
    const batch = (await model.answeringBatchOf(passages, set.lexicon)) as Batch<ClozeInput>;
    const [read] = await model.device.run((step) => [
      compact(model.network.predict(new Tape(step), batch).scores).value,
    ]);
    batches.push({ ...batch, input: { read, match: batch.input.match } });
  }
  return batches;
}
