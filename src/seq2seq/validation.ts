import { throwIfAborted } from "../errors.js";
import { Tape } from "../nn/tape.js";
import { pipeline } from "../runtime/pipeline.js";
import { bleu } from "../text/overlap/bleu.js";
import { tokenizerFor } from "../text/overlap/choose-tokenizer.js";
import { chrf } from "../text/overlap/chrf.js";
import { corpusScore } from "../text/overlap/overlap.js";
import type { ScoreAxis } from "../training/curve.js";
import type { Validation } from "../training/loop.js";
import { type Bounds, batchOf, type EncodedPair, inBatches } from "./batch.js";
import type { Corpus } from "./corpus.js";
import type { TranslatorSettings } from "./defaults.js";
import type { TranslatorModel } from "./model.js";
import { answersIn, boundsOf } from "./task.js";
import { Translating } from "./translating.js";

type ValidMetric = TranslatorSettings["validMetric"];

export interface ValidationReport {
  /** The cross-entropy per target token, or null without `valid`. */
  readonly validLoss: number | null;
  /** Of greedy translations, from 0 to 100, if it is the `validMetric`. */
  readonly validBleu?: number;
  readonly validChrf?: number;
}

export const SCORE_AXES: Record<ValidMetric, ScoreAxis> = {
  loss: { title: "Validation loss", factor: -1 },
  bleu: { title: "Validation BLEU", factor: 1 },
  chrf: { title: "Validation chrF", factor: 1 },
};

/** Between epochs of equal BLEU, as while it is still 0, the loss decides. Its share is too small to show. */
const LOSS_SHARE = 1e-9;

export function validator(model: TranslatorModel, { pairs, texts }: Corpus, settings: TranslatorSettings) {
  const { validMetric, tokenizer, batch } = settings;
  const lossOf = (signal?: AbortSignal): Promise<number> => meanLoss(model, pairs, boundsOf(batch), signal);
  if (validMetric === "loss") return async (signal?: AbortSignal): Promise<number> => -(await lossOf(signal));

  const [sources, references] = [0, 1].map((side) => texts.map((pair) => pair[side]));
  const overlap = validMetric === "chrf" ? chrf() : bleu(tokenizer === "space" ? "none" : tokenizerFor(references));
  const translating = new Translating(model);
  const job = { beam: 1, split: false, listed: 0, place: (at: number) => `Validation pair ${at}` };
  return async (signal?: AbortSignal): Promise<Validation> => {
    const validLoss = await lossOf(signal);
    const hypotheses = (await translating.lines(sources, { ...job, signal })).map(({ translation }) => translation);
    return { score: corpusScore(overlap, hypotheses, references) - LOSS_SHARE * validLoss, validLoss };
  };
}

export function validationReport(metric: ValidMetric, { score, validLoss }: Partial<Validation>): ValidationReport {
  if (score === undefined || validLoss === undefined) return { validLoss: score === undefined ? null : -score };
  return { validLoss, [metric === "bleu" ? "validBleu" : "validChrf"]: score + LOSS_SHARE * validLoss };
}

/** The cross-entropy per target token, without dropout or smoothing. */
async function meanLoss(
  model: TranslatorModel,
  pairs: readonly EncodedPair[],
  bounds: Bounds,
  signal?: AbortSignal,
): Promise<number> {
  const batches = pipeline(inBatches(pairs, bounds), async (group) => {
    const batch = batchOf(Array.from(group, (at) => pairs[at]));
    const [[loss]] = await model.device.run((step) => [model.network.loss(new Tape(step), batch).value]);
    return loss * batch.answers.length;
  });
  let sum = 0;
  for await (const loss of batches) {
    throwIfAborted(signal);
    sum += loss;
  }
  return sum / answersIn(pairs);
}
