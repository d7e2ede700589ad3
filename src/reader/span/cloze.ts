// Cloze questions as the span reader takes them.

import { BLANK_ID, type Lexicon } from "../../data/cloze/lexicon.js";
import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import { marker } from "../../data/tokens.js";
import { type Groups, groups } from "../../nn/sequences.js";
import { mapInTurns, type Pausable } from "../../turns.js";
import type { Words } from "../architecture.js";
import type { Examples } from "../cloze/batching.js";
import { MatchBatch } from "../match/batch.js";
import { Clues } from "../match/clues.js";
import { NORMALIZATION, stemsOf } from "../match/words.js";
import { batchOf, type Inquiry, type SpanBatch } from "./batch.js";
import { Paragraph } from "./paragraph.js";
import type { SpanVocabulary } from "./vocabulary.js";
import { UNKNOWN_ROW, type Word } from "./words.js";

export interface ClozeWords extends Words {
  readonly vocabulary: SpanVocabulary;
  /** For each id of the lexicon. */
  readonly words: readonly Word[];
  readonly stems: Int32Array;
  readonly clues: Clues;
}

export interface ClozeInput {
  readonly spans: SpanBatch;
  /** For each candidate of each question, the choices that mention it. */
  readonly mentions: Groups;
  readonly match: MatchBatch;
}

export async function lookUpWords(lexicon: Lexicon, vocabulary: SpanVocabulary): Promise<ClozeWords> {
  const words = await mapInTurns(lexicon.spellings, (spelling) => vocabulary.words.wordOf(spelling));
  // The square of a word's rarity is close to the inverse document frequency that the features expect.
  const clues = new Clues(
    Int32Array.from(words.keys()),
    Float32Array.from(words, ({ rarity }) => rarity ** 2),
  );
  const stems = await stemsOf(lexicon, NORMALIZATION);
  return { vocabulary, words, stems, clues, isKnown: (id) => words[id].row !== UNKNOWN_ROW };
}

export function* clozeInput(passages: readonly Passage[], looked: ClozeWords, seed?: number): Pausable<ClozeInput> {
  const { vocabulary, words, stems, clues } = looked;
  const wordOf = (token: number): Word => (token < 0 ? vocabulary.words.wordOf(marker(~token)) : words[token]);
  const [inquiries, mentions]: [Inquiry[], number[][]] = [[], []];
  let firstChoice = 0;
  for (const passage of passages) {
    const tokens = Array.from(passage.sentenceOffsets.subarray(1), (end, at) => [
      ...passage.tokens.subarray(passage.sentenceOffsets[at] + 1, end - 1),
    ]).flat();
    const places = passage.entities.map((): number[] => []);
    for (const [at, token] of tokens.entries()) if (token < 0) places[~token].push(at);
    const paragraph = new Paragraph(tokens.map(wordOf));
    for (const question of passage.questions) {
      inquiries.push({ paragraph, question: Array.from(question.tokens.subarray(0, -1), wordOf) });
      for (let at = 0; at < candidateCount(passage, question); at++) {
        mentions.push(places[question.candidates?.[at] ?? at].map((place) => firstChoice + 1 + place));
      }
      firstChoice += 1 + tokens.length;
    }
    yield;
  }
  const match = new MatchBatch(passages, stems, clues);
  return { spans: batchOf(inquiries, vocabulary, seed), mentions: groups(mentions), match };
}

/** For a vocabulary to be counted from. */
export function* textsIn({ lexicon, passages }: Examples): Generator<string> {
  for (const passage of passages) {
    for (const { tokens } of [passage, ...passage.questions]) {
      yield Array.from(tokens, (token) => (token <= BLANK_ID ? "" : lexicon.spellings[token])).join(" ");
    }
  }
}
