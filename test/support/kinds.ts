// Both kinds of model behind one interface, for the tests of what they share.

import {
  type CallOptions,
  type ClozeRecord,
  loadReader,
  loadTranslator,
  type Pair,
  trainReader,
  trainTranslator,
} from "../../src/index.js";
import type { LoadedModel } from "../../src/serving/loaded-model.js";
import type { RunOptions } from "../../src/training/fit.js";
import { stories } from "./examples.js";
import { toJsonLines } from "./files.js";

export interface Options extends RunOptions<object> {
  readonly device?: "cpu" | "cuda";
  readonly optimizer?: "adam" | "rmsprop" | "sgd";
  readonly threads?: number;
  readonly epochs?: number;
  readonly train?: string;
  readonly valid?: string;
}

export interface Kind<Input> {
  readonly name: "reader" | "seq2seq";
  readonly inputs: readonly Input[];
  /** The training data as a file holds it. */
  readonly file: string;
  /** Three epochs of twelve batches, unless the options say otherwise. */
  train(options: Options): Promise<{ model: LoadedModel; epochs: readonly { loss: number; kept: boolean }[] }>;
  load(path: string): Promise<{ model: LoadedModel; call(inputs: Input[], options?: CallOptions): Promise<unknown[]> }>;
}

const TINY = { dim: 8, epochs: 3, dropout: 0.2, threads: 1 };
const RECORDS = stories(12);
const SENTENCES = RECORDS.flatMap(({ passage }) => passage).slice(0, 36);
const PAIRS = SENTENCES.map((text): Pair => [text, text.split(" ").reverse().join(" ")]);

const reader: Kind<ClozeRecord> = {
  name: "reader",
  inputs: RECORDS.map((record, id) => ({ ...record, id })),
  file: toJsonLines(RECORDS),
  async train(options) {
    const { reader, epochs } = await trainReader({ ...TINY, train: RECORDS, valid: stories(3), batch: 9, ...options });
    return { model: reader, epochs };
  },
  async load(path) {
    const model = await loadReader(path, { device: "cpu", threads: 1 });
    return { model, call: (inputs, options) => model.answer(inputs, options) };
  },
};

const translator: Kind<string> = {
  name: "seq2seq",
  inputs: SENTENCES.slice(0, 12),
  file: PAIRS.map((pair) => `${pair.join("\t")}\n`).join(""),
  async train(options) {
    const data = { train: PAIRS, valid: PAIRS.slice(0, 5), batch: 3 };
    const { translator, epochs } = await trainTranslator({ ...TINY, ...data, ...options });
    return { model: translator, epochs };
  },
  async load(path) {
    const model = await loadTranslator(path, { device: "cpu", threads: 1 });
    const call = async (texts: string[], options?: CallOptions) => {
      const all = [model.translate(texts, options), model.embed(texts, options), model.encode(texts, options)] as const;
      const [translations, vectors, encoded] = await Promise.all(all);
      return texts.map((_, at) => [translations[at], vectors[at], encoded[at]]);
    };
    return { model, call };
  },
};

export const KINDS: readonly Kind<unknown>[] = [reader, translator];
