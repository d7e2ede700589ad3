// How well a question fits the text around each mention, and each entity as a whole. docs/model.md defines the
// features. Their order is part of a model file's format.

import type { Question } from "../../data/cloze/passage.js";
import { type Clues, MOST_CLUES, weightOf } from "./clues.js";
import type { PassageIndex } from "./passage-index.js";

/** Each feature's column in a mention's row, and below in an entity's. */
// biome-ignore format: one line a group
export const MENTION = {
  sameTwoBefore: 0, sameBefore: 1, sameAfter: 2, sameTwoAfter: 3, runBefore: 4, runAfter: 5,
  share: 6, previousShare: 7, nextShare: 8, shareOfBest: 9, nearShare: 10,
  aligned1: 11, aligned4: 12, aligned16: 13, near1: 14, nearLeft4: 15, nearRight4: 16, near16: 17,
  opposite1: 18, opposite4: 19, either4: 20, either16: 21, clearSame: 22, clearEither: 23, entity4: 24,
  opensSentence: 25, firstRival: 26, rivals: 27, sentence: 28, place: 29, inQuestion: 30, blankOpens: 31,
} as const;

// biome-ignore format: one line a group
const ENTITY = {
  meanSameBefore: 0, meanSameAfter: 1, anySameBefore: 2, anySameAfter: 3, meanOpensSentence: 4,
  share: 5, nearShare: 6, shareOfBest: 7,
  inQuestion: 8, mentions: 9, mentionsOfMost: 10, rank: 11, firstPlace: 12,
  blankOpens: 13, bestShare: 14, found: 15,
} as const;

export const MENTION_FEATURES = Object.keys(MENTION).length;
export const ENTITY_FEATURES = Object.keys(ENTITY).length;

const LONGEST_RUN = 5;
/** A clue this many tokens away counts for nothing. */
const FAR = 96;
/** A place beyond any passage. */
const NOWHERE = 1 << 28;
const [DECAY_1, DECAY_4, DECAY_16] = [1, 4, 16].map((scale) =>
  Float64Array.from({ length: FAR + 1 }, (_, gap) => (gap < FAR ? Math.exp(-gap / scale) : 0)),
);
const SMALL_LOGS = Float64Array.from({ length: 256 }, (_, count) => Math.log1p(count) / 3);

/** Brings a count near the other features' range. */
function squashed(count: number): number {
  return count < SMALL_LOGS.length ? SMALL_LOGS[count] : Math.log1p(count) / 3;
}

/** Math.min without a branch, which would often be mispredicted. */
function least(a: number, b: number): number {
  return b + ((a - b) & ((a - b) >> 31));
}

/** The gap if it is below the limit, and otherwise FAR; also without a branch. */
function within(gap: number, limit: number): number {
  return FAR + ((gap - FAR) & ((gap - limit) >> 31));
}

/** Describes a passage's mentions and entities for one question after another. A rival is a mention of an entity
 * that the question does not name. */
export class Describer {
  private question: Question;
  private questionKeys: Int32Array;
  /** The set of clues in each sentence, with an empty one before the first and after the last. */
  private readonly sentenceClues: Int32Array;
  private readonly sentenceRivals: Int32Array;
  private readonly inQuestion: Uint8Array;
  /** For each clue, its places on each side of the mention, and the index in `places.members` of the one after those. */
  private readonly previous = new Array<number>(MOST_CLUES).fill(0);
  private readonly next = new Array<number>(MOST_CLUES).fill(0);
  private readonly cursors = new Array<number>(MOST_CLUES).fill(0);
  private bestShare = 0;
  private mostMentions = 0;

  constructor(
    private readonly index: PassageIndex,
    private readonly clues: Clues,
  ) {
    const { sentenceOffsets, entities, questions } = index.passage;
    [this.question, this.questionKeys] = [questions[0], index.questionKeys[0]];
    this.sentenceClues = new Int32Array(sentenceOffsets.length + 1);
    this.sentenceRivals = new Int32Array(sentenceOffsets.length);
    this.inQuestion = new Uint8Array(entities.length);
  }

  /** Turns to one of the passage's questions. */
  ask(ordinal: number): void {
    const { index, clues, sentenceClues, sentenceRivals, inQuestion } = this;
    const { places, sentenceAt, mentions, mentioned, byEntity } = index;
    this.question = index.passage.questions[ordinal];
    this.questionKeys = index.questionKeys[ordinal];
    clues.gather(this.question, this.questionKeys, index);

    sentenceClues.fill(0);
    for (let clue = 0; clue < clues.count; clue++) {
      const key = clues.keys[clue];
      this.cursors[clue] = places.offsets[key];
      this.next[clue] = -NOWHERE;
      for (let at = places.offsets[key]; at < places.offsets[key + 1]; at++) {
        sentenceClues[sentenceAt[places.members[at]] + 1] |= 1 << clue;
      }
    }
    let bestShare = 0;
    for (let at = 1; at < sentenceClues.length - 1; at++) {
      const share = weightOf(sentenceClues[at], clues.weights);
      if (share > bestShare) bestShare = share;
    }
    this.bestShare = bestShare;

    inQuestion.fill(0);
    for (const token of this.question.tokens) if (token < 0 && ~token < inQuestion.length) inQuestion[~token] = 1;
    sentenceRivals.fill(0);
    this.mostMentions = 1;
    for (let mention = 0; mention < mentions.length; mention++) {
      const entity = mentioned[mention];
      if (inQuestion[entity]) continue;
      sentenceRivals[sentenceAt[mentions[mention]]]++;
      this.mostMentions = Math.max(this.mostMentions, byEntity.offsets[entity + 1] - byEntity.offsets[entity]);
    }
  }

