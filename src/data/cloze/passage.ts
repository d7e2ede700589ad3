// Passages as they are kept in memory. A token is an id of the lexicon, or ~rank for an entity.

import { createHash } from "node:crypto";
import { checkLimit, InputError } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import { BLANK, fold, isMarker } from "../tokens.js";
import { BEGIN_ID, BLANK_ID, END_ID, type Lexicon } from "./lexicon.js";
import type { ClozeRecord, Id, QuestionRecord } from "./record.js";
import { splitSentences } from "./sentences.js";

/** What a record calls its entities, by rank. */
export interface Labels {
  /** Their markers, in order of first mention. */
  readonly entities: readonly string[];
  readonly names?: readonly (string | undefined)[];
}

export interface Passage extends Labels {
  /** The sentences end to end, each wrapped in <bos> and <eos>. */
  readonly tokens: Int32Array;
  readonly sentenceOffsets: Int32Array;
  readonly questions: readonly Question[];
}

export interface Question {
  readonly id: Id;
  /** Its place among the set's questions as they were read, from 0. */
  readonly place: number;
  /** Those of its own record, where they differ from the passage's. */
  readonly labels?: Labels;
  /** Wrapped in <bos> and <eos>. Entities that the passage lacks take the ranks after its own. */
  readonly tokens: Int32Array;
  /** The blank's place in `tokens`. */
  readonly blank: number;
  /** The ranks of the listed candidates that the passage has. Without a list, all its entities compete. */
  readonly candidates?: Int32Array;
  readonly hasAnswer: boolean;
  /** The answer's place among those that compete, or -1. */
  readonly answer: number;
}

/** Each marker's rank, in order of first mention. */
type Ranks = Map<string, number>;

/** A new marker takes the next rank. */
function rankAmong(ranks: Ranks, marker: string): number {
  return ranks.get(marker) ?? ranks.set(marker, ranks.size).size - 1;
}

export function candidateCount({ entities }: Passage, { candidates }: Question): number {
  return (candidates ?? entities).length;
}

/** The tokens of a record's passage, and its markers by rank. */
export function compactText(
  passage: ClozeRecord["passage"],
  lexicon: Lexicon,
): Pick<Passage, "tokens" | "sentenceOffsets" | "entities"> {
  const sentences =
    typeof passage === "string"
      ? splitSentences(lexicon.tokenize(passage), lexicon.spellings)
      : passage.map((sentence) => lexicon.tokenize(sentence)).filter((ids) => ids.length > 0);
  const length = sentences.reduce((sum, ids) => sum + ids.length, 0);
  checkLimit(length, LIMITS.passageTokens, "tokens in a passage", "Split the passage.");

  const ranks: Ranks = new Map();
  const rankOf = (marker: string): number => rankAmong(ranks, marker);
  const tokens = new Int32Array(length + 2 * sentences.length);
  const sentenceOffsets = new Int32Array(sentences.length + 1);
  sentences.forEach((ids, at) => {
    sentenceOffsets[at + 1] = writeSentence(tokens, sentenceOffsets[at], ids, lexicon, rankOf);
  });
  checkLimit(ranks.size, LIMITS.passageEntities, "entities in a passage", "Split the passage.");
  return { tokens, sentenceOffsets, entities: [...ranks.keys()] };
}

/** The digest is the same for passages that differ only in how they number their entities. */
export function renumber(passage: ClozeRecord["passage"]): { digest: string; ranks: Ranks; mentions: number } {
  const ranks: Ranks = new Map();
  let mentions = 0;
  const text = typeof passage === "string" ? `"${passage}` : JSON.stringify(passage);
  const renumbered = text.replace(/@entity\w+/gi, (marker) => {
    mentions++;
    return `@entity${rankAmong(ranks, marker.toLowerCase())}`;
  });
  return { digest: createHash("sha256").update(renumbered).digest("binary"), ranks, mentions };
}

export function compactQuestion(
  record: QuestionRecord,
  id: Id,
  place: number,
  lexicon: Lexicon,
  ranks: Ranks,
): Question {
  const ids = lexicon.tokenize(record.question);
  const absent: Ranks = new Map();
  const rankOf = (marker: string): number => ranks.get(marker) ?? ranks.size + rankAmong(absent, marker);
  const tokens = new Int32Array(ids.length + 2);
  writeSentence(tokens, 0, ids, lexicon, rankOf);
  const blank = tokens.indexOf(BLANK_ID);
  if (blank < 0 || blank !== tokens.lastIndexOf(BLANK_ID)) {
    const found = blank < 0 ? "no blank" : "more than one blank";
    throw new InputError(`question "${id}" has ${found}. Write ${BLANK} exactly once, where the answer goes.`);
  }

  const listed = record.candidates?.length ? record.candidates : undefined;
  const candidates = listed && ranksOfCandidates(listed, id, ranks);
  const answer = fold(record.answer?.trim() ?? "");
  const rank = ranks.get(answer) ?? -1;
  return { id, place, tokens, blank, candidates, hasAnswer: answer !== "", answer: candidates?.indexOf(rank) ?? rank };
}

function ranksOfCandidates(listed: readonly string[], id: Id, ranks: Ranks): Int32Array {
  const markers = listed.map((candidate) => fold(candidate.trim()));
  const other = markers.find((marker) => !isMarker(marker));
  if (other !== undefined) {
    throw new InputError(`question "${id}" has the candidate "${other}". List markers, such as "@entity7".`);
  }
  return Int32Array.from(new Set(markers.flatMap((marker) => ranks.get(marker) ?? [])));
}

/** Returns where the wrapped sentence ends. */
function writeSentence(
  tokens: Int32Array,
  start: number,
  ids: readonly number[],
  { markers }: Lexicon,
  rankOf: (marker: string) => number,
): number {
  checkLimit(ids.length, LIMITS.sentenceTokens, "tokens in a sentence", 'Split it, with spaces around each ".".');
  let at = start;
  tokens[at++] = BEGIN_ID;
  for (const id of ids) {
    const marker = markers[id];
    if (marker === undefined) tokens[at++] = id;
    else tokens[at++] = marker === BLANK ? BLANK_ID : ~rankOf(marker);
  }
  tokens[at++] = END_ID;
  return at;
}

export function namesByRank(names: ClozeRecord["names"], entities: readonly string[]): Labels["names"] {
  if (!names) return undefined;
  if (entities.every((marker) => names[marker] !== undefined))
    return entities.map((marker) => names[marker] ?? undefined);
  const byMarker = new Map(Object.entries(names).map(([marker, name]) => [fold(marker.trim()), name]));
  return entities.map((marker) => byMarker.get(marker) ?? undefined);
}
