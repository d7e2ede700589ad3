// The attention behind finished translations. A pass of its own finds it, so that the search carries none.

import { throwIfAborted } from "../errors.js";
import { compact } from "../nn/columns.js";
import { Tape } from "../nn/tape.js";
import { pipeline } from "../runtime/pipeline.js";
import { batchOf, type EncodedPair, inBatches } from "./batch.js";
import type { TranslatorModel } from "./model.js";

/** For each token of a target, its weights on the tokens of the source. */
export type Attention = readonly Float32Array[];

const BATCH = { sentences: 256, tokens: 4096 };

export async function attentionOf(
  { device, network, settings }: TranslatorModel,
  pairs: readonly EncodedPair[],
  signal?: AbortSignal,
): Promise<Attention[]> {
  if (settings.attention === "none") {
    return pairs.map(([{ length }, target]) => Array(target.length).fill(new Float32Array(length).fill(1 / length)));
  }
  const results = new Array<Attention>(pairs.length);
  const batches = pipeline(inBatches(pairs, BATCH), async (group) => {
    const batch = batchOf(Array.from(group, (at) => pairs[at]));
    const lists = await device.run((step) =>
      network.follow(new Tape(step), batch).weights.map((list) => compact(list).value),
    );
    const used = lists.map(() => 0);
    for (const place of batch.places) {
      const [source, target] = pairs[group[place]];
      const rows = Array.from({ length: target.length + 1 }, (_, time) => {
        const list = settings.feedContext ? time : 0;
        used[list] += source.length;
        return lists[list].subarray(used[list] - source.length, used[list]);
      });
      results[group[place]] = rows.slice(0, -1); // less that of <eos>
    }
  });
  for await (const _ of batches) throwIfAborted(signal);
  return results;
}
