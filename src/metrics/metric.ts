// What an entry of the table of methods opens.

import type { BleuTokenizer } from "../text/overlap/bleu.js";
import { fScore, type Overlap, type Statistics } from "../text/overlap/overlap.js";
import { giveTurn, isOverdue } from "../turns.js";
import type { Encoder } from "./encoder.js";

/** One line of a test set, with every different translation of it. */
export interface Line {
  /** At least one. */
  readonly references: readonly string[];
  readonly hypotheses: readonly string[];
}

export interface Metric extends Omit<Overlap, "against"> {
  /** What its user should know about these texts. */
  readonly notes?: readonly string[];
  /** For each line, those of each hypothesis. */
  statistics(batch: readonly Line[]): Promise<Statistics[][]>;
  dispose?(): Promise<void>;
}

/** Lines to compare, and what messages call them. Null stands for a line that a reference does not cover. */
export interface NamedLines {
  readonly name: string;
  readonly lines: readonly (string | null)[];
}

export interface TokenizerOptions {
  /** BLEU's. By default `13a`, but `zh` for Chinese, and `char` for Japanese and other text without spaces. */
  readonly tokenizer?: BleuTokenizer;
  /** Lets TER part Chinese and Japanese characters: sacreBLEU's `normalized` with `asian_support`. */
  readonly terAsian?: boolean;
}

export interface Job extends TokenizerOptions {
  readonly references: readonly NamedLines[];
  readonly systems: readonly NamedLines[];
  /** How much more the project's own F-scores weigh recall than precision. */
  readonly beta: number;
  readonly encoder?: Encoder;
}

/** Takes the reference first, so that the work on it is shared by all systems. */
export type Comparer = (reference: string) => (hypothesis: string) => number | Promise<number>;

/** A line scores as against its best reference, or 0 if either is blank. A system scores the mean of its lines. */
export function meanOfLines(
  signature: Metric["signature"],
  prepare: (sentences: string[]) => Comparer | Promise<Comparer>,
): Metric {
  const hasText = (text: string): boolean => text.trim() !== "";
  const mean = (statistics: Statistics): number => statistics[0] / statistics[1];
  return {
    width: 2,
    signature,
    lineValue: mean,
    corpusValue: mean,
    async statistics(batch) {
      const sentences = new Set(batch.flatMap(({ references, hypotheses }) => [...references, ...hypotheses]));
      const compare = await prepare([...sentences].filter(hasText));
      const results: Statistics[][] = [];
      for (const { references, hypotheses } of batch) {
        const scorers = references.filter(hasText).map(compare);
        const best = async (hypothesis: string): Promise<Statistics> => {
          const scores = hasText(hypothesis) ? scorers.map((score) => score(hypothesis)) : [];
          return [scores.length > 0 ? Math.max(...(await Promise.all(scores))) : 0, 1];
        };
        results.push(await Promise.all(hypotheses.map(best)));
        if (isOverdue()) await giveTurn();
      }
      return results;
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
