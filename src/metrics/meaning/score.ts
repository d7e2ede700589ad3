import { createHash } from "node:crypto";
import { type Job, type Metric, meanOfLines } from "../metric.js";
import { featuresAgainst } from "./features.js";
import { builtInLexicon } from "./lexicon.js";
import { combine, SIMILARITY_WEIGHTS, TRANSLATION_WEIGHTS } from "./weights.js";

export async function openMeaning({ beta }: Job): Promise<Metric> {
  const lexicon = await builtInLexicon();
  // Where recall weighs no more than precision, neither text is the reference.
  const weights = beta === 1 ? SIMILARITY_WEIGHTS : TRANSLATION_WEIGHTS;
  const signature = {
    vectors: lexicon.version,
    weights: createHash("sha256").update(JSON.stringify(weights)).digest("hex").slice(0, 8),
  };
  return meanOfLines(signature, () => (reference) => {
    const featuresOf = featuresAgainst(reference, lexicon, beta);
    return async (hypothesis) => (hypothesis === reference ? 1 : combine(await featuresOf(hypothesis), weights));
  });
}
