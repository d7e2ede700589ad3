import { z } from "zod";
import type { GivenEntity } from "../../text/marked-text.js";
import type { Span } from "../../text/words.js";
import type { CandidateExplanation } from "../architecture.js";
import { type Familiarity, familiarityOf } from "../cloze/familiarity.js";
import type { ReaderModel } from "../model.js";
import { inspect } from "./inspect.js";
import type { Query } from "./query.js";

export interface AskOptions {
  /** The candidates, each a name or a list of its names. Without them, the text's English names are found. */
  readonly entities?: readonly GivenEntity[];
  /** How many candidates to return: by default, all. */
  readonly top?: number;
}

/** A sentence that mentions a candidate. A weight is null if the model lacks that part. */
export interface Evidence extends Span {
  readonly text: string;
  readonly mentions: readonly Span[];
  /** The network's attention. With the byway's, a candidate's add up to 1. */
  readonly attention: number | null;
  /** The match features' attention. A candidate's add up to 1. */
  readonly match: number | null;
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
  /** Given entities that the text does not mention, and that therefore do not compete. */
  readonly absent: readonly string[];
}

const name = z.string().regex(/\S/, "expected a name, got an empty one");
export const ASK_OPTIONS = {
  entities: z.array(z.union([name, z.array(name).min(1)], "expected a name or a list of names")).optional(),
  top: z.int().min(1).optional(),
};

export async function reply(model: ReaderModel, query: Query, top?: number): Promise<Reply> {
  const { passage, lexicon, question, absent } = query;
  const { logProbabilities, candidates: explained } = await inspect(model, passage, lexicon);
  const mentions = mentionsByRank(query);
  const candidates = [...logProbabilities.keys()]
    .sort((a, b) => logProbabilities[b] - logProbabilities[a])
    .slice(0, top)
    .map((at): RankedName => {
      const rank = passage.questions[0].candidates?.[at] ?? at;
      const { networkScore = null, matchScore = null, byway = null, ...weights } = explained?.[at] ?? {};
      const name = passage.names?.[rank] ?? passage.entities[rank];
      const sentences = evidenceOf(query, mentions[rank], weights);
      return { name, probability: Math.exp(logProbabilities[at]), networkScore, matchScore, byway, sentences };
    });
  const familiarity = await familiarityOf(model, { lexicon, passages: [passage] });
  return { question, answer: candidates[0].name, candidates, absent, ...familiarity };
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

function evidenceOf(query: Query, mentions: Map<number, Span[]>, weights: CandidateExplanation): Evidence[] {
  const sentences = [...mentions].map(([sentence, spans]): Evidence => {
    const tokens = query.sentences[sentence];
    const [start, end] = [tokens[0].start, tokens[tokens.length - 1].end];
    const [attention, match] = [weights.attention, weights.match].map((part) => part?.get(sentence) ?? null);
    return { text: query.text.slice(start, end), start, end, mentions: spans, attention, match };
  });
  const support = ({ match, attention }: Evidence): number => match ?? attention ?? 0;
  return sentences.sort((a, b) => support(b) - support(a));
}
