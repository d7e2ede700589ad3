// The self-check of a device: one training step of a tiny model that uses every kernel.

import { Random } from "../random.js";
import type { Probe } from "../runtime/choose-device.js";
import { attend } from "./attention.js";
import { compact, concat } from "./columns.js";
import { add, dropout, multiply, sigmoid } from "./elementwise.js";
import { Embedding } from "./embedding.js";
import { layerNorm } from "./layer-norm.js";
import { Linear } from "./linear.js";
import { crossEntropy } from "./losses.js";
import { Lstm } from "./lstm.js";
import { Parameters } from "./parameters.js";
import { dot, maxOver, maxPool } from "./rows.js";
import { groups, Sequences } from "./sequences.js";
import { Tape } from "./tape.js";
import { Updater } from "./updater.js";
import { Vector } from "./vector.js";

const [WORDS, SIZE] = [7, 20];
/** A GPU chooses its LSTM by size. SIZE fits one block; this takes a cluster, or else a launch a step. */
const LARGE_SIZE = 130;
const SENTENCES = [[1, 2, 3], [4, 1, 5, 6, 2], [0]];

/** It returns the step's results, and then how each weight moved, if they may. */
export const probe: Probe = async (device, forwardOnly) => {
  const model = new Parameters(device, { trainable: true });
  const embedding = new Embedding(model, "embedding", WORDS, 2 * SIZE, { initial: { normal: 1 } });
  const lstm = new Lstm(model, "lstm", 2 * SIZE, SIZE, { bidirectional: true });
  const largeLstm = new Lstm(model, "largeLstm", 2 * SIZE, LARGE_SIZE);
  const vector = new Vector(model, "vector", 2 * SIZE, { initial: "glorot" });
  const hidden = new Linear(model, "hidden", [2 * SIZE, 2 * SIZE, LARGE_SIZE], SIZE, { activation: "tanh" });
  const output = new Linear(model, "output", SIZE, WORDS);
  const random = new Random(1);
  await model.take(await model.randomWeights(random));
  const readAll = async (): Promise<Float32Array[]> => [...(await model.read()).values()].map(({ data }) => data);

  const updater = new Updater(model, { rule: "sgd", clip: 1 });
  const before = await readAll();
  const results = await device.run((step) => {
    const tape = new Tape(step, forwardOnly ? undefined : random);
    const [ids, sentences] = [SENTENCES.flat(), new Sequences(SENTENCES.map(({ length }) => length))];
    const words = dropout(embedding.apply(tape, ids), 0.1);
    const states = layerNorm(lstm.apply(words, sentences).states);
    const mask = { queries: sentences, keys: sentences };
    const plain = attend({ queries: states, keys: words, mask, scale: 0.1 }).out;
    const additive = attend({ queries: states, keys: words, mask, vector: vector.on(tape) }).out;
    const large = largeLstm.apply(words, sentences).states;
    const logits = output.apply(hidden.apply(concat([plain, multiply(additive, sigmoid(states)), large])));
    // Maxima are taken of words, which no product has rounded, so that the same ones win in bf16.
    const pooled = maxPool(maxOver(words, groups([[0, 1], [2, 3], [5]])), [2, 0], embedding.apply(tape, [3, 6]));
    const loss = add(
      crossEntropy(logits, ids),
      crossEntropy(dot(states, pooled, sentences), [0, 1, 0], { sequences: sentences }),
    );
    const [choices, logProbabilities] = [step.scratch(logits.rows, 2), step.scratch(logits.rows, 2)];
    step.run("topWords", { logits: logits.value, words: WORDS, choices, logProbabilities });
    const read = [compact(states).value, compact(large).value, logProbabilities, loss.value];
    if (!forwardOnly) updater.update(loss, 10);
    return read;
  });
  if (forwardOnly) return results;
  const after = await readAll();
  return [...results, ...after.map((weights, which) => weights.map((weight, at) => weight - before[which][at]))];
};
