// Fills a blank in a language that the model does not know.

import { MENTION, MENTION_FEATURES } from "../match/features.js";
import type { ReaderModel } from "../model.js";
import type { ClozeInput } from "../span/cloze.js";
import { logSumExp } from "../span/decode.js";
import type { Query } from "./query.js";

/**
 * Of the match features that hold in any language. A span model's own weights for them will not do, since they have
 * learnt only to correct its network, which cannot read here.
 */
const WEIGHTS = Object.entries({
  share: 3,
  aligned4: 4,
  aligned16: 2,
  sameBefore: 0.7,
  sameAfter: 0.7,
  inQuestion: -3,
}).map(([name, weight]) => ({ column: MENTION[name as keyof typeof MENTION], weight }));

/** Each candidate's log-probability, summed over its mentions. `model` is a span reader. */
export async function byMatches(
  model: ReaderModel,
  { passage, lexicon }: Pick<Query, "passage" | "lexicon">,
): Promise<Float32Array> {
  const { match } = (await model.answeringBatchOf([passage], lexicon)).input as ClozeInput;
  const { links } = match;
  const [mentions] = await model.device.run((step) => [match.featuresOn(step).mentions]);
  const scoreOf = (row: number): number =>
    WEIGHTS.reduce((sum, { column, weight }) => sum + weight * mentions[row * MENTION_FEATURES + column], 0);
  const scores = Float32Array.from(links.offsets.subarray(1), (end, at) =>
    logSumExp(Array.from(links.members.subarray(links.offsets[at], end), scoreOf)),
  );
  const total = logSumExp(scores);
  return scores.map((score) => score - total);
}
