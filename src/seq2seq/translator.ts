import { z } from "zod";
import { DynctxError, throwIfAborted, untilAborted } from "../errors.js";
import { checkLimit, InputError, locating } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { checkLineSource, readLines } from "../io/lines.js";
import { checkPlainText } from "../io/structured.js";
import { probe } from "../nn/probe.js";
import { SIGNAL_OPTION } from "../option-types.js";
import { checkOptions, checkPathToRead } from "../options.js";
import { chooseDevice, DEVICE_OPTIONS, type DeviceChoice, type DeviceOptions } from "../runtime/choose-device.js";
import { type CallOptions, LoadedModel, onNewDevice } from "../serving/loaded-model.js";
import { mapInTurns } from "../turns.js";
import type { Sentence } from "./batch.js";
import { DEFAULT_BEAM } from "./defaults.js";
import { type EncodedSentence, type Pooling, stateBatcher, vectorBatcher } from "./encoding.js";
import { TranslatorModel } from "./model.js";
import { Search } from "./search.js";
import type { ModelSettings } from "./settings.js";
import { readTranslator, type StoredTranslator, writeTranslator } from "./stored.js";

export interface TranslateOptions extends CallOptions {
  /** How many hypotheses the search keeps. 1 is greedy. */
  readonly beam?: number;
}

export interface EmbedOptions extends CallOptions {
  /** The mean of the encoder's states, or the state in which it ends. */
  readonly pooling?: Pooling;
}

/** How a message points at a sentence, given its place from 1. */
type Place = (at: number) => string;

const TRANSLATE_OPTIONS = { ...SIGNAL_OPTION, beam: z.int().min(1).max(LIMITS.beam).default(DEFAULT_BEAM) };
const EMBED_OPTIONS = { ...SIGNAL_OPTION, pooling: z.enum(["mean", "context"]).default("mean") };

export async function loadTranslator(path: string, options: DeviceOptions = {}): Promise<Translator> {
  checkPathToRead(path);
  checkOptions(DEVICE_OPTIONS, options);
  const [stored, choice] = await Promise.all([readTranslator(path), chooseDevice(options, "inference", probe)]);
  return Translator.open(stored, choice);
}

/** A translator, from `loadTranslator` or `trainTranslator`. */
export class Translator extends LoadedModel {
  private readonly search: Search;
  private readonly encoders;

  /** @internal */
  static open(stored: StoredTranslator, choice: DeviceChoice): Promise<Translator> {
    return onNewDevice(choice, async (device) => {
      const model = new TranslatorModel(device, stored.settings, stored.languages, false);
      await model.load(stored);
      return new Translator(model, choice);
    });
  }

  private constructor(
    private readonly model: TranslatorModel,
    choice: DeviceChoice,
  ) {
    super(model.parameters, choice);
    this.search = new Search(model.network);
    const [mean, context] = [vectorBatcher(model, "mean"), vectorBatcher(model, "context")];
    this.encoders = { mean, context, states: stateBatcher(model) };
  }

  get settings(): ModelSettings {
    return this.model.settings;
  }

  /** An empty sentence stays empty. */
  translate(sentence: string, options?: TranslateOptions): Promise<string>;
  translate(sentences: readonly string[], options?: TranslateOptions): Promise<string[]>;
  async translate(text: string | readonly string[], options: TranslateOptions = {}): Promise<string | string[]> {
    const { beam } = checkOptions(TRANSLATE_OPTIONS, options);
    return oneOrAll(text, (texts) => this.translated(texts, beam, options));
  }

  /** Yields the translations of a file's or a stream's lines in order, as many at a time as have arrived. */
  async *translateLines(
    input: string | AsyncIterable<Uint8Array | string>,
    options: TranslateOptions = {},
  ): AsyncGenerator<string[]> {
    const { beam } = checkOptions(TRANSLATE_OPTIONS, options);
    if (Array.isArray(input)) throw new DynctxError("INVALID_DATA", "Give a list of sentences to translate().");
    checkLineSource(input);
    const [name, stream] = typeof input === "string" ? [input] : ["input", input];
    let before = 0;
    for await (const lines of untilAborted(readLines(name, stream), options.signal)) {
      if (before === 0) checkPlainText(name, lines);
      yield await this.translated(lines, beam, options, (line) => `${name}:${before + line}`);
      before += lines.length;
    }
  }

  /** A vector of size d for each sentence of the source language. That of an empty one is zeros. */
  embed(sentence: string, options?: EmbedOptions): Promise<Float32Array>;
  embed(sentences: readonly string[], options?: EmbedOptions): Promise<Float32Array[]>;
  async embed(text: string | readonly string[], options: EmbedOptions = {}): Promise<Float32Array | Float32Array[]> {
    const { pooling } = checkOptions(EMBED_OPTIONS, options);
    return oneOrAll(text, async (texts) =>
      this.encoders[pooling].map(await this.tokenize(texts, LIMITS.sentenceTokens, options), options.signal),
    );
  }

  /** Each sentence's tokens and the encoder's states. */
  async encode(sentences: readonly string[], options: CallOptions = {}): Promise<EncodedSentence[]> {
    checkOptions(SIGNAL_OPTION, options);
    const sources = await this.tokenize(sentences, LIMITS.sentenceTokens, options);
    const results = await this.encoders.states.map(sources, options.signal);
    return mapInTurns(results, (result, at) => ({
      tokens: this.model.languages.source.split(sentences[at]),
      ...result,
    }));
  }

  /** @internal All that `save` writes. */
  async stored(): Promise<StoredTranslator> {
    const { settings, languages, parameters } = this.model;
    return { settings, languages, weights: await parameters.read() };
  }

  protected override async write(path: string): Promise<void> {
    await writeTranslator(path, await this.stored());
  }

  private async translated(texts: readonly string[], beam: number, options: CallOptions, place?: Place) {
    const sources = await this.tokenize(texts, LIMITS.translatedTokens, options, place);
    const translations = await this.search.translate(sources, beam, options.signal);
    return mapInTurns(translations, (words) => this.model.languages.target.decode(words));
  }

  private tokenize(
    texts: readonly string[],
    limit: number,
    { signal }: CallOptions,
    place: Place = (at) => `Sentence ${at}`,
  ): Promise<Sentence[]> {
    if (!Array.isArray(texts)) throw new DynctxError("INVALID_DATA", "Give the sentences as a list of strings.");
    return mapInTurns(texts, (text, at) => {
      throwIfAborted(signal);
      return locating(place(at + 1), () => {
        if (typeof text !== "string") throw new InputError(`expected a string, got ${typeof text}.`);
        const remedy = "Split the text into sentences, and give each on its own.";
        checkLimit(text.length, LIMITS.sentenceCharacters, "characters", remedy);
        const rows = this.model.languages.source.encode(text);
        checkLimit(rows.length, limit, "tokens", remedy);
        return rows;
      });
    });
  }
}

async function oneOrAll<Result>(
  text: string | readonly string[],
  work: (texts: readonly string[]) => Promise<Result[]>,
): Promise<Result | Result[]> {
  return typeof text === "string" ? (await work([text]))[0] : work(text);
}
