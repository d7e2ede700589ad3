// How well a question fits the text around each mention, and each entity as a whole. docs/model.md defines the
// features. Their order is part of a model file's format.

import type { Question } from "../../data/cloze/passage.js";
import { integers } from "../../runtime/pool.js";
import { type Clues, weightOf } from "./clues.js";
import type { Distances } from "./distances.js";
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
export const DISTANCE_COLUMNS = { start: MENTION.aligned1, count: MENTION.entity4 + 1 - MENTION.aligned1 };

const LONGEST_RUN = 5;
const SMALL_LOGS = Float64Array.from({ length: 256 }, (_, count) => Math.log1p(count) / 3);

/** Brings a count near the other features' range. */
function squashed(count: number): number {
  return count < SMALL_LOGS.length ? SMALL_LOGS[count] : Math.log1p(count) / 3;
}

/** Describes a passage's mentions and entities for one question after another. A rival is a mention of an entity
 * that the question does not name. */
export class Describer {
  private question: Question;
  private questionKeys: Int32Array;
  /** The set of clues in each sentence, with an empty one before the first and after the last. */
  private readonly sentenceClues: Int32Array;
  private readonly sentenceRivals: Int32Array;
  private readonly inQuestion: Int32Array;
  private bestShare = 0;
  private mostMentions = 0;

  constructor(
    private readonly index: PassageIndex,
    private readonly clues: Clues,
  ) {
    const { sentenceOffsets, entities, questions } = index.passage;
    [this.question, this.questionKeys] = [questions[0], index.questionKeys[0]];
    this.sentenceClues = integers(sentenceOffsets.length + 1);
    this.sentenceRivals = integers(sentenceOffsets.length);
    this.inQuestion = integers(entities.length);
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

  /** Writes a row for each mention, in order, from `start` on. It leaves their `DISTANCE_COLUMNS` to `distances`. */
  describeMentions(out: Float32Array, start: number, distances: Distances): void {
    const { index, inQuestion } = this;
    const { mentions, mentioned, sentenceAt } = index;
    const { tokens, sentenceOffsets } = index.passage;
    out.fill(0, start, start + mentions.length * MENTION_FEATURES);
    distances.addQuestion(index, this.clues);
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
      distances.addMention(place, rivalBefore, rivalAfter);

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
}
