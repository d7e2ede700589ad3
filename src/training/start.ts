import { checkVectors } from "../data/vectors/vectors.js";
import { option } from "../errors.js";
import { optionError } from "../options.js";

/** What a model starts from, if not from random weights alone. */
export interface StartOptions {
  /** A model file to go on from, with its weights, settings and vocabulary. */
  readonly init?: string;
  /** A file of word vectors for the embeddings to start from. */
  readonly vectors?: string;
}

/** Quick enough to run before the training data is loaded. With `dim`, the vectors must have that size. */
export async function checkStart({ init, vectors }: StartOptions, dim?: number): Promise<void> {
  if (vectors === undefined) return;
  if (init !== undefined)
    throw optionError("vectors", `${option("init")} brings its own embeddings. Leave one of them out.`);
  if (dim !== undefined) await checkVectors(vectors, dim);
}