  /** Writes a row for each mention, in order, into zeros from `start` on. */
  describeMentions(out: Float32Array, start: number): void {
    const { index, inQuestion } = this;
    const { mentions, mentioned, sentenceAt } = index;
    const { tokens, sentenceOffsets } = index.passage;
    let rivalBefore = -1;
    for (let mention = 0, nextRival = 0, row = start; mention < mentions.length; mention++, row += MENTION_FEATURES) {
      const place = mentions[mention];
      const sentence = sentenceAt[place];
      while (nextRival < mentions.length && (nextRival <= mention || inQuestion[mentioned[nextRival]])) nextRival++;
      const rivalAfter = nextRival < mentions.length ? mentions[nextRival] : tokens.length;
      this.neighbours(place, sentence, out, row);
      if (mention > 0 && sentenceAt[mentions[mention - 1]] === sentence) {
        for (let at = row + MENTION.share; at <= row + MENTION.nearShare; at++) out[at] = out[at - MENTION_FEATURES];
      } else {
        this.sentence(sentence, out, row);
      }
      this.distances(place, rivalBefore, rivalAfter, out, row);

      out[row + MENTION.opensSentence] = place === sentenceOffsets[sentence] + 1 ? 1 : 0;
      out[row + MENTION.firstRival] = rivalBefore < sentenceOffsets[sentence] ? 1 : 0;
      out[row + MENTION.rivals] = squashed(this.sentenceRivals[sentence]);
      out[row + MENTION.sentence] = squashed(sentence);
      out[row + MENTION.place] = place / tokens.length;
      out[row + MENTION.inQuestion] = inQuestion[mentioned[mention]];
      out[row + MENTION.blankOpens] = this.question.blank === 1 ? 1 : 0;
      if (!inQuestion[mentioned[mention]]) rivalBefore = place;
    }
  }

  /** Writes an entity's row at `at`, given the mentions' rows from `start` on. */
  describeEntity(entity: number, rows: Float32Array, start: number, out: Float32Array, at: number): void {
    const { clues, sentenceClues } = this;
    const { byEntity, mentions, sentenceAt, keys } = this.index;
    const first = byEntity.offsets[entity];
    const count = byEntity.offsets[entity + 1] - first;
    let sameBefore = 0;
    let sameAfter = 0;
    let opening = 0;
    let shareOfBest = 0;
    let covered = 0;
    for (let member = first; member < first + count; member++) {
      const mention = byEntity.members[member];
      const row = start + mention * MENTION_FEATURES;
      sameBefore += rows[row + MENTION.sameBefore];
      sameAfter += rows[row + MENTION.sameAfter];
      opening += rows[row + MENTION.opensSentence];
      shareOfBest = Math.max(shareOfBest, rows[row + MENTION.shareOfBest]);
      covered |= sentenceClues[sentenceAt[mentions[mention]] + 1];
    }
    out[at + ENTITY.meanSameBefore] = sameBefore / count;
    out[at + ENTITY.meanSameAfter] = sameAfter / count;
    out[at + ENTITY.anySameBefore] = Math.min(sameBefore, 1);
    out[at + ENTITY.anySameAfter] = Math.min(sameAfter, 1);
    out[at + ENTITY.meanOpensSentence] = opening / count;
    out[at + ENTITY.share] = weightOf(covered, clues.weights);
    out[at + ENTITY.nearShare] = weightOf(covered, clues.nearWeights);
    out[at + ENTITY.shareOfBest] = shareOfBest;
    out[at + ENTITY.inQuestion] = this.inQuestion[entity];
    out[at + ENTITY.mentions] = squashed(count - 1);
    out[at + ENTITY.mentionsOfMost] = Math.min(count / this.mostMentions, 1);
    out[at + ENTITY.rank] = squashed(entity);
    out[at + ENTITY.firstPlace] = mentions[byEntity.members[first]] / keys.length;
    out[at + ENTITY.blankOpens] = this.question.blank === 1 ? 1 : 0;
    out[at + ENTITY.bestShare] = this.bestShare;
    out[at + ENTITY.found] = clues.found;
  }

