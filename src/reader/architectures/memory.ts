// The window memory of Hill et al. (2016), with their self-supervision and their exclusion of co-occurrences.

import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import {
  add,
  dot,
  dropout,
  Embedding,
  gather,
  groups,
  logSoftmax,
  logSumExp,
  maxOver,
  mean,
  Sequences,
  scale,
  type Tape,
  type Variable,
} from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Random } from "../../random.js";
import { countUp } from "../../runtime/groups.js";
import type { Architecture, Batch, Network, Prediction } from "../architecture.js";
import { countMentions, rowsOf } from "../cloze/batching.js";
import { linksOf, type MentionLinks } from "../quoted/mention-links.js";
import { type Text, textsOf } from "../quoted/texts.js";
import { lookUpRows, type SlotDescription, type SlotWords, WITH_SLOTS } from "../slots.js";

const PLACES = [-2, -1, 0, 1, 2];
/** Leaves a memory no probability, and its logarithm finite. */
const EXCLUDED = -1e4;

type Input = MentionLinks & { readonly passages: Text; readonly questions: Text };

class MemoryReader implements Network<SlotWords, Input> {
  private readonly tables: readonly Embedding[];

  constructor(
    model: Parameters,
    private readonly description: SlotDescription,
  ) {
    const { vocabulary, settings } = description;
    this.tables = PLACES.map(
      (_, at) => new Embedding(model, `embedding.${at}`, vocabulary.tokens.length, settings.dim),
    );
  }

  costOf(passage: Passage): number {
    return rowsOf(passage) + (passage.questions.length * countMentions(passage)) / 8;
  }

  lookUp(lexicon: Lexicon): Promise<SlotWords> {
    return lookUpRows(this.description.vocabulary, lexicon);
  }

  inputOf(passages: readonly Passage[], words: SlotWords, random?: Random): Input {
    return { ...textsOf(passages, words, this.description, random), ...linksOf(passages) };
  }

  predict(tape: Tape, { input }: Batch<Input>): Prediction {
    const penalties = Float32Array.from(input.named, (named) => named * EXCLUDED);
    const weights = logSoftmax(add(this.match(tape, input), tape.constant(penalties)), input.byQuestion);
    const interpret = ([logWeights]: readonly Float32Array[]) => {
      const attention = new Float32Array(input.passages.rows.length);
      for (const [link, mention] of input.links.entries())
        attention[input.mentions[mention]] = Math.exp(logWeights[link]);
      return { attention };
    };
    return { scores: logSumExp(weights, input.byCandidate), explain: () => ({ reads: [weights], interpret }) };
  }

  /** No window is labelled, so the answer's best one stands for it. */
  loss(tape: Tape, { input, candidates, answers }: Batch<Input>): Variable {
    const { byCandidate, byQuestion } = input;
    const right = Array.from(answers, (answer, question) => candidates.offsets[question] + answer);
    const windows = groups(right.map((at) => countUp(byCandidate.lengthOf(at), byCandidate.offsets[at])));
    return scale(mean(maxOver(logSoftmax(this.match(tape, input), byQuestion), windows)), -1);
  }

  private match(tape: Tape, { passages, questions, mentions, blanks, links, byQuestion }: Input): Variable {
    return dot(
      gather(this.windows(tape, passages, mentions), links),
      this.windows(tape, questions, blanks),
      byQuestion,
    );
  }

  /** A place beyond the text's ends adds nothing. */
  private windows(tape: Tape, { rows, sequences: { owners } }: Text, centres: Int32Array): Variable {
    const parts = PLACES.map((place, at) => {
      const within = (centre: number): boolean => owners[centre + place] === owners[centre];
      const words = centres.filter(within).map((centre) => rows[centre + place]);
      return this.tables[at].apply(tape, words, new Sequences(centres.map((centre) => Number(within(centre)))));
    });
    return dropout(
      parts.reduce((sum, part) => add(sum, part)),
      this.description.settings.dropout ?? 0,
    );
  }
}

export const architecture: Architecture<SlotDescription> = {
  ...WITH_SLOTS,
  defaults: { batch: 32, dropout: 0.1 },
  rates: { adam: 3e-3 },
  paperPreset: () => ({
    dim: 300,
    epochs: 5,
    batch: 1,
    optimizer: "sgd",
    rate: 0.025,
    clip: 0,
    dropout: 0,
    minCount: 1,
  }),
  build: (model, description) => new MemoryReader(model, description),
};
