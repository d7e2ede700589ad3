import type { BackendName } from "../runtime/addon.js";
import { Batcher } from "../serving/batcher.js";
import { type Bounds, byLength, longestFirst, type Sentence } from "./batch.js";

/** Runs sentences in batches of similar lengths, which concurrent calls share. */
export class SentenceBatcher<Result> {
  private readonly batcher: Batcher<Sentence, Result>;

  /** `run` gets no empty sentence, and the longest first. An empty sentence's result is `empty`'s. */
  constructor(
    backend: BackendName,
    private readonly most: Bounds,
    run: (sentences: readonly Sentence[]) => Promise<Result[]>,
    private readonly empty: () => Result,
  ) {
    this.batcher = new Batcher({
      backend,
      capacity: { items: most.sentences, tokens: most.tokens },
      tokensOf: ({ length }) => length,
      async run(sentences) {
        const order = longestFirst(sentences);
        const results = new Array<Result>(sentences.length);
        for (const [place, result] of (await run(pick(sentences, order))).entries()) results[order[place]] = result;
        return results;
      },
    });
  }

  async map(sentences: readonly Sentence[], signal?: AbortSignal): Promise<Result[]> {
    const groups = [...byLength(sentences, this.most)];
    const results = sentences.map(({ length }) => (length === 0 ? this.empty() : undefined));
    const batches = groups.map((group) => pick(sentences, group));
    let done = 0;
    for await (const batch of this.batcher.results(batches, signal)) {
      for (const [place, at] of groups[done++].entries()) results[at] = batch[place];
    }
    return results as Result[];
  }
}

function pick(sentences: readonly Sentence[], places: Iterable<number>): Sentence[] {
  return Array.from(places, (at) => sentences[at]);
}
