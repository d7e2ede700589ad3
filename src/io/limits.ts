/** The most that input may hold. CNN QA has up to 527 entities a passage, and sentences of about 400 tokens. */
export const LIMITS = {
  lineBytes: 16 * 2 ** 20,
  /** Of a gzipped file. CNN QA unpacks to about 2 GB, and the largest common word vectors to under 6. */
  unpackedBytes: 32 * 2 ** 30,
  /** Text packs to a third, or to a twentieth where passages repeat. Only a run of one byte nears 1,000. */
  unpackedRatio: 500,
  /** Of a story, or of a text in memory. */
  textCharacters: 16 * 2 ** 20,
  sentenceTokens: 10_000,
  passageTokens: 100_000,
  passageEntities: 10_000,
  passageQuestions: 1_000,
  /** Every question attends to every mention, so this product is a passage's one cost that is not linear. */
  questionsTimesMentions: 500_000,
  /** Every word of a translation attends to every word of its source, so this cost is not linear either. */
  translatedTokens: 1_000,
  /** Tokenising takes a hundred times a text's size. */
  sentenceCharacters: 1_000_000,
  /** Scoring with a model compares every token of a line with every token of its reference. */
  encodedLineBytes: 10_000,
  /** TER fills a table of edits anew for each phrase that it moves. */
  editedLineBytes: 100_000,
  beam: 64,
  subwords: 100_000,
  /** Over a million words of vocabulary. Parsing hostile JSON takes thirty times its size. */
  headerBytes: 20_000_000,
  dim: 4096,
} as const;
