import type { Passage } from "../../data/cloze/passage.js";
import { distinct, groupBy, owners, pick, type Ragged } from "../../runtime/groups.js";

// Each code's key, and all zeros between passages.
let keyOfCode = new Int32Array(1024);

/**
 * Where the words and entities of a passage's questions stand in it. A key is shared by the tokens that match each
 * other, and key 0 by all that match no question's.
 */
export class PassageIndex {
  /** Each token's key, in the passage and in each question. */
  readonly keys: Int32Array;
  readonly questionKeys: readonly Int32Array[];
  /** Each key's places in the passage, in order. */
  readonly places: Ragged;
  readonly sentenceAt: Int32Array;
  /** Each mention's place and entity, in order, and each entity's mentions. */
  readonly mentions: Int32Array;
  readonly mentioned: Int32Array;
  readonly byEntity: Ragged;

  constructor(
    readonly passage: Passage,
    stems: Int32Array,
  ) {
    const { tokens, questions, sentenceOffsets, entities } = passage;
    const codes: number[] = [];
    for (const question of questions) for (const token of question.tokens) codes.push(codeOf(token, stems));
    const { values } = distinct(new Int32Array(codes));
    const largest = values.reduce((most, code) => Math.max(most, code), 2 * Math.max(stems.length, entities.length));
    if (largest >= keyOfCode.length) keyOfCode = new Int32Array(2 * largest);
    for (let at = 0; at < values.length; at++) keyOfCode[values[at]] = at + 1;
    this.keys = keysOf(tokens, stems, keyOfCode);
    this.questionKeys = questions.map((question) => keysOf(question.tokens, stems, keyOfCode));
    for (let at = 0; at < values.length; at++) keyOfCode[values[at]] = 0;

    this.places = groupBy(this.keys, values.length + 1);
    this.sentenceAt = owners(sentenceOffsets);
    this.mentions = mentionsIn(tokens);
    this.mentioned = pick(tokens, this.mentions);
    for (let at = 0; at < this.mentioned.length; at++) this.mentioned[at] = ~this.mentioned[at];
    this.byEntity = groupBy(this.mentioned, entities.length);
  }
}

/** Odd for an entity, and even for a stem. */
function codeOf(token: number, stems: Int32Array): number {
  return token < 0 ? 2 * ~token + 1 : 2 * stems[token];
}

function keysOf(tokens: Int32Array, stems: Int32Array, keyOfCode: Int32Array): Int32Array {
  const keys = new Int32Array(tokens.length);
  for (let at = 0; at < tokens.length; at++) keys[at] = keyOfCode[codeOf(tokens[at], stems)];
  return keys;
}

/** The places of the entities among tokens. */
export function mentionsIn(tokens: Int32Array): Int32Array {
  const places: number[] = [];
  for (let at = 0; at < tokens.length; at++) if (tokens[at] < 0) places.push(at);
  return new Int32Array(places);
}
