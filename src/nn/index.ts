// The entry `dynctx/nn`. docs/layers.md is its manual.

export { DynctxError, type ErrorCode } from "../errors.js";
export type { HostTensor, Weights } from "../io/weights.js";
export type { DeviceOptions } from "../runtime/choose-device.js";
export { type Attention, type AttentionInputs, attend, type SequenceMask } from "./attention.js";
export { concat, sliceColumns } from "./columns.js";
export { type Device, openDevice } from "./device.js";
export { add, dropout, exp, log, multiply, relu, scale, sigmoid, subtract, tanh } from "./elementwise.js";
export { Embedding, type EmbeddingOptions } from "./embedding.js";
export { readWeights, writeWeights } from "./files.js";
export type { Gradients } from "./gradients.js";
export type { Initial, WeightOptions } from "./initial.js";
export { LayerNorm, type LayerNormOptions, layerNorm } from "./layer-norm.js";
export { Linear, type LinearOptions } from "./linear.js";
export {
  type CrossEntropyOptions,
  crossEntropy,
  logSoftmax,
  logSumExp,
  mean,
  meanSquaredError,
  sum,
} from "./losses.js";
export { Lstm, type LstmOptions, type LstmOutput } from "./lstm.js";
export type { LstmState } from "./lstm-pass.js";
export { Model } from "./model.js";
export { Optimizer, type OptimizerOptions } from "./optimizer.js";
export type { Width } from "./parameters.js";
export { concatRows, dot, gather, maxOver, maxPool, meanOver, repeat, sumOver } from "./rows.js";
export { type Groups, groups, Sequences } from "./sequences.js";
export type { Tape } from "./tape.js";
export type { Variable } from "./variable.js";
export { Vector } from "./vector.js";
