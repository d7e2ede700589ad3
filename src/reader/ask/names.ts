// The reply of a reader that chooses among a text's names.

import type { Span } from "../../text/words.js";
import type { CandidateExplanation } from "../architecture.js";
import { familiarityOf } from "../cloze/familiarity.js";
import { rankOfAnswer, spell } from "../cloze/spelling.js";
import type { ReaderModel } from "../model.js";
import type { Excerpt } from "./excerpt.js";
import { type Inspection, inspect } from "./inspect.js";
import { replayPooling } from "./pooling.js";
import type { Query } from "./query.js";
import { type AskOptions, type AttendedSentence, type Evidence, placed, type RankedName, type Reply } from "./reply.js";

/** `excerpt` has the query's text. */
export async function replyWithName(
  model: ReaderModel,
  query: Query,
  excerpt: Excerpt,
  options: AskOptions,
): Promise<Reply> {
  const { passage, lexicon, question, absent } = query;
  const inspection = await inspect(model, passage, lexicon);
  const candidates = rankNames(query, excerpt, inspection, options);
  const right = rankOfAnswer(passage.questions[0]);
  return {
    question,
    answer: candidates[0].probability < (options.threshold ?? 0) ? null : candidates[0].name,
    noAnswer: null,
    expected: right === undefined ? null : spell(~right, passage, lexicon),
    candidates,
    passages: null,
    attended: inspection.attention && excerpt.isWhole ? attendedSentences(query, inspection.attention) : null,
    absent,
    ...(await familiarityOf(model, { lexicon, passages: [passage] })),
    unknownLanguage: null,
    skipped: {},
  };
}

export function rankNames(
  query: Query,
  excerpt: Excerpt,
  { logProbabilities, attention, candidates: explained }: Inspection,
  { top, states }: AskOptions,
): RankedName[] {
  const { passage, lexicon } = query;
  const shared =
    attention && new Map(attendedSentences(query, attention).map((sentence, at) => [at, sentence.attention]));
  const mentions = mentionsByRank(query);
  return [...logProbabilities.keys()]
    .sort((a, b) => logProbabilities[b] - logProbabilities[a])
    .slice(0, top)
    .map((at): RankedName => {
      const rank = passage.questions[0].candidates?.[at] ?? at;
      const { networkScore = null, matchScore = null, byway = null, ...weights } = explained?.[at] ?? {};
      const sentences = evidenceOf(query, excerpt, mentions[rank], { attention: shared, ...weights }, states);
      const name = spell(~rank, passage, lexicon);
      return { ...placed(name, Math.exp(logProbabilities[at]), sentences), networkScore, matchScore, byway };
    });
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
  excerpt: Excerpt,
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
      ...excerpt.restore(sentenceOf(query, sentence), spans),
      attention,
      match,
      stateShare: pooled?.share ?? null,
      ...state,
    };
  });
  const support = ({ match, attention }: Evidence): number => match ?? attention ?? 0;
  return sentences.sort((a, b) => support(b) - support(a));
}
