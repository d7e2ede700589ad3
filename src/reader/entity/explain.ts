// What the entity reader did with one question, sentence by sentence.

import type { Passage } from "../../data/cloze/passage.js";
import { owners, type Ragged } from "../../runtime/groups.js";
import type { CandidateExplanation, Prediction } from "../architecture.js";
import { mentionsIn } from "../match/passage-index.js";
import type { NetworkScores, Scores } from "./network.js";

const BYWAY = -1;

export function explain(
  passage: Passage,
  network?: NetworkScores,
  matcher?: Scores,
): ReturnType<NonNullable<Prediction["explain"]>> {
  const ofMatcher = matcher ? [matcher.scores, matcher.attention] : [];
  const ofNetwork = network ? [network.scores, network.attention, ...(network.pooled?.() ?? [])] : [];
  return {
    reads: [...ofMatcher, ...ofNetwork],
    interpret(values) {
      const matched = matcher && explainMatcher(passage, matcher, values);
      const read = network && explainNetwork(passage, network, values.slice(ofMatcher.length));
      return { candidates: (matched ?? read)?.map((one, candidate) => ({ ...one, ...read?.[candidate] })) };
    },
  };
}

function explainMatcher(
  { tokens, sentenceOffsets }: Passage,
  { links }: Scores,
  [scores, weights]: readonly Float32Array[],
): CandidateExplanation[] {
  const [sentenceAt, mentions] = [owners(sentenceOffsets), mentionsIn(tokens)];
  return centred(scores).map((matchScore, candidate) => ({
    matchScore,
    match: bySentence(links, candidate, weights, (mention) => sentenceAt[mentions[mention]]),
  }));
}

function explainNetwork(
  { sentenceOffsets, questions: [question] }: Passage,
  { links, sentences, pooled, size }: NetworkScores,
  [scores, weights, starts, contexts]: readonly Float32Array[],
): CandidateExplanation[] {
  const sentenceAt = owners(sentenceOffsets);
  // A sentence has one context for each entity in it, and the byway comes after them all.
  const sentenceOf = sentences
    .flat()
    .flatMap(({ mentioned, start }) => Array<number>(new Set(mentioned).size).fill(sentenceAt[start]));
  const rowOf = (matrix: Float32Array, row: number): Float32Array => matrix.subarray(row * size, (row + 1) * size);
  return centred(scores).map((networkScore, candidate) => {
    const attention = bySentence(links, candidate, weights, (context) => sentenceOf[context] ?? BYWAY);
    const own = [...links.members.subarray(links.offsets[candidate], links.offsets[candidate + 1])];
    const pooling = pooled && {
      start: rowOf(starts, question.candidates?.[candidate] ?? candidate),
      contexts: new Map(
        own.filter((row) => row < sentenceOf.length).map((row) => [sentenceOf[row], rowOf(contexts, row)]),
      ),
    };
    return { networkScore, attention, byway: attention.get(BYWAY), pooling };
  });
}

function centred(scores: Float32Array): number[] {
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  return Array.from(scores, (score) => score - mean);
}

function bySentence(
  { offsets, members }: Ragged,
  candidate: number,
  weights: Float32Array,
  sentenceOf: (member: number) => number,
): Map<number, number> {
  const sums = new Map<number, number>();
  for (let link = offsets[candidate]; link < offsets[candidate + 1]; link++) {
    const sentence = sentenceOf(members[link]);
    sums.set(sentence, (sums.get(sentence) ?? 0) + weights[link]);
  }
  return sums;
}
