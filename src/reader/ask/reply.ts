import { z } from "zod";
import { SIGNAL_OPTION } from "../../option-types.js";
import type { CallOptions } from "../../serving/loaded-model.js";
import type { GivenEntity } from "../../text/marked-text.js";
import type { Span } from "../../text/words.js";
import type { Familiarity } from "../cloze/familiarity.js";
import type { Place } from "../search/document.js";

export interface ThresholdOption {
  /** The least probability at which the best candidate is the answer, in place of the default rule. 0 always answers. */
  readonly threshold?: number;
}

export interface AskOptions extends CallOptions, ThresholdOption {
  /** The only candidates, each a name or a list of its names. */
  readonly entities?: readonly GivenEntity[];
  /** How many candidates to return: by default, all. */
  readonly top?: number;
  /** Adds each candidate's state after each of its sentences, if the model is an entity reader with max-pooling. */
  readonly states?: boolean;
}

/** A sentence that mentions a candidate. A weight is null if the model lacks that part. */
export interface Evidence extends Place {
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

/** A candidate, with the place of its best mention. */
export interface RankedName extends Place {
  readonly name: string;
  readonly probability: number;
  /** The sentence of that mention. */
  readonly sentence: string;
  /** The two parts of its log-probability, each less its mean over the candidates. */
  readonly networkScore: number | null;
  readonly matchScore: number | null;
  /** The network's attention to none of its sentences. */
  readonly byway: number | null;
  /** The best support first. */
  readonly sentences: readonly Evidence[];
}

export interface ReadPassage extends Place {
  readonly text: string;
  /** That it holds the answer. */
  readonly probability: number;
}

export interface Reply extends Familiarity {
  readonly question: string;
  /** The most probable candidate, or null if the reader abstains. */
  readonly answer: string | null;
  /** The chance that the text has no answer. Null if the reader cannot tell. */
  readonly noAnswer: number | null;
  /** The most probable first. There is at least one, also when `answer` is null. */
  readonly candidates: readonly RankedName[];
  /** Those that a span reader read, the most probable first. */
  readonly passages: readonly ReadPassage[] | null;
  /** For a prepared question, the right answer. Null if it has none among its candidates. */
  readonly expected: string | null;
  /** Every sentence in order, if the model spreads one attention over the whole passage. They add up to 1. */
  readonly attended: readonly AttendedSentence[] | null;
  /** Given entities that the text does not mention, and that therefore do not compete. */
  readonly absent: readonly string[];
  /** Whether a span reader takes the text for another language than its own. */
  readonly unknownLanguage: boolean | null;
  /** How many of the folders' files were not read, by their ending, "no ending" or "unreadable". */
  readonly skipped: Readonly<Record<string, number>>;
}

export const THRESHOLD_OPTION = { threshold: z.number().min(0).max(1).optional() };

const name = z.string().regex(/\S/, "expected a name, got an empty one");
export const ASK_OPTIONS = {
  entities: z.array(z.union([name, z.array(name).min(1)], "expected a name or a list of names")).optional(),
  top: z.int().min(1).optional(),
  states: z.boolean().optional(),
  ...THRESHOLD_OPTION,
  ...SIGNAL_OPTION,
};

/** A candidate that stands at the first mention in the first of its sentences. */
export function placed(name: string, probability: number, sentences: readonly Evidence[]): RankedName {
  const [{ text: sentence, mentions, document, file, line: firstLine, message, start: offset }] = sentences;
  const [{ start, end }] = mentions;
  const line = firstLine + (sentence.slice(0, start - offset).match(/\r\n?|\n/g)?.length ?? 0);
  return {
    name,
    probability,
    start,
    end,
    document,
    file,
    line,
    message,
    sentence,
    networkScore: null,
    matchScore: null,
    byway: null,
    sentences,
  };
}
