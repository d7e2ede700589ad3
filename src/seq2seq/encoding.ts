import type { Reading } from "../nn/cells.js";
import { gatherInto } from "../nn/ops.js";
import { Tape } from "../nn/tape.js";
import { countUp, owners } from "../runtime/groups.js";
import { unpad, unpaddedAxis } from "../runtime/padding.js";
import type { Tensor } from "../runtime/tensor.js";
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
    const [states, contexts] = await encoded(model, text, (_tape, { states, last }) => [states.value, last[0].value]);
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
    const { offsets } = text;
    const [vectors] = await encoded(model, text, (tape, { states, last }) => {
      if (pooling === "context") return [last[0].value];
      const means = tape.variable(offsets.length - 1, states.columns);
      const weights = Float32Array.from(owners(offsets), (at) => 1 / (offsets[at + 1] - offsets[at]));
      gatherInto(tape, states, { offsets, members: countUp(states.rows), weights }, means);
      return [means.value];
    });
    return sentences.map((_, at) => vectors.slice(at * dim, (at + 1) * dim));
  };
  return new SentenceBatcher(model.device.settings.backend, BATCH, run, () => new Float32Array(dim));
}

/** Runs the encoder, and reads the matrices that `select` names, without their padding. */
async function encoded(
  { device, network, parameters: { unit } }: TranslatorModel,
  text: Text,
  select: (tape: Tape, reading: Reading) => Tensor[],
): Promise<Float32Array[]> {
  const padded = await device.run((step) => {
    const tape = new Tape(step, false);
    return select(tape, network.encode(tape, text));
  });
  return padded.map((rows) =>
    unit.size === unit.padded ? rows : unpad(rows, unpaddedAxis(rows.length / unit.padded), unit),
  );
}
