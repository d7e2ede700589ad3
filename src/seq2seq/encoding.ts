import type { Unrolled } from "../nn/cells.js";
import { compact } from "../nn/columns.js";
import { meanOver } from "../nn/rows.js";
import { Sequences } from "../nn/sequences.js";
import { Tape } from "../nn/tape.js";
import type { Variable } from "../nn/variable.js";
import { type Sentence, type Text, textOf } from "./batch.js";
import type { TranslatorModel } from "./model.js";
import { SentenceBatcher } from "./sentence-batcher.js";

export interface EncodedSentence {
  /** As the tokenizer splits it. Except with `space`, a token that starts a word starts with a space. */
  readonly tokens: readonly string[];
  /** d numbers for each token. */
  readonly states: Float32Array;
  /** The state in which the encoder ends, and the decoder starts. Zeros for an empty sentence. */
  readonly context: Float32Array;
}

export type Pooling = "mean" | "context";

const BATCH = { sentences: 512, tokens: 4096 };

export function stateBatcher(model: TranslatorModel): SentenceBatcher<Omit<EncodedSentence, "tokens">> {
  const { dim } = model.settings;
  const run = async (sentences: readonly Sentence[]) => {
    const text = textOf(sentences);
    const [states, contexts] = await encoded(model, text, ({ states, last }) => [states, last[0]]);
    return sentences.map((_, at) => ({
      states: states.slice(text.offsets[at] * dim, text.offsets[at + 1] * dim),
      context: contexts.slice(at * dim, (at + 1) * dim),
    }));
  };
  return new SentenceBatcher(model.device.settings.backend, BATCH, run, () => ({
    states: new Float32Array(0),
    context: new Float32Array(dim),
  }));
}

/** One vector a sentence, pooled on the device. */
export function vectorBatcher(model: TranslatorModel, pooling: Pooling): SentenceBatcher<Float32Array> {
  const { dim } = model.settings;
  const run = async (sentences: readonly Sentence[]): Promise<Float32Array[]> => {
    const text = textOf(sentences);
    const [vectors] = await encoded(model, text, ({ states, last }) => [
      pooling === "context" ? last[0] : meanOver(states, Sequences.fromOffsets(text.offsets)),
    ]);
    return sentences.map((_, at) => vectors.slice(at * dim, (at + 1) * dim));
  };
  return new SentenceBatcher(model.device.settings.backend, BATCH, run, () => new Float32Array(dim));
}

/** Runs the encoder, and reads the matrices that `wanted` names. */
function encoded(
  { device, network }: TranslatorModel,
  text: Text,
  wanted: (encoding: Unrolled) => Variable[],
): Promise<Float32Array[]> {
  return device.run((step) => wanted(network.encode(new Tape(step), text)).map((matrix) => compact(matrix).value));
}
