import { z } from "zod";
import { readSentencePairs, type SentencePair } from "../data/parallel/sentence-pairs.js";
import { unlessAborted } from "../errors.js";
import type { TableOptions } from "../io/quoting.js";
import { TABLE_OPTIONS } from "../io/table.js";
import { checkArgument, checkOptions } from "../options.js";
import type { ModelOptions } from "./encoder.js";
import { measure } from "./measure.js";
import { defaultMethod, type Method } from "./methods.js";
import type { TokenizerOptions } from "./metric.js";
import { METHOD_OPTIONS, withMetrics } from "./opening.js";
import { numberedLines } from "./wording.js";

export interface SimilarityOptions extends ModelOptions, TokenizerOptions, TableOptions {
  /** "meaning", or "aligned" with `model`. */
  readonly method?: Method;
}

/** Neither sentence is the reference, so `meaning` and `aligned` are symmetric here. */
const BETA = 1;

const PAIRS = { pairs: z.array(z.tuple([z.string(), z.string()])) };

export async function similarity(first: string, second: string, options: SimilarityOptions = {}): Promise<number> {
  checkArgument("first", first, typeof first === "string", "a string");
  checkArgument("second", second, typeof second === "string", "a string");
  return (await similarities([[first, second]], options))[0];
}

/** A score for each pair, from a file or a list. sacreBLEU's scores take the second sentence as the reference. */
export async function similarities(
  source: string | readonly SentencePair[],
  options: SimilarityOptions = {},
): Promise<number[]> {
  return (await comparePairs(source, options)).values;
}

/** With the metric's notes, whose options are still to be spelled. */
export async function comparePairs(
  source: string | readonly SentencePair[],
  options: SimilarityOptions,
): Promise<{ values: number[]; notes: readonly string[] }> {
  const settings = checkOptions({ ...METHOD_OPTIONS, ...TABLE_OPTIONS }, options);
  const { method = defaultMethod(settings), tokenizer, terAsian, signal } = settings;
  const isFile = typeof source === "string";
  const pairs = isFile
    ? await unlessAborted(readSentencePairs(source, settings), signal)
    : checkOptions(PAIRS, { pairs: source }).pairs;
  const name = isFile ? source : "the pairs";
  const [firsts, seconds] = [0, 1].map((side) => ({ name, lines: pairs.map((pair) => pair[side]) }));
  const job = { references: [seconds], systems: [firsts], beta: BETA, tokenizer, terAsian };
  return withMetrics([method], job, settings, async ([metric]) => {
    const references = seconds.lines.map((line) => [line]);
    const [{ lines }] = await measure(metric, references, [firsts.lines], signal);
    return { values: lines as number[], notes: [...(isFile ? blankNotes(pairs) : []), ...(metric.notes ?? [])] };
  });
}

function blankNotes(pairs: readonly SentencePair[]): string[] {
  const places = pairs.flatMap((pair, at) => (pair.every((text) => text.trim()) ? [] : at + 1));
  return places.length > 0
    ? [`Pairs with a blank sentence keep their place, on ${numberedLines(places)} of the output.`]
    : [];
}
