import { fScore } from "../text/overlap/overlap.js";

/** What a line adds to its system's score. They are summed over lines, which is all that a bootstrap needs. */
export type Statistics = ArrayLike<number>;

/** Takes the reference first, so that the work on it is shared by all systems. */
export type Comparer<Result> = (reference: string) => (hypothesis: string) => Result | Promise<Result>;

export interface Metric {
  /** How many statistics a line has. */
  readonly width: number;
  /** The score of one line's statistics, or of their sums over lines. */
  value(statistics: Statistics): number;
  /** Readies a comparer for these sentences and no others. */
  prepare(sentences: readonly string[]): Promise<Comparer<Statistics>>;
}

/** A metric with whatever it holds open. */
export interface Scorer {
  readonly metric: Metric;
  /** What affects its scores, besides the method. */
  readonly signature: Readonly<Record<string, string>>;
  dispose(): Promise<void>;
}

/** A metric whose score for a system is the mean of its lines. A blank line on either side scores 0. */
export function meanOfLines(prepare: (sentences: string[]) => Comparer<number> | Promise<Comparer<number>>): Metric {
  return {
    width: 2,
    value: (statistics) => statistics[0] / statistics[1],
    async prepare(sentences) {
      const compare = await prepare(sentences.filter((sentence) => sentence.trim()));
      return (reference) => {
        const score = reference.trim() ? compare(reference) : () => 0;
        return async (hypothesis) => [hypothesis.trim() ? await score(hypothesis) : 0, 1];
      };
    },
  };
}

/** The sum of one side's best cosines, and how many tokens that side has. */
export interface Side {
  readonly matched: number;
  readonly tokens: number;
}

/** Neither side can match more tokens than the other has, so saying the right thing twice does not pay. */
export function alignedScore(hypothesis: Side, reference: Side, beta: number): number {
  const tokens = Math.min(hypothesis.tokens, reference.tokens);
  if (tokens === 0) return 0;
  const share = (side: Side): number => Math.min(side.matched, tokens) / side.tokens;
  return fScore(share(hypothesis), share(reference), beta);
}
