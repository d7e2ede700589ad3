import type { Selection } from "../../nn/in-place.js";
import type { Wave as LstmWave } from "../../nn/lstm-pass.js";
import { distinct, groupBy, pick, type Ragged } from "../../runtime/groups.js";
import { floats, integers } from "../../runtime/pool.js";
import type { Range } from "../../runtime/tensor.js";
import { type Line, lengthOf } from "./waves.js";

/** Lines that the LSTM reads at once. A target is an entity in one sentence, or a question's blank. */
export interface Wave extends LstmWave {
  /** Its rows among the text's mentions, and the entity of each. */
  readonly mentions: Range;
  readonly mentioned: Int32Array;
  /** Its rows among the text's targets, and the entity of each; a blank has none. */
  readonly targets: Range;
  readonly targeted: Int32Array;
  /** Picks four of the wave's states for each target: both ways at its mentions, then at the line's ends. */
  readonly surround: Selection;
}

/** The LSTM's inputs are the words, known before any recurrence, and then each wave's mentions. */
export interface TextLayout {
  /** Rows of the embedding. */
  readonly words: Int32Array;
  readonly waves: readonly Wave[];
  readonly mentionCount: number;
  readonly targetCount: number;
}

export interface LayoutOptions {
  /** The embedding's row for each id of the lexicon. */
  readonly rows: Int32Array;
  readonly entityCount: number;
  /** Makes equal words one input. Training cannot do that: each has its own dropout and gradient. */
  readonly shareWords: boolean;
}

/** Lines end to end. */
interface Text {
  /** Each line's range of tokens. */
  readonly offsets: Int32Array;
  readonly words: Int32Array;
  /** The tokens of each line that name an entity, and the entity of each. */
  readonly mentions: Ragged;
  readonly mentioned: Int32Array;
}

interface Targets {
  /** Each line's range of targets. */
  readonly offsets: Int32Array;
  readonly entities: Int32Array;
  /** The tokens at which each target stands. */
  readonly places: Ragged;
}

export function layOut(linesByWave: readonly (readonly Line[])[], options: LayoutOptions): TextLayout {
  const lines: Line[] = [];
  for (const wave of linesByWave) for (const line of wave) lines.push(line); // flat() is many times slower
  const text = endToEnd(lines, options.rows);
  const targets = targetsOf(lines, text, options.entityCount);
  const shared = options.shareWords ? distinct(text.words) : undefined;
  const words = shared?.values ?? text.words;
  const sources = sourcesOf(text, words.length, shared?.ranks);

  let end = 0;
  const waves = linesByWave.map(({ length }): Wave => {
    const first = end;
    end += length;
    const partOf = (offsets: Int32Array): Range => ({ start: offsets[first], count: offsets[end] - offsets[first] });
    const offsets = integers(length + 1);
    for (let line = 1; line <= length; line++) offsets[line] = text.offsets[first + line] - text.offsets[first];
    return {
      offsets,
      sources: sources.subarray(text.offsets[first], text.offsets[end]),
      mentions: partOf(text.mentions.offsets),
      mentioned: text.mentioned.subarray(text.mentions.offsets[first], text.mentions.offsets[end]),
      targets: partOf(targets.offsets),
      targeted: targets.entities.subarray(targets.offsets[first], targets.offsets[end]),
      surround: surroundings(text, targets, first, end),
    };
  });
  return { words, waves, mentionCount: text.mentioned.length, targetCount: targets.entities.length };
}

