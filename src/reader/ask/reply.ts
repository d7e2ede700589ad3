import { z } from "zod";
import type { GivenEntity } from "../../text/marked-text.js";
import type { Span } from "../../text/words.js";
import type { CandidateExplanation } from "../architecture.js";
import { type Familiarity, familiarityOf } from "../cloze/familiarity.js";
import { rankOfAnswer, spell } from "../cloze/spelling.js";
import type { ReaderModel } from "../model.js";
import { inspect } from "./inspect.js";
import { replayPooling } from "./pooling.js";
import type { Query } from "./query.js";

export interface AskOptions {
  /** The candidates, each a name or a list of its names. Without them, the text's English names are found. */
  readonly entities?: readonly GivenEntity[];
  /** How many candidates to return: by default, all. */
  readonly top?: number;
  /** Adds each candidate's state after each of its sentences, if the model has max-pooling. */
  readonly states?: boolean;
}

/** A sentence that mentions a candidate. A weight is null if the model lacks that part. */
export interface Evidence extends Span {
  readonly text: string;
  readonly mentions: readonly Span[];
  /** The network's attention. With the byway's, a candidate's add up to 1, unless the reply has `attended`. */
  readonly attention: number | null;
  /** The match features' attention. A candidate's add up to 1. */
  readonly match: number | null;
  /** The share of the elements of the candidate's final state that max-pooling took from this sentence. */
  readonly stateShare: number | null;
  /** With the option `states`: the candidate's state after this sentence. */
  readonly state?: readonly number[] | null;
}

/** A sentence, with the attention that a model pays to it and to each of its tokens. */
export interface AttendedSentence extends Span {
  readonly text: string;
  readonly attention: number;
  readonly tokens: readonly (Span & { readonly attention: number })[];
}

export interface RankedName {
  readonly name: string;
  readonly probability: number;
  /** The two parts of its log-probability, each less its mean over the candidates. */
  readonly networkScore: number | null;
  readonly matchScore: number | null;
  /** The network's attention to none of its sentences. */
  readonly byway: number | null;
  /** The best support first: by `match`, or without that by `attention`. */
  readonly sentences: readonly Evidence[];
}

export interface Reply extends Familiarity {
  readonly question: string;
  /** The most probable name. */
  readonly answer: string;
  /** The most probable first. */
  readonly candidates: readonly RankedName[];
  /** For a prepared question, the right answer's name. Null if it has none among its candidates. */
  readonly expected: string | null;
  /** Every sentence in order, if the model spreads one attention over the whole passage. They add up to 1. */
  readonly attended: readonly AttendedSentence[] | null;
  /** Given entities that the text does not mention, and that therefore do not compete. */
  readonly absent: readonly string[];
}

const name = z.string().regex(/\S/, "expected a name, got an empty one");
export const ASK_OPTIONS = {
  entities: z.array(z.union([name, z.array(name).min(1)], "expected a name or a list of names")).optional(),
  top: z.int().min(1).optional(),
  states: z.boolean().optional(),
};

export async function reply(model: ReaderModel, query: Query, { top, states }: AskOptions): Promise<Reply> {
  const { passage, lexicon, question, absent } = query;
  const { logProbabilities, attention, candidates: explained } = await inspect(model, passage, lexicon);
  const attended = attention ? attendedSentences(query, attention) : null;
  const shared = attended ? new Map(attended.map((sentence, at) => [at, sentence.attention])) : undefined;
  const mentions = mentionsByRank(query);
  const candidates = [...logProbabilities.keys()]
    .sort((a, b) => logProbabilities[b] - logProbabilities[a])
    .slice(0, top)
    .map((at): RankedName => {
      const rank = passage.questions[0].candidates?.[at] ?? at;
      const { networkScore = null, matchScore = null, byway = null, ...weights } = explained?.[at] ?? {};
      const name = spell(~rank, passage, lexicon);
      const sentences = evidenceOf(query, mentions[rank], { attention: shared, ...weights }, states);
      return { name, probability: Math.exp(logProbabilities[at]), networkScore, matchScore, byway, sentences };
    });
  const familiarity = await familiarityOf(model, { lexicon, passages: [passage] });
  const right = rankOfAnswer(passage.questions[0]);
  const expected = right === undefined ? null : spell(~right, passage, lexicon);
  return { question, answer: candidates[0].name, expected, candidates, attended, absent, ...familiarity };
}

/** A sentence's attention includes that to its <bos> and <eos>. */
function attendedSentences(query: Query, weights: Float32Array): AttendedSentence[] {
  const { sentenceOffsets } = query.passage;
  return query.sentences.map((tokens, sentence) => {
    const own = weights.subarray(sentenceOffsets[sentence], sentenceOffsets[sentence + 1]);
    return {
      ...sentenceOf(query, sentence),
      attention: own.reduce((sum, weight) => sum + weight),
      tokens: tokens.map(({ start, end }, at) => ({ start, end, attention: own[1 + at] })),
    };
  });
}

function sentenceOf({ text, sentences }: Query, sentence: number): Span & { text: string } {
  const tokens = sentences[sentence];
  const [start, end] = [tokens[0].start, tokens[tokens.length - 1].end];
  return { text: text.slice(start, end), start, end };
}

/** Each entity's mentions, by sentence. */
function mentionsByRank({ passage, sentences }: Query): Map<number, Span[]>[] {
  const byRank = passage.entities.map(() => new Map<number, Span[]>());
  sentences.forEach((spans, sentence) => {
    spans.forEach(({ start, end }, at) => {
      const token = passage.tokens[passage.sentenceOffsets[sentence] + 1 + at];
      if (token >= 0) return;
      if (!byRank[~token].has(sentence)) byRank[~token].set(sentence, []);
      byRank[~token].get(sentence)?.push({ start, end });
    });
  });
  return byRank;
}

function evidenceOf(
  query: Query,
  mentions: Map<number, Span[]>,
  explained: CandidateExplanation,
  withStates?: boolean,
): Evidence[] {
  const pooling = explained.pooling && replayPooling(explained.pooling);
  const sentences = [...mentions].map(([sentence, spans]): Evidence => {
    const [attention, match] = [explained.attention, explained.match].map((part) => part?.get(sentence) ?? null);
    const pooled = pooling?.get(sentence);
    const state = withStates && { state: pooled ? [...pooled.state] : null };
    return {
      ...sentenceOf(query, sentence),
      mentions: spans,
      attention,
      match,
      stateShare: pooled?.share ?? null,
      ...state,
    };
  });
  const support = ({ match, attention }: Evidence): number => match ?? attention ?? 0;
  return sentences.sort((a, b) => support(b) - support(a));
}
