import { z } from "zod";
import { validate } from "../io/input.js";
import { readModelFile, writeModelFile } from "../io/model-file.js";
import { DAMAGED } from "../io/safetensors.js";
import type { Weights } from "../io/weights.js";
import { Tokenizer } from "../text/tokenizer.js";
import { IMPLIED_SETTINGS, type ModelSettings, modelSettingsSchema } from "./settings.js";

export type Languages = Readonly<Record<"source" | "target", Tokenizer>>;

/** A translator on the host. */
export interface StoredTranslator {
  readonly settings: ModelSettings;
  readonly languages: Languages;
  readonly weights: Weights;
  /** The file that it came from, for messages. */
  readonly path?: string;
}

/** A model file has one list of tokens. */
export function vocabularyOf({ source, target }: Languages): string[] {
  return source.tokens.concat(target.tokens);
}

const optionsSchema = modelSettingsSchema.extend({ sourceVocabulary: z.int().min(0) });

export function readTranslator(path: string): Promise<StoredTranslator> {
  return readModelFile(path, "seq2seq", ({ options, vocabulary, weights }) => {
    const { sourceVocabulary, ...settings } = validate(optionsSchema, { ...IMPLIED_SETTINGS, ...options }, DAMAGED);
    const source = new Tokenizer(settings.tokenizer, vocabulary.slice(0, sourceVocabulary));
    const target = new Tokenizer(settings.tokenizer, vocabulary.slice(sourceVocabulary));
    return { settings, languages: { source, target }, weights, path };
  });
}

export function writeTranslator(path: string, { settings, languages, weights }: StoredTranslator): Promise<void> {
  const options = { ...settings, sourceVocabulary: languages.source.tokens.length };
  return writeModelFile(path, { kind: "seq2seq", options, vocabulary: vocabularyOf(languages), weights });
}
