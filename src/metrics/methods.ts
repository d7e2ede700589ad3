import { z } from "zod";
import type { Pair } from "../data/parallel/pairs.js";
import { checkLimit, locating } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { optionError } from "../options.js";
import { alignCharacters } from "./characters.js";
import { chrf } from "./chrf.js";
import { METHODS, type Method } from "./defaults.js";
import { meanOfLines, type Scorer } from "./metric.js";
import type { ModelOptions, SpotTrainingOptions } from "./model-scorer.js";

export const METHOD_OPTIONS = {
  method: z.enum(METHODS).optional(),
  model: z.union([z.string(), z.object({ embed: z.function() })], "expected a translator or its file").optional(),
};

/** The lines to compare, and what messages call them. */
export interface NamedLines {
  readonly name: string;
  readonly lines: readonly string[];
}

interface Job {
  readonly method: Method;
  /** How much more `aligned` weighs recall than precision. */
  readonly beta: number;
  readonly texts: readonly NamedLines[];
  /** From the references' language, to train on if a model is wanted and none is given. */
  readonly pairs?: readonly Pair[];
  /** Says how else to get a model. */
  readonly remedy?: string;
}

/** `aligned` uses a model if one is given or is to be saved, and never trains one only for itself. */
export async function openScorer(job: Job, options: ModelOptions & SpotTrainingOptions): Promise<Scorer> {
  const { method, beta, texts, pairs, remedy = "" } = job;
  const hasModel = options.model !== undefined || options.saveModel !== undefined;
  if (method === "chrf" || (method === "aligned" && !hasModel)) {
    const metric = method === "chrf" ? chrf : meanOfLines(() => alignCharacters(beta));
    return { metric, signature: method === "chrf" ? {} : { model: "none" }, dispose: async () => {} };
  }
  if (options.model === undefined && !pairs) throw optionError("method", `${method} needs --model${remedy}.`);
  for (const text of texts) checkLengths(text);
  return (await import("./model-scorer.js")).openModelScorer(method, beta, options, pairs ?? []);
}

function checkLengths({ name, lines }: NamedLines): void {
  const remedy = "Split the text into sentences, or score it without a model.";
  for (const [at, line] of lines.entries()) {
    locating(`Line ${at + 1} of ${name}`, () =>
      checkLimit(Buffer.byteLength(line), LIMITS.encodedLineBytes, "bytes", remedy),
    );
  }
}
