// What the three readers of Hermann et al. (2015) share: they read tokens as plain sequences, and pick an entity's slot.

import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import { dot, dropout, Embedding, type Tape, type Variable } from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Random } from "../../random.js";
import type { Architecture, Batch, Created, Network, Prediction } from "../architecture.js";
import type { ReaderSettings } from "../defaults.js";
import { lookUpRows, type SlotDescription, type SlotWords, WITH_SLOTS } from "../slots.js";
import { type Texts, textsOf } from "./texts.js";

/** A question's attention to this many tokens takes the memory of a row. */
export const LINKS_A_ROW = 64;

/** Gates that start open, like the large first embeddings, shorten the epochs that these readers spend at chance. */
const FORGET_BIAS = 2;

export const HERMANN = {
  ...WITH_SLOTS,
  // Slots in order of first mention take far less data to learn than shuffled ones.
  defaults: { dim: 32, batch: 32, optimizer: "muon", dropout: 0.1, patience: 5, shuffleEntities: false },
  async create(settings, train, vectors) {
    const created: Created<SlotDescription> = await WITH_SLOTS.create(settings, train, vectors);
    return {
      ...created,
      initialize(weights) {
        created.initialize?.(weights);
        for (const [name, { data }] of weights) {
          if (name.includes(".bias_hh")) data.fill(FORGET_BIAS, settings.dim, 2 * settings.dim);
        }
      },
    };
  },
} satisfies Partial<Architecture<SlotDescription>>;

export function hermannPreset(dropout: number): Partial<ReaderSettings> {
  const optimizer = { optimizer: "rmsprop", rate: 5e-5, clip: 0 } as const;
  return { dim: 256, epochs: 5, batch: 32, ...optimizer, dropout, minCount: 1, shuffleEntities: true };
}

/** p(a) ∝ exp(W(a) g), where each reader has its own g. */
export abstract class HermannReader implements Network<SlotWords, Texts> {
  private readonly embedding: Embedding;
  private readonly output: Embedding;

  protected constructor(
    model: Parameters,
    private readonly description: SlotDescription,
    outputSize: number,
  ) {
    const { vocabulary, settings } = description;
    this.embedding = new Embedding(model, "embedding", vocabulary.tokens.length, settings.dim, {
      initial: { normal: 1 },
    });
    const initial = { normal: 2 / Math.sqrt(outputSize) };
    this.output = new Embedding(model, "output", vocabulary.slots.length, outputSize, { initial });
  }

  abstract costOf(passage: Passage): number;

  /** g has a row for each question. Each of `attention` has a weight for every token that a question's passage has. */
  protected abstract read(tape: Tape, texts: Texts): { g: Variable; attention: readonly Variable[] };

  lookUp(lexicon: Lexicon): Promise<SlotWords> {
    return lookUpRows(this.description.vocabulary, lexicon);
  }

  inputOf(passages: readonly Passage[], words: SlotWords, random?: Random): Texts {
    return textsOf(passages, words, this.description, random);
  }

  predict(tape: Tape, { input, candidates }: Batch<Texts>): Prediction {
    const { g, attention } = this.read(tape, input);
    const scores = dot(this.output.apply(tape, input.candidateSlots), g, candidates);
    if (attention.length === 0) return { scores };
    const interpret = (passes: readonly Float32Array[]) => ({
      attention: passes[0].map((_, token) => passes.reduce((sum, pass) => sum + pass[token], 0) / passes.length),
    });
    return { scores, explain: () => ({ reads: attention, interpret }) };
  }

  protected embed(tape: Tape, rows: Int32Array): Variable {
    return dropout(this.embedding.apply(tape, rows), this.description.settings.dropout ?? 0);
  }
}
