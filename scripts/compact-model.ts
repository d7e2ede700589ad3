import { Tape } from "../src/nn/tape.js";
import { ReaderModel } from "../src/reader/model.js";
import { type SpanNetwork, WORD_SIZE } from "../src/reader/span/network.js";
import { VectorTable } from "../src/reader/span/vector-table.js";
import { type StoredReader, writeReader } from "../src/reader/stored.js";
import { withDevice } from "../src/runtime/choose-device.js";

/** Six bits an element cost no accuracy, and the tarball's gzip takes back the other two. */
const LEVELS = 31;
const ROWS_A_STEP = 4096;

/** Writes a span reader as it is shipped: its word vectors narrowed once and for all, and its weights in half precision. */
export async function compactModel({ description, weights }: StoredReader, out: string): Promise<void> {
  await withDevice({ backend: "cpu", precision: "fp32", threads: 1 }, async (device) => {
    const model = await ReaderModel.on(device, description, false);
    await model.parameters.write(weights, false);
    const spans = model.network.spans as SpanNetwork;
    const vocabulary = { ...spans.vocabulary, vectors: await narrowed(model, spans) };
    const kept = [...weights].filter(([name]) => name !== "narrow.weight");
    const halved = new Map(kept.map(([name, tensor]) => [name, { ...tensor, storedAs: "F16" as const }]));
    await writeReader(out, {
      description: { ...description, vocabulary },
      weights: halved,
      answeringPrecision: "int8",
    });
  });
}

async function narrowed({ device }: ReaderModel, spans: SpanNetwork): Promise<VectorTable> {
  const { vectors, tokens } = spans.vocabulary;
  const table = VectorTable.empty(tokens.length, Math.min(vectors.size, WORD_SIZE));
  for (let first = 0; first < tokens.length; first += ROWS_A_STEP) {
    const rows = Math.min(ROWS_A_STEP, tokens.length - first);
    const wide = new Float32Array(rows * vectors.size);
    for (let at = 0; at < rows; at++) vectors.copy(first + at, wide, at * vectors.size);
    const [narrow] = await device.run((step) => [spans.narrowed(new Tape(step).constant(wide, vectors.size)).value]);
    for (let at = 0; at < rows; at++) {
      if (vectors.has(first + at))
        table.set(first + at, narrow.subarray(at * table.size, (at + 1) * table.size), LEVELS);
    }
  }
  return table;
}
