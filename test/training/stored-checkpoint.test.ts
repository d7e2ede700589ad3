// Checkpoints that version 0.1.0 wrote, three batches into these runs, and the losses that it went on to.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { type Pair, trainReader, trainTranslator } from "../../src/index.js";
import { fixture, scratch } from "../support/files.js";

const VERBS = ["met", "saw", "left"];
const PAIRS = Array.from(
  { length: 12 },
  (_, at): Pair => [`${VERBS[at % 3]} room ${at % 4}`, `${VERBS[(at + 1) % 3]} ${at % 5}`],
);
const RECORDS = PAIRS.map((pair, at) => ({
  passage: pair.map((deed, entity) => `@entity${entity} ${deed} .`),
  questions: [{ question: `@placeholder ${pair[at % 2]}`, answer: `@entity${at % 2}` }],
}));
const OPTIONS = { dim: 2, epochs: 2, batch: 2, minCount: 1, device: "cpu", precision: "fp32", threads: 1 } as const;

function resuming(kind: string) {
  const checkpoint = scratch("model.checkpoint", gunzipSync(readFileSync(fixture(`${kind}-format-1.checkpoint.gz`))));
  const places: object[] = [];
  const onResume = (place: object) => places.push(place);
  return {
    places,
    options: { ...OPTIONS, out: checkpoint.replace(/checkpoint$/, "safetensors"), resume: true, onResume },
  };
}

const withLosses = (...losses: number[]) => losses.map((loss) => ({ loss: expect.closeTo(loss, 3) }));

test("a reader's stored checkpoint still resumes", async () => {
  const { places, options } = resuming("reader");
  const { reader, epochs } = await trainReader({ ...options, train: RECORDS, optimizer: "rmsprop", patience: 3 });
  await reader.dispose();
  expect(places).toEqual([{ epoch: 1, done: 6, total: 11 }]);
  expect(epochs).toMatchObject(withLosses(0.258502, 0.023019));
});

test("a translator's stored checkpoint still resumes", async () => {
  const { places, options } = resuming("seq2seq");
  const { translator, epochs } = await trainTranslator({ ...options, train: PAIRS, rate: 0.05 });
  await translator.dispose();
  expect(places).toEqual([{ epoch: 1, done: 6, total: 12 }]);
  expect(epochs).toMatchObject(withLosses(4.087032, 3.499358));
});
