import type { CandidateExplanation } from "../architecture.js";

export interface Pooled {
  /** The entity's state after the sentence. */
  readonly state: Float32Array;
  /** The share of the final state's elements that came from the sentence. */
  readonly share: number;
}

/** Replays an entity's max-pooling, by sentence. */
export function replayPooling({ start, contexts }: NonNullable<CandidateExplanation["pooling"]>): Map<number, Pooled> {
  const sources = new Int32Array(start.length).fill(-1);
  let state = start;
  const states = [...contexts]
    .sort(([a], [b]) => a - b)
    .map(([sentence, context]) => {
      for (let at = 0; at < state.length; at++) if (context[at] > state[at]) sources[at] = sentence;
      state = state.map((element, at) => Math.max(element, context[at]));
      return { sentence, state };
    });
  const shareOf = (sentence: number): number => sources.filter((source) => source === sentence).length / sources.length;
  return new Map(states.map(({ sentence, state }) => [sentence, { state, share: shareOf(sentence) }]));
}
