import { type Groups, Sequences } from "../../nn/sequences.js";
import { integers } from "../../runtime/pool.js";
import { describe, QUESTION_FEATURES, TOKEN_FEATURES } from "./features.js";
import type { Paragraph } from "./paragraph.js";
import { type SpanVocabulary, VECTOR_SPREAD } from "./vocabulary.js";
import { UNKNOWN_ROW, type Word } from "./words.js";

/** A question, put to one paragraph. */
export interface Inquiry {
  readonly paragraph: Paragraph;
  readonly question: readonly Word[];
}

/** Texts end to end. */
interface Side {
  readonly sequences: Sequences;
  /** Each token's row of the batch's words. */
  readonly words: Int32Array;
}

export interface SpanBatch {
  /** For each distinct word, its rows of the three tables that learn. */
  readonly words: Readonly<Record<"learnt" | "endings" | "shapes", Int32Array>>;
  /** Each distinct word's fixed vector. These two are most of a batch, so they are written straight into its step. */
  writeVectors(out: Float32Array): void;
  /** A row of features for each token. */
  writeFeatures(ofPassages: Float32Array, ofQuestions: Float32Array): void;
  readonly passages: Side;
  readonly questions: Side;
  /** Each token's entity, and each entity's tokens. Entity 0 has none, and stands for no entity. */
  readonly entities: Int32Array;
  readonly mentions: Groups;
  /** An inquiry's choices are the byway and then its tokens. */
  readonly choices: Sequences;
  /** Each choice's row among all byways and then all tokens. */
  readonly choiceRows: Int32Array;
}

/** In training, this share of the words that are not common lose their vectors, so that unknown ones are no surprise. */
const [HIDDEN_SHARE, COMMON_RARITY] = [0.06, 0.7];

const SIGNS = Float32Array.of(-VECTOR_SPREAD / 2, VECTOR_SPREAD / 2);

let batchesBuilt = 0;

/** The LSTMs save a copy if the longest paragraph comes first. `seed` chooses words to hide, in training. */
export function batchOf(inquiries: readonly Inquiry[], vocabulary: SpanVocabulary, seed?: number): SpanBatch {
  const [batch, distinct]: [number, Word[]] = [batchesBuilt++, []];
  const sideOf = (texts: readonly (readonly Word[])[]): Side => {
    const sequences = new Sequences(texts.map(({ length }) => length));
    const words = integers(sequences.rows);
    let at = 0;
    for (const text of texts) {
      for (let token = 0; token < text.length; token++) {
        const word = text[token];
        if (word.batch !== batch) word.slot = distinct.push(word) - 1;
        word.batch = batch;
        words[at++] = word.slot;
      }
    }
    return { sequences, words };
  };
  const passages = sideOf(inquiries.map(({ paragraph }) => paragraph.words));
  const questions = sideOf(inquiries.map(({ question }) => question));
  const writeFeatures = (ofPassages: Float32Array, ofQuestions: Float32Array): void => {
    let [row, asked] = [0, 0];
    for (const { paragraph, question } of inquiries) {
      describe(paragraph, question, ofPassages, row, ofQuestions, asked);
      row += paragraph.words.length * TOKEN_FEATURES;
      asked += question.length * QUESTION_FEATURES;
    }
  };
  return {
    passages,
    questions,
    writeFeatures,
    ...wordsOf(distinct, vocabulary, seed),
    ...entitiesOf(inquiries, passages.sequences),
    ...choicesOf(passages.sequences),
  };
}

function wordsOf(
  words: readonly Word[],
  { vectors: table, learnt: known }: SpanVocabulary,
  seed?: number,
): Pick<SpanBatch, "words" | "writeVectors"> {
  const [learnt, endings, shapes] = [integers(words.length), integers(words.length), integers(words.length)];
  const isHidden = ({ caseless, rarity }: Word): boolean =>
    seed !== undefined && rarity > COMMON_RARITY && scrambled(caseless ^ seed) < HIDDEN_SHARE * 2 ** 32;
  for (let at = 0; at < words.length; at++) {
    const { row, ending, shape } = words[at];
    // Words that have only a fixed vector share the row after the last that learns.
    learnt[at] = isHidden(words[at]) ? UNKNOWN_ROW : row < known ? row : table.has(row) ? known : UNKNOWN_ROW;
    endings[at] = ending;
    shapes[at] = shape;
  }
  const writeVectors = (out: Float32Array): void => {
    for (let at = 0, start = 0; at < words.length; at++, start += table.size) {
      const word = words[at];
      if (table.has(word.row) && !isHidden(word)) table.copy(word.row, out, start);
      else writeSignature(word.stem ^ (seed ?? 0), out, start, table.size);
    }
  };
  return { words: { learnt, endings, shapes }, writeVectors };
}

/** Random signs that depend on the stem alone, so that attention can match a word that has no vector with itself. */
function writeSignature(stem: number, out: Float32Array, start: number, size: number): void {
  for (let first = 0; first < size; first += 32) {
    const end = start + Math.min(first + 32, size);
    let bits = scrambled(stem + Math.imul(first, 0x9e3779b9)) | 0;
    for (let at = start + first; at < end; at++, bits >>= 1) out[at] = SIGNS[bits & 1];
  }
}

/** MurmurHash3's last step. */
function scrambled(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

function entitiesOf(inquiries: readonly Inquiry[], tokens: Sequences): Pick<SpanBatch, "entities" | "mentions"> {
  const [entities, members] = [integers(tokens.rows), integers(tokens.rows)];
  const offsets = [0, 0];
  inquiries.forEach(({ paragraph: { mentions } }, inquiry) => {
    let member = offsets[offsets.length - 1];
    for (let entity = 1; entity + 1 < mentions.offsets.length; entity++) {
      for (let at = mentions.offsets[entity]; at < mentions.offsets[entity + 1]; at++) {
        members[member] = tokens.offsets[inquiry] + mentions.members[at];
        entities[members[member++]] = offsets.length - 1;
      }
      offsets.push(member);
    }
  });
  return { entities, mentions: { offsets: new Int32Array(offsets), members: members.subarray(0, offsets.at(-1)) } };
}

function choicesOf({ offsets, count, rows }: Sequences): Pick<SpanBatch, "choices" | "choiceRows"> {
  const choiceRows = integers(count + rows);
  for (let inquiry = 0, at = 0; inquiry < count; inquiry++) {
    choiceRows[at++] = inquiry;
    for (let token = offsets[inquiry]; token < offsets[inquiry + 1]; token++) choiceRows[at++] = count + token;
  }
  return { choices: Sequences.fromOffsets(offsets.map((offset, inquiry) => offset + inquiry)), choiceRows };
}
