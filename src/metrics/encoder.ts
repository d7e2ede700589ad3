// The methods that use a translator. Loaded only when one is needed, so that the others never touch the addon.

import { createHash } from "node:crypto";
import type { Pair } from "../data/parallel/pairs.js";
import { withOutputs } from "../io/outputs.js";
import { only } from "../options.js";
import type { DeviceOptions } from "../runtime/choose-device.js";
import { DEVICE_OPTIONS } from "../runtime/choose-device.js";
import { Device } from "../runtime/device.js";
import type { Pooling } from "../seq2seq/encoding.js";
import { writeTranslator } from "../seq2seq/stored.js";
import { type TranslatorTrainOptions, trainTranslator } from "../seq2seq/train.js";
import { loadTranslator, type Translator } from "../seq2seq/translator.js";
import type { CallOptions } from "../serving/loaded-model.js";
import { alignCharacters } from "./characters.js";
import { type Comparer, type Job, type Metric, meanOfLines } from "./metric.js";
import { StateScores } from "./states.js";

export interface ModelOptions extends DeviceOptions, CallOptions {
  /** A translator from the references' language, or its file. */
  readonly model?: string | Translator;
}

export interface SpotTrainingOptions
  extends Pick<TranslatorTrainOptions, "dim" | "epochs" | "seed" | "force" | "onStart" | "onProgress"> {
  /** Keeps the model that is trained on the spot. */
  readonly saveModel?: string;
}

/** Of `aligned`. A larger share gains nothing from a good encoder, and loses much to a poor one. */
const STATES_SHARE = 0.25;

/** A translator's encoder, which all methods of a job share. */
export interface Encoder {
  readonly states: StateScores;
  readonly signature: Metric["signature"];
  dispose(): Promise<void>;
}

/** Of `options.model`, or else of a model trained on `pairs`. */
export async function openEncoder(
  options: ModelOptions & SpotTrainingOptions,
  pairs: readonly Pair[],
): Promise<Encoder> {
  const { model } = options;
  const translator =
    typeof model === "string"
      ? await loadTranslator(model, only(DEVICE_OPTIONS, options))
      : (model ?? (await train(pairs, options)));
  const release = async (): Promise<void> => (translator === model ? undefined : translator.dispose());
  try {
    const { backend, precision } = translator.device;
    const signature = { model: await hashOf(translator), device: backend, precision };
    // One pair's product is too small to share among threads.
    const device = await Device.open({ ...translator.device, threads: 1 });
    return { states: new StateScores(translator, device), signature, dispose: () => device.close().finally(release) };
  } catch (error) {
    await release();
    throw error;
  }
}

export function openAligned({ encoder, beta }: Job): Metric {
  const { states, signature } = encoder as Encoder;
  return meanOfLines(signature, async (sentences) =>
    blend(alignCharacters(beta), await states.aligned(sentences, beta)),
  );
}

export function openPooled({ encoder }: Job, pooling: Pooling): Metric {
  const { states, signature } = encoder as Encoder;
  return meanOfLines(signature, (sentences) => states.pooled(sentences, pooling));
}

async function train(pairs: readonly Pair[], options: ModelOptions & SpotTrainingOptions): Promise<Translator> {
  const { dim, epochs, seed, device, threads, kernels, onStart, onProgress, signal, saveModel } = options;
  const precision = options.precision === "bf16" ? "bf16" : "fp32";
  const settings = { preset: "paper", dim, epochs, seed, device, precision, threads, kernels } as const;
  return withOutputs([saveModel], options, async () => {
    const { translator } = await trainTranslator({ ...settings, train: pairs, onStart, onProgress, signal });
    try {
      if (saveModel !== undefined) await writeTranslator(saveModel, await translator.stored());
      return translator;
    } catch (error) {
      await translator.dispose();
      throw error;
    }
  });
}

/** Of the contents, so that a model has one hash in memory and in its file. */
async function hashOf(translator: Translator): Promise<string> {
  const { settings, languages, weights } = await translator.stored();
  const hash = createHash("sha256").update(JSON.stringify([settings.tokenizer, languages.source.tokens]));
  for (const [name, { data }] of [...weights].sort(([one], [other]) => (one < other ? -1 : 1)))
    hash.update(name).update(data);
  return hash.digest("hex").slice(0, 16);
}

function blend(characters: Comparer, states: Comparer): Comparer {
  return (reference) => {
    const [byCharacters, byStates] = [characters(reference), states(reference)];
    return async (hypothesis) =>
      (1 - STATES_SHARE) * (await byCharacters(hypothesis)) + STATES_SHARE * (await byStates(hypothesis));
  };
}
