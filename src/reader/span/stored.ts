import { z } from "zod";
import { InputError, validate } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import type { ModelFile } from "../../io/model-file.js";
import { DAMAGED } from "../../io/safetensors.js";
import type { Created, Description } from "../architecture.js";
import type { ModelSettings, ReaderSettings } from "../defaults.js";
import { VectorTable } from "./vector-table.js";
import { type SpanVocabulary, vocabularyOf } from "./vocabulary.js";
import { SPECIAL_WORDS, WordList } from "./words.js";

export interface SpanDescription extends Description {
  readonly vocabulary: SpanVocabulary;
}

const [LEVELS, SCALES] = ["vectors.levels", "vectors.scales"];

export async function create(
  settings: ReaderSettings,
  texts: Iterable<string>,
  path?: string,
): Promise<Created<SpanDescription>> {
  const { coverage, ...vocabulary } = await vocabularyOf(texts, settings.minCount, path);
  const contents = [vocabulary.tokens.join(" "), vocabulary.vectors.scales];
  return { description: { settings, vocabulary }, vectors: coverage && { coverage, contents } };
}

export function store({ vocabulary: { learnt, vectors } }: SpanDescription): Partial<ModelFile> {
  const { size, levels, scales } = vectors;
  return {
    options: { learntWords: learnt },
    weights: new Map([[SCALES, { shape: [scales.length], data: scales }]]),
    bytes: new Map([[LEVELS, { shape: [scales.length, size], data: levels }]]),
  };
}

export function restore(file: Required<ModelFile>, settings: ModelSettings): SpanDescription {
  const tokens = file.vocabulary;
  const schema = z.object({ learntWords: z.int().min(SPECIAL_WORDS.length).max(tokens.length) });
  const { learntWords: learnt } = validate(schema, file.options, DAMAGED);
  const [levels, scales] = [file.bytes.get(LEVELS), file.weights.get(SCALES)?.data];
  const [rows, size] = levels?.shape ?? [];
  const fits = levels?.shape.length === 2 && size >= 1 && size <= LIMITS.dim && (rows === 0 || rows === tokens.length);
  if (!fits || !(levels.data instanceof Int8Array) || scales?.length !== rows) {
    throw new InputError(`expected tensors "${LEVELS}" and "${SCALES}" with a row for each word. ${DAMAGED}`);
  }
  // Floats that cannot shrink are quicker to read.
  const vectors = new VectorTable(size, levels.data, scales.slice());
  return { settings, vocabulary: { tokens, words: new WordList(tokens), learnt, vectors } };
}
