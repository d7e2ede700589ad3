import type { Passage } from "../../data/cloze/passage.js";
import { groupBy, joined, owners, pick, type Ragged } from "../../runtime/groups.js";
import { integers } from "../../runtime/pool.js";

// Each code's key, and all zeros between passages.
let keyOfCode = new Int32Array(1024);
let found = new Int32Array(1024);

/**
 * Where the words and entities of a passage's questions stand in it. A key is shared by the tokens that match each
 * other, and key 0 by all that match no question's.
 */
export class PassageIndex {
  /** Each token's key, in the passage and in each question. */
  readonly keys: Int32Array;
  readonly questionKeys: readonly Int32Array[];
  /** Each key's places in the passage, in order. Key 0 has none. */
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
    const codes = joined(questions.map((question) => question.tokens));
    let largest = 2 * Math.max(stems.length, entities.length);
    for (let at = 0; at < codes.length; at++) {
      codes[at] = codeOf(codes[at], stems);
      if (codes[at] > largest) largest = codes[at];
    }
    if (largest >= keyOfCode.length) keyOfCode = new Int32Array(2 * largest);
    let keyCount = 1;
    for (let at = 0; at < codes.length; at++) keyOfCode[codes[at]] ||= keyCount++;
    this.keys = keysOf(tokens, stems, keyOfCode);
    this.questionKeys = questions.map((question) => keysOf(question.tokens, stems, keyOfCode));
    for (let at = 0; at < codes.length; at++) keyOfCode[codes[at]] = 0;

    this.places = placesOf(this.keys, keyCount);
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
  const keys = integers(tokens.length);
  for (let at = 0; at < tokens.length; at++) keys[at] = keyOfCode[codeOf(tokens[at], stems)];
  return keys;
}

/** Most tokens have key 0, whose places nobody asks for. */
function placesOf(keys: Int32Array, count: number): Ragged {
  const matching = where(keys, -1);
  const { offsets, members } = groupBy(pick(keys, matching), count);
  return { offsets, members: pick(matching, members) };
}

/** The places of the entities among tokens. */
export function mentionsIn(tokens: Int32Array): Int32Array {
  return where(tokens, 1);
}

/** The places of the values that are negative once they are multiplied by `sign`. A branch would be a toss-up. */
function where(values: Int32Array, sign: 1 | -1): Int32Array {
  if (values.length >= found.length) found = new Int32Array(2 * values.length);
  const places = found;
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    places[count] = at;
    count += Math.imul(values[at], sign) >>> 31;
  }
  return joined([places.subarray(0, count)]);
}
