// Puts a question to passages, in batches that concurrent calls share.

import { throwIfAborted } from "../../errors.js";
import { checkLimit } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import { Tape } from "../../nn/tape.js";
import { Batcher } from "../../serving/batcher.js";
import type { ReaderModel } from "../model.js";
import type { RankedPassage, TextPassage } from "../search/prepared-text.js";
import { batchOf, type Inquiry } from "./batch.js";
import { likeliestSpans, logSumExp, type ScoredSpan } from "./decode.js";
import type { SpanNetwork } from "./network.js";
import { Paragraph } from "./paragraph.js";
import { questionWords, type Tokens, tokenize } from "./tokens.js";

/** Log-probabilities of being the answer's start and its end. */
type Pointers = Readonly<Record<"starts" | "ends", Float32Array>>;

/** What one passage says to a question. Its pointers are for the tokens, given that it has the answer. */
export interface Reading extends RankedPassage, Pointers {
  readonly tokens: Tokens;
  /** The log-odds of an answer in it against the byway. */
  readonly odds: number;
  readonly spans: readonly ScoredSpan[];
}

const SPANS_A_PASSAGE = 12;
/** A CPU is at its full speed with this many tokens a thread, and its caches still hold them. */
const BATCH_TOKENS = { aThread: 2048, most: 1 << 16 };

/** A span model at work. */
export class PassageReader {
  private static readonly all = new WeakMap<ReaderModel, PassageReader>();
  readonly batchTokens: number;
  private readonly batcher: Batcher<Inquiry, Pointers>;
  private readonly tokenized = new WeakMap<TextPassage, { tokens: Tokens; paragraph: Paragraph } | null>();

  /** Undefined for a model that only fills blanks. */
  static of(model: ReaderModel): PassageReader | undefined {
    const { spans } = model.network;
    if (spans && !PassageReader.all.has(model)) PassageReader.all.set(model, new PassageReader(model, spans));
    return PassageReader.all.get(model);
  }

  private constructor(
    readonly model: ReaderModel,
    private readonly network: SpanNetwork,
  ) {
    const { backend, threads } = model.device.settings;
    this.batchTokens = Math.min(
      backend === "cpu" ? threads * BATCH_TOKENS.aThread : Number.POSITIVE_INFINITY,
      BATCH_TOKENS.most,
    );
    this.batcher = new Batcher({
      backend,
      capacity: { items: this.batchTokens, tokens: this.batchTokens },
      tokensOf: ({ paragraph, question }) => paragraph.words.length + question.length,
      run: (inquiries) => this.run(inquiries),
    });
  }

  wordsOf(question: string): Inquiry["question"] {
    checkLimit(question.length, LIMITS.sentenceCharacters, "characters in a question", "Shorten it.");
    const words = questionWords(question, this.network.vocabulary.words);
    checkLimit(words.length - 1, LIMITS.sentenceTokens, "tokens in a question", "Shorten it.");
    return words;
  }

  /** Null for a passage without a token. */
  tokensOf(passage: TextPassage): { tokens: Tokens; paragraph: Paragraph } | null {
    let known = this.tokenized.get(passage);
    if (known === undefined) {
      const tokens = tokenize(passage.text, this.network.vocabulary.words);
      known = tokens.words.length > 0 ? { tokens, paragraph: new Paragraph(tokens.words) } : null;
      this.tokenized.set(passage, known);
    }
    return known;
  }

  /** For each passage, which must have a token: the byway, and then its tokens. */
  point(passages: readonly RankedPassage[], text: string, signal?: AbortSignal): Promise<Pointers[]> {
    const question = this.wordsOf(text);
    const inquiries = passages.map(({ passage }) => ({
      paragraph: this.tokensOf(passage)?.paragraph as Paragraph,
      question,
    }));
    return this.batcher.submit(inquiries, signal);
  }

  private async run(inquiries: readonly Inquiry[]): Promise<Pointers[]> {
    const longestFirst = inquiries.toSorted((a, b) => b.paragraph.words.length - a.paragraph.words.length);
    const batch = batchOf(longestFirst, this.network.vocabulary);
    const [starts, ends] = await this.model.device.run((step) => {
      const scores = this.network.score(new Tape(step), batch);
      return [scores.starts.value, scores.ends.value];
    });
    const { offsets } = batch.choices;
    const own = (scores: Float32Array, at: number): Float32Array => scores.subarray(offsets[at], offsets[at + 1]);
    const results = new Map(
      longestFirst.map((inquiry, at) => [inquiry, { starts: own(starts, at), ends: own(ends, at) }]),
    );
    return inquiries.map((inquiry) => results.get(inquiry) as Pointers);
  }
}

/** Several readers read as one, by the mean of their probabilities. Passages without a token are left out. */
export async function read(
  readers: readonly PassageReader[],
  ranked: readonly RankedPassage[],
  question: string,
  signal?: AbortSignal,
): Promise<Reading[]> {
  const passages = ranked.filter(({ passage }) => readers[0].tokensOf(passage));
  if (passages.length === 0) return [];
  const opinions = await Promise.all(readers.map((reader) => reader.point(passages, question, signal)));
  throwIfAborted(signal);
  return passages.map(({ passage, score }, at) => {
    const tokens = readers[0].tokensOf(passage)?.tokens as Tokens;
    const [starts, ends] = (["starts", "ends"] as const).map((side) =>
      withoutByway(opinions.map((one) => one[at][side])),
    );
    const spans = likeliestSpans(tokens, starts.scores, ends.scores, SPANS_A_PASSAGE);
    return {
      passage,
      score,
      tokens,
      starts: starts.scores,
      ends: ends.scores,
      odds: (starts.odds + ends.odds) / 2,
      spans,
    };
  });
}

function withoutByway(opinions: readonly Float32Array[]): { odds: number; scores: Float32Array } {
  const summed =
    opinions.length === 1 ? opinions[0] : opinions[0].map((_, at) => logSumExp(opinions.map((one) => one[at])));
  const scores = summed.subarray(1);
  const total = logSumExp(scores);
  for (let at = 0; at < scores.length; at++) scores[at] -= total;
  return { odds: total - summed[0], scores };
}
