// The span reader, which answers with any stretch of a text or with nothing. docs/model.md has its equations.

import { z } from "zod";
import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import { add, logSumExp, multiply, scale, type Tape, Vector } from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { Random } from "../../random.js";
import { atOnce, inTurns } from "../../turns.js";
import type { Architecture, Batch, Network, Prediction } from "../architecture.js";
import { Matcher } from "../match/matcher.js";
import { type ClozeInput, type ClozeWords, clozeInput, lookUpWords, textsIn } from "../span/cloze.js";
import { SPAN_DEFAULTS } from "../span/defaults.js";
import { SpanNetwork } from "../span/network.js";
import { create, restore, type SpanDescription, store } from "../span/stored.js";

/** The memory of a token, in rows of one BiLSTM. */
const ROWS_A_TOKEN = 3;
/** The share of a run over which the rate rises. Then it falls in a line to zero. */
const WARM_UP = 0.02;

/** On a cloze question it reads the blank as a word, and the `matched` reader's features have their say. */
class SpanReader implements Network<ClozeWords, ClozeInput> {
  readonly update = { weightDecay: 0.05, betas: [0.9, 0.98] } as const;
  readonly spans: SpanNetwork;
  private readonly matcher: Matcher;
  private readonly trust: Vector;

  constructor(
    model: Parameters,
    private readonly description: SpanDescription,
  ) {
    const { settings, vocabulary } = description;
    const rateFactor = settings.matchRateFactor;
    this.spans = new SpanNetwork(model, vocabulary, { dim: settings.dim, maxPooling: settings.maxPooling ?? true });
    this.matcher = new Matcher(model, { rateFactor, hidden: false, silent: true });
    this.trust = new Vector(model, "trust", 1, { initial: 1, rateFactor });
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
    const { starts, ends } = this.spans.score(tape, input.spans, this.description.settings.dropout);
    const read = multiply(logSumExp(scale(add(starts, ends), 0.5), input.mentions), this.trust.on(tape));
    return { scores: add(read, this.matcher.score(tape, input.match).scores) };
  }

  rateFactor(epochs: number): number {
    const done = epochs / (this.description.settings.epochs ?? 1);
    return Math.min(0.1 + done / WARM_UP, 1 - done);
  }
}

export const architecture: Architecture<SpanDescription> = {
  defaults: SPAN_DEFAULTS,
  rates: { muon: 6e-3, adam: 3e-3 },
  ownSettings: {
    schema: { maxPooling: z.boolean(), unanswerable: z.number().min(0).max(1), matchRateFactor: z.number().positive() },
    fixed: ["maxPooling"],
  },
  create: (settings, train, vectors) => create(settings, textsIn(train), vectors),
  createForSpans: create,
  store,
  restore,
  build: (model, description) => new SpanReader(model, description),
};
