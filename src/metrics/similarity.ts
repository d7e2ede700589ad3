import { z } from "zod";
import { readSentencePairs, type SentencePair } from "../data/parallel/sentence-pairs.js";
import { checkArgument, checkOptions } from "../options.js";
import { DEFAULTS, type Method } from "./defaults.js";
import { measure } from "./measure.js";
import { METHOD_OPTIONS, openScorer } from "./methods.js";
import type { ModelOptions } from "./model-scorer.js";

export interface SimilarityOptions extends ModelOptions {
  readonly method?: Method;
}

/** Neither sentence is the reference, so `aligned` is symmetric here. */
const BETA = 1;

const optionsSchema = z.object(METHOD_OPTIONS);
const pairsSchema = z.object({ pairs: z.array(z.tuple([z.string(), z.string()])) });

export async function similarity(first: string, second: string, options: SimilarityOptions = {}): Promise<number> {
  checkArgument("first", first, typeof first === "string", "a string");
  checkArgument("second", second, typeof second === "string", "a string");
  return (await similarities([[first, second]], options))[0];
}

/** A score for each pair, from a file or a list. chrF takes the second sentence as the reference. */
export async function similarities(
  source: string | readonly SentencePair[],
  options: SimilarityOptions = {},
): Promise<number[]> {
  const { method = DEFAULTS.method } = checkOptions(optionsSchema, options);
  const given = typeof source === "string" ? await readSentencePairs(source) : source;
  const { pairs } = checkOptions(pairsSchema, { pairs: given });
  const name = typeof source === "string" ? source : "the pairs";
  const texts = [0, 1].map((side) => ({ name, lines: pairs.map((pair) => pair[side]) }));
  const { metric, dispose } = await openScorer({ method, beta: BETA, texts }, options);
  const [{ lines }] = await measure(metric, [texts[1].lines], [texts[0].lines], options.signal).finally(dispose);
  return lines;
}
