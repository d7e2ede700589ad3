// Puts a question to passages, in batches that concurrent calls share.

import { throwIfAborted } from "../../errors.js";
import { checkLimit } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import { Tape } from "../../nn/tape.js";
import type { BackendName } from "../../runtime/addon.js";
import { Batcher } from "../../serving/batcher.js";
import type { ReaderModel } from "../model.js";
import type { RankedPassage, TextPassage } from "../search/prepared-text.js";
import { batchOf, type Inquiry } from "./batch.js";
import { likeliestSpans, logSumExp, type ScoredSpan } from "./decode.js";
import { isUnknownLanguage } from "./language.js";
import type { SpanNetwork } from "./network.js";
import { Paragraph } from "./paragraph.js";
import { questionWords, type Tokens, tokenize } from "./tokens.js";

/** Log-probabilities of being the answer's start and its end. */
type Pointers = Readonly<Record<"starts" | "ends", Float32Array>>;

/** All that a reader knows of a passage before any question. */
interface Tokenized {
  readonly tokens: Tokens;
  readonly paragraph: Paragraph;
  readonly unknownLanguage: boolean;
}

/** A question, and the passages that may answer it. */
export interface Search {
  readonly question: string;
  readonly passages: readonly RankedPassage[];
}

/** What one passage says to a question. Its pointers are for the tokens, given that it has the answer. */
export interface Reading extends RankedPassage, Pointers, Omit<Tokenized, "paragraph"> {
  /** The log-odds of an answer in it against the byway. */
  readonly odds: number;
  readonly spans: readonly ScoredSpan[];
}

const SPANS_A_PASSAGE = 12;
/** One thread of a CPU is at its full speed with this many, and each takes a batch of its own. */
const BATCH_TOKENS: Record<BackendName, number> = { cpu: 2048, cuda: 1 << 16 };

/** A span model at work. */
export class PassageReader {
  private static readonly all = new WeakMap<ReaderModel, PassageReader>();
  readonly batchTokens: number;
  readonly lanes: number;
  private readonly batcher: Batcher<Inquiry, Pointers>;
  private readonly tokenized = new WeakMap<TextPassage, Tokenized | null>();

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
    this.lanes = backend === "cpu" ? threads : 0;
    this.batchTokens = BATCH_TOKENS[backend];
    this.batcher = new Batcher({
      backend,
      lanes: this.lanes,
      capacity: { items: this.batchTokens, tokens: this.batchTokens },
      tokensOf: ({ paragraph, question }) => paragraph.words.length + question.length,
      run: (inquiries, inLane) => this.run(inquiries, inLane),
    });
  }

  wordsOf(question: string): Inquiry["question"] {
    checkLimit(question.length, LIMITS.sentenceCharacters, "characters in a question", "Shorten it.");
    const words = questionWords(question, this.network.vocabulary.words);
    checkLimit(words.length - 1, LIMITS.sentenceTokens, "tokens in a question", "Shorten it.");
    return words;
  }

  /** Null for a passage without a token. */
  tokensOf(passage: TextPassage): Tokenized | null {
    let known = this.tokenized.get(passage);
    if (known === undefined) {
      const tokens = tokenize(passage.text, this.network.vocabulary.words);
      const { words } = tokens;
      known =
        words.length > 0
          ? { tokens, paragraph: new Paragraph(words), unknownLanguage: isUnknownLanguage(words) }
          : null;
      this.tokenized.set(passage, known);
    }
    return known;
  }

  /** For each passage of each search, which must have a token: the byway, and then its tokens. */
  point(searches: readonly Search[], signal?: AbortSignal): Promise<Pointers[]> {
    const inquiries: Inquiry[] = [];
    for (const { question: text, passages } of searches) {
      const question = this.wordsOf(text);
      for (const { passage } of passages) {
        inquiries.push({ paragraph: this.tokensOf(passage)?.paragraph as Paragraph, question });
      }
    }
    return this.batcher.submitInParts(inquiries, signal);
  }

  private async run(inquiries: readonly Inquiry[], inLane: boolean): Promise<Pointers[]> {
    const lengths = inquiries.map(({ paragraph }) => paragraph.words.length);
    const longestFirst = lengths.map((_, at) => at).sort((a, b) => lengths[b] - lengths[a]);
    const batch = batchOf(
      longestFirst.map((at) => inquiries[at]),
      this.network.vocabulary,
    );
    const { offsets } = batch.choices;
    const [starts, ends] = await this.model.device.run((step) => {
      step.inLane = inLane;
      const scores = this.network.score(new Tape(step), batch);
      return [scores.starts.value, scores.ends.value];
    });
    const results = new Array<Pointers>(inquiries.length);
    longestFirst.forEach((given, at) => {
      results[given] = {
        starts: starts.subarray(offsets[at], offsets[at + 1]),
        ends: ends.subarray(offsets[at], offsets[at + 1]),
      };
    });
    return results;
  }
}

/**
 * Several readers read as one, by the mean of their probabilities. Passages without a token are left out. Each
 * search's readings go straight to `conclude`, so that a large batch does not keep them all.
 */
export async function read<Conclusion>(
  readers: readonly PassageReader[],
  searches: readonly Search[],
  conclude: (readings: Reading[], search: number) => Conclusion,
  signal?: AbortSignal,
): Promise<Conclusion[]> {
  const readable = searches.map(({ question, passages }) => ({
    question,
    passages: passages.filter(({ passage }) => readers[0].tokensOf(passage)),
  }));
  const opinions = await Promise.all(readers.map((reader) => reader.point(readable, signal)));
  throwIfAborted(signal);
  let next = 0;
  const readingOf = ({ passage, score }: RankedPassage): Reading => {
    const at = next++;
    const { tokens, unknownLanguage } = readers[0].tokensOf(passage) as Tokenized;
    const starts = withoutByway(opinions.map((one) => one[at].starts));
    const ends = withoutByway(opinions.map((one) => one[at].ends));
    const spans = likeliestSpans(tokens, starts.scores, ends.scores, SPANS_A_PASSAGE);
    const odds = (starts.odds + ends.odds) / 2;
    return { passage, score, tokens, unknownLanguage, starts: starts.scores, ends: ends.scores, odds, spans };
  };
  return readable.map(({ passages }, search) => conclude(passages.map(readingOf), search));
}

function withoutByway(opinions: readonly Float32Array[]): { odds: number; scores: Float32Array } {
  const summed =
    opinions.length === 1 ? opinions[0] : opinions[0].map((_, at) => logSumExp(opinions.map((one) => one[at])));
  const scores = summed.subarray(1);
  const total = logSumExp(scores);
  for (let at = 0; at < scores.length; at++) scores[at] -= total;
  return { odds: total - summed[0], scores };
}