function endToEnd(lines: readonly Line[], rows: Int32Array): Text {
  const offsets = integers(lines.length + 1);
  const mentionOffsets = integers(lines.length + 1);
  for (let line = 0; line < lines.length; line++) {
    offsets[line + 1] = offsets[line] + lengthOf(lines[line]);
    mentionOffsets[line + 1] = mentionOffsets[line] + lines[line].mentioned.length;
  }
  const members = integers(mentionOffsets[lines.length]);
  const mentioned = integers(members.length);
  const words = integers(offsets[lines.length] - members.length);
  for (let line = 0, word = 0, mention = 0; line < lines.length; line++) {
    const { tokens, start, end, mentioned: entities } = lines[line];
    for (let at = start; at < end; at++) {
      const token = tokens[at];
      if (token >= 0) words[word++] = rows[token];
      else {
        members[mention] = word + mention;
        mentioned[mention] = entities[mention - mentionOffsets[line]];
        mention++;
      }
    }
  }
  return { offsets, words, mentions: { offsets: mentionOffsets, members }, mentioned };
}

/** Each token's input. Without `wordInputs`, every word has its own. */
function sourcesOf({ words, mentions: { members } }: Text, firstMention: number, wordInputs?: Int32Array): Int32Array {
  const sources = integers(words.length + members.length);
  for (let mention = 0, word = 0; mention <= members.length; mention++) {
    const wordsBefore = mention < members.length ? members[mention] - mention : words.length;
    for (; word < wordsBefore; word++) sources[word + mention] = wordInputs ? wordInputs[word] : word;
    if (mention < members.length) sources[members[mention]] = firstMention + mention;
  }
  return sources;
}

/** A question's target is its blank. A sentence's are its entities, in order of first mention. */
function targetsOf(
  lines: readonly Line[],
  { offsets: starts, mentions, mentioned }: Text,
  entityCount: number,
): Targets {
  const mostPlaces = mentioned.length + lines.length;
  const offsets = integers(lines.length + 1);
  const entities = integers(mostPlaces);
  const placeTokens = integers(mostPlaces);
  const placeTargets = integers(mostPlaces);
  const latestTarget = integers(entityCount).fill(-1);
  let count = 0;
  let places = 0;
  for (let line = 0; line < lines.length; line++) {
    const { start, blank } = lines[line];
    if (blank >= 0) {
      placeTokens[places] = starts[line] + blank - start;
      placeTargets[places++] = count++;
    } else {
      for (let mention = mentions.offsets[line]; mention < mentions.offsets[line + 1]; mention++) {
        const entity = mentioned[mention];
        if (latestTarget[entity] < offsets[line]) {
          entities[count] = entity;
          latestTarget[entity] = count++;
        }
        placeTokens[places] = mentions.members[mention];
        placeTargets[places++] = latestTarget[entity];
      }
    }
    offsets[line + 1] = count;
  }
  const byTarget = groupBy(placeTargets.subarray(0, places), count);
  return {
    offsets,
    entities: entities.subarray(0, count),
    places: { offsets: byTarget.offsets, members: pick(placeTokens, byTarget.members) },
  };
}

/** For the wave of the lines from `first` to below `end`. A token's states are two rows: forwards and backwards. */
function surroundings(text: Text, targets: Targets, first: number, end: number): Selection {
  const { places } = targets;
  const targetCount = targets.offsets[end] - targets.offsets[first];
  const placeCount = places.offsets[targets.offsets[end]] - places.offsets[targets.offsets[first]];
  const offsets = integers(4 * targetCount + 1);
  const members = integers(2 * (placeCount + targetCount));
  const weights = floats(members.length);
  const base = text.offsets[first];
  for (let line = first, group = 0, member = 0; line < end; line++) {
    for (let target = targets.offsets[line]; target < targets.offsets[line + 1]; target++) {
      const share = 1 / (places.offsets[target + 1] - places.offsets[target]);
      for (let direction = 0; direction < 2; direction++) {
        for (let place = places.offsets[target]; place < places.offsets[target + 1]; place++) {
          weights[member] = share;
          members[member++] = 2 * (places.members[place] - base) + direction;
        }
        offsets[++group] = member;
      }
      for (let direction = 0; direction < 2; direction++) {
        const lastRead = direction === 0 ? text.offsets[line + 1] - 1 : text.offsets[line];
        weights[member] = 1;
        members[member++] = 2 * (lastRead - base) + direction;
        offsets[++group] = member;
      }
    }
  }
  return { offsets, members, weights };
}
