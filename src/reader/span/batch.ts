import { type Groups, Sequences } from "../../nn/sequences.js";
import { floats, integers } from "../../runtime/pool.js";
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
  readonly features: Float32Array;
}

export interface SpanBatch {
  /** For each distinct word: its fixed vector, and its rows of the three tables that learn. */
  readonly words: { readonly vectors: Float32Array } & Record<"learnt" | "endings" | "shapes", Int32Array>;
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

let batchesBuilt = 0;

/** The LSTMs save a copy if the longest paragraph comes first. `seed` chooses words to hide, in training. */
export function batchOf(inquiries: readonly Inquiry[], vocabulary: SpanVocabulary, seed?: number): SpanBatch {
  const [batch, distinct]: [number, Word[]] = [batchesBuilt++, []];
  const sideOf = (texts: readonly (readonly Word[])[], featureCount: number): Side => {
    const sequences = new Sequences(texts.map(({ length }) => length));
    const words = integers(sequences.rows);
    let at = 0;
    for (const text of texts) {
      for (const word of text) {
        if (word.batch !== batch) [word.batch, word.slot] = [batch, distinct.push(word) - 1];
        words[at++] = word.slot;
      }
    }
    return { sequences, words, features: floats(sequences.rows * featureCount) };
  };
  const passages = sideOf(
    inquiries.map(({ paragraph }) => paragraph.words),
    TOKEN_FEATURES,
  );
  const questions = sideOf(
    inquiries.map(({ question }) => question),
    QUESTION_FEATURES,
  );
  inquiries.forEach(({ paragraph, question }, at) => {
    const own = passages.features.subarray(passages.sequences.offsets[at] * TOKEN_FEATURES);
    describe(
      paragraph,
      question,
      own,
      questions.features.subarray(questions.sequences.offsets[at] * QUESTION_FEATURES),
    );
  });
  return {
    words: wordsOf(distinct, vocabulary, seed),
    passages,
    questions,
    ...entitiesOf(inquiries, passages.sequences),
    ...choicesOf(passages.sequences),
  };
}

function wordsOf(
  words: readonly Word[],
  { vectors: table, learnt: known }: SpanVocabulary,
  seed?: number,
): SpanBatch["words"] {
  const vectors = new Float32Array(words.length * table.size);
  const [learnt, endings, shapes] = [integers(words.length), integers(words.length), integers(words.length)];
  words.forEach(({ row, ending, shape, caseless, stem, rarity }, at) => {
    const isHidden =
      seed !== undefined && rarity > COMMON_RARITY && scrambled(caseless ^ seed) < HIDDEN_SHARE * 2 ** 32;
    const hasVector = !isHidden && table.has(row);
    if (hasVector) table.copy(row, vectors, at * table.size);
    else writeSignature(stem ^ (seed ?? 0), vectors.subarray(at * table.size, (at + 1) * table.size));
    // Words that have only a fixed vector share the row after the last that learns.
    learnt[at] = row < known && !isHidden ? row : hasVector ? known : UNKNOWN_ROW;
    endings[at] = ending;
    shapes[at] = shape;
  });
  return { vectors, learnt, endings, shapes };
}

/** Random signs that depend on the stem alone, so that attention can match a word that has no vector with itself. */
function writeSignature(stem: number, out: Float32Array): void {
  for (let at = 0, bits = 0; at < out.length; at++, bits >>>= 1) {
    if (at % 32 === 0) bits = scrambled(stem + Math.imul(at, 0x9e3779b9));
    out[at] = VECTOR_SPREAD * ((bits & 1) - 0.5);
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
