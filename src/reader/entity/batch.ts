import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import type { Random } from "../../random.js";
import { distinct, groupBy, joined, type Ragged } from "../../runtime/groups.js";
import { integers } from "../../runtime/pool.js";
import { layOut, type TextLayout } from "./text-layout.js";
import { type Line, longestFirst, scheduleWaves } from "./waves.js";

export interface BatchOptions {
  readonly byway: boolean;
  readonly maxPooling: boolean;
  readonly training: boolean;
  /** The embedding's row for each id of the lexicon. */
  readonly rows: Int32Array;
  /** The embedding rows of `@entity0`, `@entity1`, … */
  readonly slots: Int32Array;
  /** Draws a new permutation of the slots for each passage. */
  readonly shuffle?: Random;
}

/** Every index that the network needs for some passages. Candidates count through all its questions. */
export interface NetworkBatch {
  /** The distinct embedding rows in use. Words and markers count within these. */
  readonly embeddingRows: Int32Array;
  /** Each entity's first state. */
  readonly markers: Int32Array;
  /** The sentences that name an entity, by wave, in the order of their targets in `passages`. */
  readonly sentences: readonly (readonly Line[])[];
  readonly passages: TextLayout;
  readonly questions: TextLayout;
  /** Each question's target in `questions`, in the order given. */
  readonly questionTargets: Int32Array;
  /** Each candidate's contexts: the targets of `passages`, and after them one copy of the byway a passage. */
  readonly contexts: Ragged;
  readonly bywayCount: number;
  /** The candidates that their question mentions. */
  readonly inQuestion: Int32Array;
}

interface Asked extends Line {
  readonly index: number;
  readonly passage: number;
  /** Its passage's entities are consecutive among the batch's, from this one. */
  readonly firstEntity: number;
  readonly competing: number;
  readonly candidates?: Int32Array;
}

/** Each passage needs an entity and a question, and each question a candidate. */
export function buildBatch(passages: readonly Passage[], options: BatchOptions): NetworkBatch {
  const { sentences, asked, markers } = linesOf(passages, options);
  const waves = (options.maxPooling ? scheduleWaves(sentences, markers.length) : [sentences]).map(longestFirst);
  const sortedQuestions = longestFirst([...asked]);
  const layout = { rows: options.rows, entityCount: markers.length, shareWords: !options.training };
  const passageText = layOut(waves, layout);
  const questionText = layOut([sortedQuestions], layout);
  const questionTargets = integers(asked.length);
  sortedQuestions.forEach(({ index }, target) => {
    questionTargets[index] = target;
  });

  const rows = distinct(joined([markers, passageText.words, questionText.words]));
  const wordsEnd = markers.length + passageText.words.length;
  return {
    embeddingRows: rows.values,
    markers: rows.ranks.subarray(0, markers.length),
    sentences: waves,
    passages: { ...passageText, words: rows.ranks.subarray(markers.length, wordsEnd) },
    questions: { ...questionText, words: rows.ranks.subarray(wordsEnd) },
    questionTargets,
    ...candidatesOf(asked, passageText, markers.length, options.byway),
    bywayCount: options.byway ? passages.length : 0,
  };
}

function linesOf(
  passages: readonly Passage[],
  { slots, shuffle }: BatchOptions,
): { sentences: Line[]; asked: Asked[]; markers: number[] } {
  const [sentences, asked, markers]: [Line[], Asked[], number[]] = [[], [], []];
  passages.forEach((whole, passage) => {
    const { tokens, sentenceOffsets, questions } = whole;
    const entityCount = whole.entities.length;
    const questionRanks = questions.map((question) => ranksIn(question.tokens));
    const rankCounts = questionRanks.map((ranks) =>
      ranks.reduce((count, rank) => Math.max(count, rank + 1), entityCount),
    );
    const mostRanks = rankCounts.reduce((most, count) => Math.max(most, count));
    const ownSlots = shuffle ? shuffle.shuffle(slots.slice(), mostRanks) : slots;
    /** Gives the ranks new entities, and returns what to add to a rank to get its entity. */
    const admit = (start: number, end: number): number => {
      for (let rank = start; rank < end; rank++) markers.push(ownSlots[rank % slots.length]);
      return markers.length - end;
    };

    const firstEntity = admit(0, entityCount);
    for (let sentence = 0; sentence + 1 < sentenceOffsets.length; sentence++) {
      const start = sentenceOffsets[sentence];
      const end = sentenceOffsets[sentence + 1];
      const mentioned = ranksIn(tokens, start, end).map((rank) => firstEntity + rank);
      if (mentioned.length > 0) sentences.push({ tokens, start, end, mentioned, blank: -1 });
    }
    questions.forEach(({ tokens, blank, candidates }, at) => {
      // An entity that the passage lacks is the question's own.
      const own = admit(entityCount, rankCounts[at]);
      const mentioned = questionRanks[at].map((rank) => rank + (rank < entityCount ? firstEntity : own));
      const index = asked.length;
      asked.push({
        tokens,
        start: 0,
        end: tokens.length,
        mentioned,
        blank,
        index,
        passage,
        firstEntity,
        competing: candidateCount(whole, questions[at]),
        candidates,
      });
    });
  });
  return { sentences, asked, markers };
}

function candidatesOf(
  asked: readonly Asked[],
  text: TextLayout,
  entityTotal: number,
  byway: boolean,
): Pick<NetworkBatch, "contexts" | "inQuestion"> {
  const byEntity = groupBy(joined(text.waves.map((wave) => wave.targeted)), entityTotal);
  const entities = integers(asked.reduce((sum, { competing }) => sum + competing, 0));
  const passages = integers(entities.length);
  const offsets = integers(entities.length + 1);
  const inQuestion: number[] = [];
  const lastMentionedBy = integers(entityTotal).fill(-1);
  let candidate = 0;
  for (const { mentioned, index, passage, firstEntity, competing, candidates } of asked) {
    for (const entity of mentioned) lastMentionedBy[entity] = index;
    for (let at = 0; at < competing; at++, candidate++) {
      const entity = firstEntity + (candidates ? candidates[at] : at);
      if (lastMentionedBy[entity] === index) inQuestion.push(candidate);
      entities[candidate] = entity;
      passages[candidate] = passage;
      offsets[candidate + 1] =
        offsets[candidate] + (byway ? 1 : 0) + byEntity.offsets[entity + 1] - byEntity.offsets[entity];
    }
  }
  const members = integers(offsets[entities.length]);
  for (let candidate = 0, member = 0; candidate < entities.length; candidate++) {
    if (byway) members[member++] = text.targetCount + passages[candidate];
    for (let at = byEntity.offsets[entities[candidate]]; member < offsets[candidate + 1]; )
      members[member++] = byEntity.members[at++];
  }
  return { contexts: { offsets, members }, inQuestion: new Int32Array(inQuestion) };
}

function ranksIn(tokens: Int32Array, start = 0, end = tokens.length): number[] {
  const ranks: number[] = [];
  for (let at = start; at < end; at++) if (tokens[at] < 0) ranks.push(~tokens[at]);
  return ranks;
}