  /** Whether the tokens next to the mention are those next to the blank, and how much the unbroken runs tell. */
  private neighbours(place: number, sentence: number, out: Float32Array, at: number): void {
    const { keys, passage } = this.index;
    const { questionKeys } = this;
    const { blank } = this.question;
    for (let side = 0; side < 2; side++) {
      const step = 2 * side - 1;
      const room = side
        ? Math.min(passage.sentenceOffsets[sentence + 1] - 1 - place, questionKeys.length - 1 - blank)
        : Math.min(place - passage.sentenceOffsets[sentence], blank);
      let run = 0;
      let rarity = 0;
      while (
        run < room &&
        run < LONGEST_RUN &&
        keys[place + step * (run + 1)] === questionKeys[blank + step * (run + 1)]
      ) {
        rarity += this.clues.rarityOf(passage.tokens[place + step * ++run]);
      }
      if (room >= 2 && keys[place + 2 * step] === questionKeys[blank + 2 * step]) {
        out[at + (side ? MENTION.sameTwoAfter : MENTION.sameTwoBefore)] = 1;
      }
      if (run === 0) continue;
      out[at + (side ? MENTION.sameAfter : MENTION.sameBefore)] = 1;
      out[at + (side ? MENTION.runAfter : MENTION.runBefore)] = Math.sqrt(rarity);
    }
  }

  /** The clues in the mention's sentence, and those that its two neighbours add. */
  private sentence(sentence: number, out: Float32Array, at: number): void {
    const { sentenceClues } = this;
    const { weights, nearWeights } = this.clues;
    const own = sentenceClues[sentence + 1];
    const share = weightOf(own, weights);
    out[at + MENTION.share] = share;
    out[at + MENTION.previousShare] = weightOf(sentenceClues[sentence] & ~own, weights);
    out[at + MENTION.nextShare] = weightOf(sentenceClues[sentence + 2] & ~own, weights);
    out[at + MENTION.shareOfBest] = share > 0 ? share / this.bestShare : 0;
    out[at + MENTION.nearShare] = weightOf(own, nearWeights);
  }

  /** Moves on to the clue's next place. */
  private pass(clue: number): void {
    const { previous, next, cursors } = this;
    const { offsets, members } = this.index.places;
    previous[clue] = next[clue];
    next[clue] = cursors[clue] < offsets[this.clues.keys[clue] + 1] ? members[cursors[clue]++] : NOWHERE;
  }

  /** How near the mention the clues stand. This loop is most of the time of matching, so its sums are locals. */
  private distances(place: number, rivalBefore: number, rivalAfter: number, out: Float32Array, at: number): void {
    const { count, offsets, weights, nearWeights, entities } = this.clues;
    const { previous, next } = this;
    // biome-ignore format: one line a kind of distance
    let aligned1 = 0, aligned4 = 0, aligned16 = 0,
      near1 = 0, nearLeft4 = 0, nearRight4 = 0, near16 = 0,
      opposite1 = 0, opposite4 = 0,
      either4 = 0, either16 = 0,
      clearSame = 0, clearEither = 0, entity4 = 0;
    for (let clue = 0; clue < count; clue++) {
      while (next[clue] < place) this.pass(clue);
      if (next[clue] === place) continue; // it is the mentioned entity
      const before = least(place - previous[clue] - 1, FAR);
      const after = least(next[clue] - place - 1, FAR);
      const either = least(before, after);
      if (either === FAR) continue;

      const weight = weights[clue];
      const near = nearWeights[clue];
      const left = offsets[clue] < 0;
      const same = left ? before : after;
      const opposite = left ? after : before;
      const shift = same === FAR ? FAR : least(Math.abs(same + 1 - Math.abs(offsets[clue])), FAR);
      aligned1 += weight * DECAY_1[shift];
      aligned4 += weight * DECAY_4[shift];
      aligned16 += weight * DECAY_16[shift];
      near1 += near * DECAY_1[shift];
      if (left) nearLeft4 += near * DECAY_4[shift];
      else nearRight4 += near * DECAY_4[shift];
      near16 += near * DECAY_16[shift];
      opposite1 += near * DECAY_1[opposite];
      opposite4 += near * DECAY_4[opposite];
      either4 += weight * DECAY_4[either];
      either16 += weight * DECAY_16[either];
      const clearBefore = within(before, place - rivalBefore);
      const clearAfter = within(after, rivalAfter - place);
      clearSame += near * DECAY_16[left ? clearBefore : clearAfter];
      clearEither += weight * DECAY_16[least(clearBefore, clearAfter)];
      if ((entities >> clue) & 1) entity4 = Math.max(entity4, DECAY_4[either]);
    }
    out[at + MENTION.aligned1] = aligned1;
    out[at + MENTION.aligned4] = aligned4;
    out[at + MENTION.aligned16] = aligned16;
    out[at + MENTION.near1] = near1;
    out[at + MENTION.nearLeft4] = nearLeft4;
    out[at + MENTION.nearRight4] = nearRight4;
    out[at + MENTION.near16] = near16;
    out[at + MENTION.opposite1] = opposite1;
    out[at + MENTION.opposite4] = opposite4;
    out[at + MENTION.either4] = either4;
    out[at + MENTION.either16] = either16;
    out[at + MENTION.clearSame] = clearSame;
    out[at + MENTION.clearEither] = clearEither;
    out[at + MENTION.entity4] = entity4;
  }
}
