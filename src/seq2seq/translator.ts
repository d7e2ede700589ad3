import { z } from "zod";
import { DynctxError, option, throwIfAborted, untilAborted } from "../errors.js";
import { checkLimit, locating } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { checkLineSource, readLines } from "../io/lines.js";
import { checkPlainText } from "../io/structured.js";
import { probe } from "../nn/probe.js";
import { callback, SIGNAL_OPTION } from "../option-types.js";
import { checkOptions, checkPathToRead, optionError } from "../options.js";
import { chooseDevice, DEVICE_OPTIONS, type DeviceChoice, type DeviceOptions } from "../runtime/choose-device.js";
import { type CallOptions, LoadedModel, onNewDevice } from "../serving/loaded-model.js";
import { mapInTurns } from "../turns.js";
import type { Sentence } from "./batch.js";
import { DEFAULT_BEAM } from "./defaults.js";
import { type EncodedSentence, type Pooling, stateBatcher, vectorBatcher } from "./encoding.js";
import { TranslatorModel } from "./model.js";
import type { LineTranslation, SpanReport } from "./results.js";
import type { ModelSettings } from "./settings.js";
import { SPLITTING_REMEDY } from "./spans/source.js";
import { readTranslator, type StoredTranslator, writeTranslator } from "./stored.js";
import { checkText, type Place, Translating } from "./translating.js";

export interface TranslateOptions extends CallOptions {
  /** How many hypotheses the search keeps. 1 is greedy. */
  readonly beam?: number;
  /** False takes each line for one sentence. */
  readonly split?: boolean;
  /** With `details`, how many of a sentence's hypotheses are listed. By default all that the search kept. */
  readonly nBest?: number;
  /** Called for each line, counted from 1, whose numbers, placeholders, tags or the like need a look. */
  readonly onSpans?: (report: SpanReport & { readonly line: number }) => void;
}

/** With `details`, a translation comes with its hypotheses, their scores and their attention. */
type Detailed<Details> = TranslateOptions & { readonly details?: Details };
type TranslationWith<Details> = Details extends true ? LineTranslation : string;

export interface EmbedOptions extends CallOptions {
  /** The mean of the encoder's states, or the state in which it ends. */
  readonly pooling?: Pooling;
}

const TRANSLATE_OPTIONS = {
  ...SIGNAL_OPTION,
  beam: z.int().min(1).max(LIMITS.beam).default(DEFAULT_BEAM),
  split: z.boolean().default(true),
  details: z.boolean().default(false),
  nBest: z.int().min(1).optional(),
  onSpans: callback,
};
const EMBED_OPTIONS = { ...SIGNAL_OPTION, pooling: z.enum(["mean", "context"]).default("mean") };

export async function loadTranslator(path: string, options: DeviceOptions = {}): Promise<Translator> {
  checkPathToRead(path);
  checkOptions(DEVICE_OPTIONS, options);
  const [stored, choice] = await Promise.all([readTranslator(path), chooseDevice(options, "inference", probe)]);
  return Translator.open(stored, choice);
}

/** A translator, from `loadTranslator` or `trainTranslator`. */
export class Translator extends LoadedModel {
  private readonly translating: Translating;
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
    this.translating = new Translating(model);
    const [mean, context] = [vectorBatcher(model, "mean"), vectorBatcher(model, "context")];
    this.encoders = { mean, context, states: stateBatcher(model) };
  }

  get settings(): ModelSettings {
    return this.model.settings;
  }

  /** An empty line stays empty. */
  translate<Details extends boolean = false>(
    line: string,
    options?: Detailed<Details>,
  ): Promise<TranslationWith<Details>>;
  translate<Details extends boolean = false>(
    lines: readonly string[],
    options?: Detailed<Details>,
  ): Promise<TranslationWith<Details>[]>;
  async translate(text: string | readonly string[], options: Detailed<boolean> = {}): Promise<unknown> {
    const translate = this.translatorFor(options);
    return oneOrAll(text, (texts) => translate(checkList(texts), 0, (line) => `Sentence ${line}`));
  }

  /** Yields the translations of a file's or a stream's lines in order, as many at a time as have arrived. */
  async *translateLines<Details extends boolean = false>(
    input: string | AsyncIterable<Uint8Array | string>,
    options: Detailed<Details> = {},
  ): AsyncGenerator<TranslationWith<Details>[]> {
    const translate = this.translatorFor(options);
    if (Array.isArray(input)) throw new DynctxError("INVALID_DATA", "Give a list of sentences to translate().");
    checkLineSource(input);
    const [name, stream] = typeof input === "string" ? [input] : ["input", input];
    let before = 0;
    for await (const lines of untilAborted(readLines(name, stream), options.signal)) {
      if (before === 0) checkPlainText(name, lines);
      yield await translate(lines, before, (line) => `${name}:${line}`);
      before += lines.length;
    }
  }

  /** A vector of size d for each sentence of the source language. That of an empty one is zeros. */
  embed(sentence: string, options?: EmbedOptions): Promise<Float32Array>;
  embed(sentences: readonly string[], options?: EmbedOptions): Promise<Float32Array[]>;
  async embed(text: string | readonly string[], options: EmbedOptions = {}): Promise<Float32Array | Float32Array[]> {
    const { pooling } = checkOptions(EMBED_OPTIONS, options);
    return oneOrAll(text, async (texts) =>
      this.encoders[pooling].map(await this.tokenize(texts, options), options.signal),
    );
  }

  /** Each sentence's tokens and the encoder's states. */
  async encode(sentences: readonly string[], options: CallOptions = {}): Promise<EncodedSentence[]> {
    checkOptions(SIGNAL_OPTION, options);
    const sources = await this.tokenize(sentences, options);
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

  /** Checks the options. What it returns translates lines that follow `before` others. */
  private translatorFor<Details extends boolean>(options: Detailed<Details>) {
    const { beam, split, details, nBest = beam, signal } = checkOptions(TRANSLATE_OPTIONS, options);
    if (nBest > beam) throw optionError("nBest", `the search keeps ${beam}. Raise ${option("beam")} too.`);
    return async (texts: readonly string[], before: number, place: Place): Promise<TranslationWith<Details>[]> => {
      const job = { beam, split, listed: details ? nBest : 0, signal, place: (at: number) => place(before + at) };
      return mapInTurns(await this.translating.lines(texts, job), (result, at) => {
        const { lost, guessed, reordered } = result;
        if (lost.length + guessed.length + reordered.length > 0) {
          options.onSpans?.({ line: before + at + 1, lost, guessed, reordered });
        }
        return (details ? result : result.translation) as TranslationWith<Details>;
      });
    };
  }

  /** Without slots, so that sentences which differ in a number differ in their vectors. */
  private tokenize(texts: readonly string[], { signal }: CallOptions): Promise<Sentence[]> {
    return mapInTurns(checkList(texts), (text, at) => {
      throwIfAborted(signal);
      return locating(`Sentence ${at + 1}`, () => {
        const rows = this.model.languages.source.encode(checkText(text));
        checkLimit(rows.length, LIMITS.sentenceTokens, "tokens", SPLITTING_REMEDY);
        return rows;
      });
    });
  }
}

function checkList(texts: readonly string[]): readonly string[] {
  if (!Array.isArray(texts)) throw new DynctxError("INVALID_DATA", "Give the sentences as a list of strings.");
  return texts;
}

async function oneOrAll<Result>(
  text: string | readonly string[],
  work: (texts: readonly string[]) => Promise<Result[]>,
): Promise<Result | Result[]> {
  return typeof text === "string" ? (await work([text]))[0] : work(text);
}
