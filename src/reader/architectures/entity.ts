// The entity reader: the paper's network, this project's matcher, or the sum of both. docs/model.md has the equations.

import { z } from "zod";
import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import { option } from "../../errors.js";
import { add } from "../../nn/elementwise.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Tape } from "../../nn/tape.js";
import { optionError } from "../../options.js";
import type { Random } from "../../random.js";
import type { Architecture, Batch, Network, Prediction } from "../architecture.js";
import { countMentions, rowsOf } from "../cloze/batching.js";
import { buildBatch, type NetworkBatch } from "../entity/batch.js";
import { explain } from "../entity/explain.js";
import { EntityNetwork, type Scores } from "../entity/network.js";
import { type EntityDescription, partsOf, restore, store } from "../entity/stored.js";
import { ENTITY_DEFAULTS } from "../entity/variants.js";
import { MatchBatch } from "../match/batch.js";
import { Clues } from "../match/clues.js";
import { Matcher } from "../match/matcher.js";
import { countWords, stemsOf } from "../match/words.js";
import { lookUpRows, type SlotWords, WITH_SLOTS } from "../slots.js";

interface EntityWords extends SlotWords {
  readonly matching?: { readonly stems: Int32Array; readonly clues: Clues };
}

interface Input {
  readonly network?: NetworkBatch;
  readonly matcher?: MatchBatch;
}

/** Every question attends to every mention, and this many such links take the memory of a row. */
const LINKS_A_ROW = 16;

class EntityReader implements Network<EntityWords, Input> {
  /** Its checkpoints count batches of whole passages. */
  readonly trainingBudget = Number.POSITIVE_INFINITY;
  private readonly network?: EntityNetwork;
  private readonly matcher?: Matcher;

  constructor(
    parameters: Parameters,
    private readonly description: EntityDescription,
  ) {
    const { settings, vocabulary, wordTable } = description;
    if (settings.network !== false) {
      this.network = new EntityNetwork(parameters, vocabulary.tokens.length, settings.dim, partsOf(settings));
    }
    this.matcher = wordTable && new Matcher(parameters, { rateFactor: settings.matchRateFactor });
  }

  costOf(passage: Passage): number {
    return rowsOf(passage) + (passage.questions.length * countMentions(passage)) / LINKS_A_ROW;
  }

  async lookUp(lexicon: Lexicon): Promise<EntityWords> {
    const { vocabulary, wordTable } = this.description;
    const words = await lookUpRows(vocabulary, lexicon);
    if (!wordTable) return words;
    const stems = await stemsOf(lexicon, wordTable.normalization);
    return { ...words, matching: { stems, clues: new Clues(words.rows, wordTable.idf) } };
  }

  inputOf(passages: readonly Passage[], { rows, matching }: EntityWords, random?: Random): Input {
    const matcher = matching && new MatchBatch(passages, matching.stems, matching.clues);
    return { network: this.layOut(passages, rows, random), matcher };
  }

  predict(tape: Tape, { input, candidates }: Batch<Input>): Prediction {
    const dropout = (tape.training && this.description.settings.dropout) || 0;
    const network = input.network && this.network?.score(tape, input.network, candidates, dropout);
    const matcher = input.matcher && this.matcher?.score(tape, input.matcher);
    return {
      scores: network && matcher ? add(network.scores, matcher.scores) : ((network ?? matcher) as Scores).scores,
      explain: (passage) => explain(passage, network, matcher),
    };
  }

  private layOut(passages: readonly Passage[], rows: Int32Array, random?: Random): NetworkBatch | undefined {
    const { settings, vocabulary } = this.description;
    const draws = { training: random !== undefined, shuffle: settings.shuffleEntities ? random : undefined };
    return this.network && buildBatch(passages, { ...partsOf(settings), rows, slots: vocabulary.slots, ...draws });
  }
}

export const architecture: Architecture<EntityDescription> = {
  defaults: ENTITY_DEFAULTS,
  // The authors clip the summed loss's gradient at 10, and the loss here is the mean.
  paperPreset: (batch = 50) => ({
    variant: "full",
    dim: 300,
    epochs: 5,
    batch,
    optimizer: "rmsprop",
    rate: 1e-4,
    rateDecay: 0.5,
    dropout: 0.3,
    clip: 10 / batch,
    minCount: 1,
  }),
  ownSettings: { schema: { network: z.boolean(), matchRateFactor: z.number().positive() }, fixed: ["network"] },
  practises: (settings) => partsOf(settings).matchFeatures && settings.network !== false,

  async check(settings, vectors) {
    if (settings.network !== false) return WITH_SLOTS.check(settings, vectors);
    const without = option("network", false);
    if (!partsOf(settings).matchFeatures) {
      throw optionError("network", `the variant ${settings.variant} has nothing else. ${without} needs matched.`);
    }
    if (vectors !== undefined) throw optionError("vectors", `${without} has no embedding. Leave one of them out.`);
  },
  async create(settings, train, vectors) {
    const { description, ...start } = await WITH_SLOTS.create(settings, train, vectors);
    const wordTable = partsOf(settings).matchFeatures ? await countWords(train, description.vocabulary) : undefined;
    return { ...start, description: { ...description, wordTable } };
  },
  store,
  restore,
  build: (parameters, description) => new EntityReader(parameters, description),
};
