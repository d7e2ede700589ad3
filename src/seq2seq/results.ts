/** What became of a line's protected spans. Each list has them as the source spells them. */
export interface SpanReport {
  /** Those that the translation lacks. */
  readonly lost: readonly string[];
  /** Those that the model did not place itself. They were put where its attention points. */
  readonly guessed: readonly string[];
  /** Codes that are filled in by their order, such as `%s` and `%d`, if the translation has them in another. */
  readonly reordered: readonly string[];
}

export interface LineTranslation extends SpanReport {
  readonly source: string;
  readonly translation: string;
  readonly sentences: readonly SentenceTranslation[];
}

export interface SentenceTranslation {
  readonly source: string;
  /** What the encoder read. A slot shows its span. */
  readonly tokens: readonly string[];
  /** The best first. There are none for a sentence that is copied, because it has no words but its spans. */
  readonly hypotheses: readonly TranslationHypothesis[];
  /** For each token of the best hypothesis, its weights on the source's tokens, which sum to 1. */
  readonly attention: readonly (readonly number[])[];
}

export interface TranslationHypothesis {
  readonly translation: string;
  /** The log-probability per token, `<eos>` included. */
  readonly score: number;
  readonly logProbability: number;
  /** What the decoder wrote. A slot shows its span. */
  readonly tokens: readonly string[];
  /** For each of them, the source token that it attended to most, counted from 0. */
  readonly alignment: readonly number[];
}
