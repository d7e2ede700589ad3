// From the options that choose methods to open metrics.

import { z } from "zod";
import type { Pair } from "../data/parallel/pairs.js";
import { option } from "../errors.js";
import { LIMITS } from "../io/limits.js";
import { optionOf, SIGNAL_OPTION } from "../option-types.js";
import { optionError } from "../options.js";
import { DEVICE_OPTIONS } from "../runtime/choose-device.js";
import type { Translator } from "../seq2seq/translator.js";
import { BLEU_TOKENIZERS } from "./defaults.js";
import type { Encoder, ModelOptions, SpotTrainingOptions } from "./encoder.js";
import { checkLineLengths } from "./measure.js";
import { METHOD_NAMES, METHODS, type Method } from "./methods.js";
import type { Job, Metric } from "./metric.js";

export const METHOD_OPTIONS = {
  method: z.enum(METHOD_NAMES).optional(),
  model: optionOf<string | Translator>(
    "a translator or its file",
    (value) => typeof value === "string" || typeof Object(value).embed === "function",
  ),
  tokenizer: z.enum(BLEU_TOKENIZERS).optional(),
  terAsian: z.boolean().optional(),
  ...DEVICE_OPTIONS,
  ...SIGNAL_OPTION,
};

export interface EncoderSource extends ModelOptions, SpotTrainingOptions {
  /** From the references' language, to train on if a model is wanted and none is given. */
  readonly pairs?: readonly Pair[];
  /** Says how else to get a model. */
  readonly remedy?: string;
}

/** Opens the methods, in their order, for as long as `use` takes. */
export async function withMetrics<Result>(
  methods: readonly Method[],
  job: Omit<Job, "encoder">,
  source: EncoderSource,
  use: (metrics: readonly Metric[]) => Promise<Result>,
): Promise<Result> {
  for (const [name, method] of [
    ["tokenizer", "bleu"],
    ["terAsian", "ter"],
  ] as const) {
    if (job[name] && !methods.includes(method)) throw optionError(name, `it is for ${option("method", method)} only.`);
  }
  const encoder = await encoderFor(methods, job, source);
  // A method that can do without a model scores the same whatever other methods train for themselves.
  const isAsked = source.model !== undefined || source.saveModel !== undefined;
  const metrics: Metric[] = [];
  try {
    for (const { open, encoder: need } of methods.map((method) => METHODS[method])) {
      metrics.push(await open({ ...job, encoder: isAsked || need === "needed" ? encoder : undefined }));
    }
    return await use(metrics);
  } finally {
    await Promise.all([...metrics, encoder].map((held) => held?.dispose?.()));
  }
}

async function encoderFor(methods: readonly Method[], job: Job, source: EncoderSource): Promise<Encoder | undefined> {
  const { model, saveModel, pairs, remedy = "" } = source;
  const needy = methods.find((method) => METHODS[method].encoder === "needed");
  const isWelcome = (model ?? saveModel) !== undefined && methods.some((method) => METHODS[method].encoder);
  if (!needy && !isWelcome) return undefined;
  if (model === undefined && !pairs) throw optionError("method", `${needy} needs ${option("model")}${remedy}.`);
  checkLineLengths(job, LIMITS.encodedLineBytes, "Split the text into sentences, or score it without a model.");
  return (await import("./encoder.js")).openEncoder(source, pairs ?? []);
}
