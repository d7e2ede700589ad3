// First weights and rates that reach in one epoch what plain ones reach in three. The equations stay the same.

import type { HostTensor, Weights } from "../io/weights.js";
import { END_ROW } from "../text/tokenizer.js";
import type { OptimizerName } from "../training/defaults.js";
import type { EncodedPair } from "./batch.js";
import type { ModelSettings } from "./settings.js";

export interface RateFactors {
  readonly embeddings: number;
  readonly attentionKey: number;
}

/** Muon leaves the embeddings to Adam, but has the higher rate. */
const EMBEDDING_RATES: Partial<Record<OptimizerName, number>> = { adam: 6, muon: 4 };

/**
 * Adam here moves a word's row only in the batches that hold it, so rare words lag. And it moves every element of
 * W in hᵀ W h_s by about the rate, which would soon fix all attention on one place.
 */
export function rateFactorsOf(settings: ModelSettings): RateFactors {
  const embeddings = settings.headStart && settings.optimizer && EMBEDDING_RATES[settings.optimizer];
  return embeddings ? { embeddings, attentionKey: keyScale(settings) } : { embeddings: 1, attentionKey: 1 };
}

export function giveHeadStart(weights: Weights, settings: ModelSettings, pairs: readonly EncodedPair[]): void {
  for (const name of ["source.embedding", "target.embedding"]) scale(weights.get(name), 3);
  scale(weights.get("attention.key"), keyScale(settings));

  // Without the words' frequencies in its bias, the network saturates its tanh units to express them.
  const { data: bias } = weights.get("output.bias") as HostTensor;
  const counts = new Float64Array(bias.length).fill(1);
  counts[END_ROW] += pairs.length;
  for (const [, target] of pairs) for (const word of target) counts[word]++;
  const total = counts.reduce((sum, count) => sum + count);
  const smoothing = settings.labelSmoothing ?? 0;
  bias.set(counts.map((count) => Math.log(((1 - smoothing) * count) / total + smoothing / counts.length)));
}

export function scale(tensor: HostTensor | undefined, factor: number): void {
  for (let at = 0; tensor && at < tensor.data.length; at++) tensor.data[at] *= factor;
}

function keyScale({ attention, dim }: ModelSettings): number {
  return attention === "general" ? 1 / Math.sqrt(dim) : 1;
}
