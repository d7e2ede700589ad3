// The span reader, which answers with any stretch of a text or with nothing. docs/span-model.md has its equations.

import { z } from "zod";
import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import { add, crossEntropy, logSumExp, scale, type Tape, type Variable } from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Random } from "../../random.js";
import { atOnce, inTurns } from "../../turns.js";
import type { Architecture, Batch, Network, Prediction } from "../architecture.js";
import { type ClozeInput, type ClozeWords, clozeInput, lookUpWords, textsIn } from "../span/cloze.js";
import { ClozeHead } from "../span/cloze-head.js";
import { ADAPTING_DEFAULTS, ADAPTING_RATES, EPOCHS, SPAN_DEFAULTS, SPAN_RATES } from "../span/defaults.js";
import { SpanNetwork } from "../span/network.js";
import { create, restore, type SpanDescription, store } from "../span/stored.js";
import { checkVectorSize } from "../span/vocabulary.js";

/** The memory of a token, in rows of one BiLSTM. */
const ROWS_A_TOKEN = 3;
/** The share of a run over which the rate rises. Then it falls in a line to zero. */
const WARM_UP = 0.02;

/** On a cloze question it reads the blank as a word, and the `matched` reader's features have their say. */
class SpanReader implements Network<ClozeWords, ClozeInput> {
  readonly update = { weightDecay: 0.05, betas: [0.9, 0.98] } as const;
  readonly spans: SpanNetwork;
  private readonly head: ClozeHead;

  constructor(
    model: Parameters,
    private readonly description: SpanDescription,
  ) {
    const { settings, vocabulary } = description;
    this.spans = new SpanNetwork(model, vocabulary, { dim: settings.dim, maxPooling: settings.maxPooling ?? true });
    this.head = new ClozeHead(model, settings.matchRateFactor);
  }

  /** It reads the passage again for each question. */
  costOf({ tokens, questions }: Passage): number {
    return ROWS_A_TOKEN * questions.reduce((sum, question) => sum + tokens.length + question.tokens.length, 0);
  }

  lookUp(lexicon: Lexicon): Promise<ClozeWords> {
    return lookUpWords(lexicon, this.description.vocabulary);
  }

  inputOf(passages: readonly Passage[], words: ClozeWords, random?: Random): ClozeInput {
    return atOnce(clozeInput(passages, words, random?.uint32()));
  }

  inputInTurns(passages: readonly Passage[], words: ClozeWords): Promise<ClozeInput> {
    return inTurns(clozeInput(passages, words));
  }

  predict(tape: Tape, { input }: Batch<ClozeInput>): Prediction {
    return { scores: this.head.score(tape, this.read(tape, input), input.match) };
  }

  /** The network must also answer alone, or it would leave to the features what they do well enough. */
  loss(tape: Tape, { input, answers, candidates }: Batch<ClozeInput>): Variable {
    const read = this.read(tape, input);
    const [alone, together] = [read, this.head.score(tape, read, input.match)].map((scores) =>
      crossEntropy(scores, answers, { sequences: candidates }),
    );
    return add(together, alone);
  }

  rateFactor(epochs: number): number {
    const done = epochs / (this.description.settings.epochs ?? 1);
    return Math.min(0.1 + done / WARM_UP, 1 - done);
  }

  /** Each candidate's log-probability by the network alone, summed over its mentions. */
  private read(tape: Tape, { spans, mentions }: ClozeInput): Variable {
    const { starts, ends } = this.spans.score(tape, spans, this.description.settings.dropout);
    return logSumExp(scale(add(starts, ends), 0.5), mentions);
  }
}

export const architecture: Architecture<SpanDescription> = {
  defaults: SPAN_DEFAULTS,
  rates: SPAN_RATES,
  adapting: { defaults: ADAPTING_DEFAULTS, rates: ADAPTING_RATES },
  epochsFor(questions, isAdapting) {
    const { least, most, examples } = isAdapting ? EPOCHS.adapting : EPOCHS.fresh;
    return Math.min(Math.max(Math.ceil(examples / questions), least), most);
  },
  ownSettings: {
    schema: { maxPooling: z.boolean(), unanswerable: z.number().min(0).max(1), matchRateFactor: z.number().positive() },
    fixed: ["maxPooling"],
  },
  check: (_, vectors) => checkVectorSize(vectors),
  create: (settings, train, vectors) => create(settings, textsIn(train), vectors),
  store,
  restore,
  build: (model, description) => new SpanReader(model, description),
};
