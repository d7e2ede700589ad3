// What a model does with one question, sentence by sentence.

import type { Lexicon } from "../../data/cloze/lexicon.js";
import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import { logSoftmax } from "../../nn/losses.js";
import { Tape } from "../../nn/tape.js";
import { owners, type Ragged } from "../../runtime/groups.js";
import type { NetworkBatch } from "../entity/batch.js";
import { mentionsIn } from "../match/passage-index.js";
import type { ReaderModel } from "../model.js";

/** One part of a model on one candidate. */
export interface Opinion {
  /** Its share of the candidate's score, less the mean over the candidates. */
  readonly score: number;
  /** By sentence, for those that mention the candidate; BYWAY stands for none of them. */
  readonly attention: ReadonlyMap<number, number>;
}

export interface Inspected {
  readonly rank: number;
  readonly probability: number;
  readonly network?: Opinion;
  readonly matcher?: Opinion;
}

export const BYWAY = -1;

/** Every candidate of the passage's only question, the most probable first. There must be one. */
export async function inspect(model: ReaderModel, passage: Passage, lexicon: Lexicon): Promise<Inspected[]> {
  const batch = await model.answeringBatchOf([passage], lexicon);
  const [logProbabilities, ...rest] = await model.device.run((step) => {
    const { scores, network, matcher } = model.score(new Tape(step), batch);
    return [
      logSoftmax(scores, batch.candidates).value,
      ...(matcher ? [matcher.scores.value, matcher.attention.value] : []),
      ...(network ? [network.attention.value] : []),
    ];
  });
  const matchScores = batch.matcher ? centred(rest[0]) : undefined;
  const networkScores = centred(logProbabilities).map((total, pair) => total - (matchScores?.[pair] ?? 0));
  const sentenceAt = owners(passage.sentenceOffsets);
  const mentions = mentionsIn(passage.tokens);
  const contexts = batch.network && contextSentences(batch.network, sentenceAt);

  const [question] = passage.questions;
  return Array.from({ length: candidateCount(passage, question) }, (_, pair) => ({
    rank: question.candidates?.[pair] ?? pair,
    probability: Math.exp(logProbabilities[pair]),
    network: batch.network && {
      score: networkScores[pair],
      attention: bySentence(
        batch.network.contexts,
        pair,
        rest[rest.length - 1],
        (context) => contexts?.[context] ?? BYWAY,
      ),
    },
    matcher: batch.matcher && {
      score: matchScores?.[pair] ?? 0,
      attention: bySentence(batch.matcher.links, pair, rest[1], (mention) => sentenceAt[mentions[mention]]),
    },
  })).sort((a, b) => b.probability - a.probability);
}

function centred(scores: Float32Array): Float32Array {
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  return scores.map((score) => score - mean);
}

/** A sentence has one context for each entity in it. */
function contextSentences({ sentences }: NetworkBatch, sentenceAt: Int32Array): number[] {
  return sentences
    .flat()
    .flatMap(({ mentioned, start }) => Array<number>(new Set(mentioned).size).fill(sentenceAt[start]));
}

function bySentence(
  { offsets, members }: Ragged,
  pair: number,
  weights: Float32Array,
  sentenceOf: (member: number) => number,
): Map<number, number> {
  const sums = new Map<number, number>();
  for (let link = offsets[pair]; link < offsets[pair + 1]; link++) {
    const sentence = sentenceOf(members[link]);
    sums.set(sentence, (sums.get(sentence) ?? 0) + weights[link]);
  }
  return sums;
}
