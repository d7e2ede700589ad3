// The arguments of the native ops. native/core/ops.h says what each op computes.

import type { Tensor } from "./tensor.js";

export const Layout = { plain: 0, transposed: 1, recurrent: 2, recurrentTransposed: 3 } as const;
export type Layout = (typeof Layout)[keyof typeof Layout];

export const Rule = { sgd: 0, adam: 1, rmsprop: 2 } as const;
export type Rule = (typeof Rule)[keyof typeof Rule];

/** `Function` in native/core/ops.h. */
export const Mapping = { identity: 0, tanh: 1, relu: 2, sigmoid: 3, exp: 4, log: 5 } as const;
export type Mapping = (typeof Mapping)[keyof typeof Mapping];

type Tensors<Needed extends string, Optional extends string = never> = Record<Needed, Tensor> &
  Partial<Record<Optional, Tensor>>;
type Indices<Needed extends string, Optional extends string = never> = Record<Needed, Int32Array> &
  Partial<Record<Optional, Int32Array>>;

type Accumulate = { accumulate?: boolean };

type Attended = Tensors<"queries" | "keys" | "values" | "weights"> & { scale: number };
type Attention = Attended & Tensors<never, "vector"> & Indices<"offsets" | "members">;
type DenseAttention = Attended & Indices<"queryOffsets" | "keyOffsets" | "weightOffsets">;

export interface NativeOps {
  pack: Tensors<"weight" | "packed"> & { layout: Layout };
  linear: Tensors<"input" | "packed" | "out", "bias"> & { activation?: Mapping } & Accumulate;
  weightGradient: Tensors<"outputGradient" | "input" | "out">;
  sumRows: Tensors<"values" | "out">;
  map: Tensors<"input" | "out"> & { function: Mapping };
  mapBackward: Tensors<"at" | "outGradient" | "gradient"> & { function: Mapping } & Accumulate;
  multiplyAdd: Tensors<"left" | "out", "right" | "addend"> & { scale: number };
  dropout: Tensors<"values" | "out"> & Indices<never, "maskRows"> & { rate: number; seed: number } & Accumulate;
  layerNormForward: Tensors<"input" | "out" | "inverseDeviations"> & { size: number; epsilon: number };
  layerNormBackward: Tensors<"out" | "inverseDeviations" | "outGradient" | "gradient"> & { size: number } & Accumulate;
  gather: Tensors<"source" | "out", "weights"> & Indices<"members", "offsets" | "targets"> & Accumulate;
  lstmForward: Tensors<"gates" | "packed" | "states" | "cells", "initialStates" | "initialCells"> &
    Tensors<never, "input" | "inputPacked" | "bias"> &
    Indices<"offsets" | "sources"> & { training: boolean };
  lstmBackward: Tensors<
    "gates" | "packed" | "cells" | "stateGradient" | "cellGradient",
    "initialCells" | "initialStateGradient"
  > &
    Indices<"offsets" | "sources">;
  maxPoolForward: Tensors<"state" | "values" | "won"> & Indices<"rows">;
  maxPoolBackward: Tensors<"stateGradient" | "valueGradient" | "won"> & Indices<"rows">;
  groupMaxForward: Tensors<"source" | "out", "winners"> & Indices<"offsets" | "members">;
  groupMaxBackward: Tensors<"winners" | "outGradient" | "gradient"> &
    Indices<"usedRows" | "rowOffsets" | "rowLinks" | "rowGroups">;
  attentionForward: Attention & Tensors<"out">;
  attentionBackward: Attention &
    Indices<"usedKeys" | "keyOffsets" | "keyLinks" | "keyGroups"> &
    Tensors<
      "outGradient" | "scoreGradient" | "queryGradient" | "keyGradient" | "valueGradient",
      "vectorGradient" | "weightGradient"
    >;
  denseAttentionForward: DenseAttention & Tensors<"out">;
  denseAttentionBackward: DenseAttention &
    Tensors<"outGradient" | "scoreGradient", "weightGradient" | "queryGradient" | "keyGradient" | "valueGradient">;
  rowDot: Tensors<"left" | "right" | "out"> & Indices<"partners">;
  logSoftmax: Tensors<"scores" | "out"> & Indices<"offsets">;
  logSoftmaxBackward: Tensors<"out" | "outGradient" | "gradient"> & Indices<"offsets">;
  wordLoss: Tensors<"logits" | "losses"> & Indices<"answers"> & Record<"words" | "smoothing" | "scale", number>;
  topWords: Tensors<"logits" | "choices" | "logProbabilities"> & { words: number };
  clueDistances: Tensors<"mentions" | "clues" | "out"> &
    Indices<"mentionOffsets" | "clueOffsets" | "firstPlaces" | "endPlaces" | "places">;
  squaredNorm: Tensors<"values" | "partials">;
  update: Tensors<"weights" | "gradient", "mean" | "square" | "move" | "idle" | "partials"> &
    Indices<never, "rows"> & { rule: Rule } & Partial<
      Record<"clip" | "rate" | "meanDecay" | "squareDecay" | "momentum" | "epsilon", number>
    >;
}
