// What the architectures share whose embedding has a row for each word and each `@entityN` slot.

import type { Lexicon } from "../data/cloze/lexicon.js";
import { Vocabulary } from "../data/cloze/vocabulary.js";
import { UNKNOWN } from "../data/tokens.js";
import { checkVectors, contentsOfVectors, copyVectors, loadVectors } from "../data/vectors/vectors.js";
import type { Architecture, Description, Words } from "./architecture.js";

export interface SlotDescription extends Description {
  readonly vocabulary: Vocabulary;
}

export interface SlotWords extends Words {
  /** The embedding's row for each id of the lexicon. */
  readonly rows: Int32Array;
}

/** Word vectors go into every tensor whose name starts with `embedding`. */
export const WITH_SLOTS = {
  async check({ dim }, path) {
    if (path !== undefined) await checkVectors(path, dim);
  },
  async create(settings, train, path) {
    const description = { settings, vocabulary: await Vocabulary.of(train, settings.minCount) };
    if (path === undefined) return { description };
    const vectors = await loadVectors(path, description.vocabulary.tokens, settings.dim);
    return {
      description,
      vectors: { coverage: vectors.coverage, contents: contentsOfVectors(vectors) },
      initialize(weights) {
        for (const [name, { data }] of weights) if (name.startsWith("embedding")) copyVectors(vectors, data);
      },
    };
  },
  restore: ({ vocabulary }, settings) => ({ settings, vocabulary: new Vocabulary(vocabulary) }),
} satisfies Partial<Architecture<SlotDescription>>;

export async function lookUpRows(vocabulary: Vocabulary, lexicon: Lexicon): Promise<SlotWords> {
  const [rows, unknown] = [await vocabulary.rowsOf(lexicon), vocabulary.tokens.indexOf(UNKNOWN)];
  return { rows, isKnown: (id) => rows[id] !== unknown };
}
