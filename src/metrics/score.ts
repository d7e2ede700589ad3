import { resolve } from "node:path";
import { z } from "zod";
import { loadTestSet, type TestSet, type TestSetInput, type Text } from "../data/parallel/test-set.js";
import { type OptionSpelling, option, spellOptions, unlessAborted } from "../errors.js";
import { withOutputs } from "../io/outputs.js";
import { checkNotInputs } from "../io/overwriting.js";
import { callback, FORCE_OPTION } from "../option-types.js";
import { checkOptions, optionError } from "../options.js";
import { CHECKS, DEFAULTS, TRANSLATION_BETA } from "./defaults.js";
import type { ModelOptions, SpotTrainingOptions } from "./encoder.js";
import { checkEnoughLines, checkGates, failedGates, type GateOptions } from "./gates.js";
import { defaultMethod, METHOD_NAMES, METHODS, type Method } from "./methods.js";
import type { TokenizerOptions } from "./metric.js";
import { METHOD_OPTIONS, withMetrics } from "./opening.js";
import { RESAMPLING_OPTIONS, type ResamplingOptions } from "./resampling.js";
import type { MethodScores, Scores } from "./results.js";
import { referencesByLine, scoreMethod } from "./score-method.js";
import { listed } from "./wording.js";

export interface ScoreOptions
  extends TestSetInput,
    TokenizerOptions,
    ResamplingOptions,
    GateOptions,
    ModelOptions,
    SpotTrainingOptions {
  /** "meaning", or "aligned" with `model` or `source`. Of several, the gates, `out` and `worst` go by the first. */
  readonly method?: Method | readonly Method[];
  /** Makes the paper's method, "context", the default. */
  readonly preset?: "paper";
  /** The system that every other is tested against. */
  readonly baseline?: string;
  /** Gives so many of each system's worst lines, or with a baseline those that fell most against it. */
  readonly worst?: number;
  /** Finds the lines that are empty, or whose numbers, placeholders, tags or URLs differ from the reference's. */
  readonly checks?: boolean;
  /** Writes each line's score there, as TSV. */
  readonly out?: string;
  /** Lets the outputs replace existing files. */
  readonly force?: boolean;
}

const stream = z.custom<AsyncIterable<Uint8Array | string>>((value) => Symbol.asyncIterator in Object(value));
const text: z.ZodType<Text> = z.union([z.string(), z.array(z.string()), stream], "expected a path or a list of lines");
const OPTIONS = {
  ...RESAMPLING_OPTIONS,
  ...METHOD_OPTIONS,
  method: z.preprocess((given) => [given].flat(), z.array(z.enum(METHOD_NAMES)).min(1)).optional(),
  preset: z.literal("paper").optional(),
  saveModel: z.string().optional(),
  references: z.array(text).min(1),
  referenceName: z.string().optional(),
  systems: z
    .union([z.array(z.union([z.string(), stream])), z.record(z.string(), text)], "expected paths, or texts by name")
    .optional(),
  source: text.optional(),
  baseline: z.string().optional(),
  worst: z.int().min(0).optional(),
  checks: z.boolean().optional(),
  failUnder: z.number().optional(),
  failOver: z.number().optional(),
  failIfWorseThan: z.string().optional(),
  failOn: z.array(z.enum(CHECKS)).optional(),
  significance: z.number().positive().max(1).default(DEFAULTS.significance),
  out: z.string().optional(),
  ...FORCE_OPTION,
  // Training checks these two itself.
  dim: z.number().optional(),
  epochs: z.number().optional(),
  onStart: callback,
  onProgress: callback,
};
type Settings = z.infer<z.ZodObject<typeof OPTIONS>>;

/** Scores each system, and each of its lines, against the references. */
export function score(options: ScoreOptions): Promise<Scores> {
  return scoreSpelled(options);
}

/** `spell` names the options in the notes. */
export async function scoreSpelled(options: ScoreOptions, spell?: OptionSpelling): Promise<Scores> {
  const settings = checkOptions(OPTIONS, options);
  const methods = [...new Set(settings.method ?? [settings.preset ? "context" : defaultMethod(settings)])] as Method[];
  checkGates(methods[0], settings);
  checkSaving(methods, settings);
  const { references, systems = [], source, model, saveModel, out } = settings;
  await checkNotInputs([out, saveModel], [...references, ...Object.values(systems), source, model]);
  return withOutputs([out], settings, async () => {
    const testSet = await unlessAborted(loadTestSet(settings), settings.signal);
    const [first, ...others] = await scoreMethods(methods, testSet, settings);
    const results = [await withVerdicts(first, testSet, settings), ...others].map((result) => ({
      ...result,
      notes: result.notes.map((note) => spellOptions(note, spell)),
    }));
    if (out !== undefined) {
      const { writeScores } = await import("../data/ratings/score-tables.js");
      await writeScores(out, { systems: first.systems, lowerIsBetter: METHODS[first.method].lowerIsBetter });
    }
    return others.length > 0 ? { ...results[0], scores: results } : results[0];
  });
}

async function scoreMethods(methods: readonly Method[], testSet: TestSet, settings: Settings): Promise<MethodScores[]> {
  const { references, systems, source } = testSet;
  const { resamples, seed, signal, tokenizer, terAsian } = settings;
  const comparison = { resamples, seed, signal, baseline: findBaseline(testSet, settings) };
  const scored = referencesByLine(testSet, METHODS[methods[0]].countsBlank).filter((texts) => texts.length > 0);
  checkEnoughLines(scored.length, settings);

  const named = references.map((lines) => ({ name: "the reference", lines }));
  const job = { references: named, systems, beta: TRANSLATION_BETA, tokenizer, terAsian };
  const pairs = source && references.flatMap((lines) => lines.map((line, at) => [line ?? "", source[at]] as const));
  const remedy = `, or ${option("source")} to train one`;
  return withMetrics(methods, job, { ...(settings as SpotTrainingOptions), pairs, remedy }, async (metrics) => {
    const results: MethodScores[] = [];
    for (const [at, metric] of metrics.entries()) {
      const worst = at === 0 ? settings.worst : undefined;
      results.push(await scoreMethod(methods[at], metric, testSet, { ...comparison, worst }));
    }
    return results;
  });
}

/** Adds the checks of lines, if they are asked for, and the gates' failures. */
async function withVerdicts(result: MethodScores, testSet: TestSet, settings: Settings): Promise<MethodScores> {
  let { systems } = result;
  if (settings.checks || settings.failOn?.length) {
    const { checkLines } = await import("./checks.js");
    const texts = testSet.systems.map(({ lines }) => lines);
    const failed = await checkLines(referencesByLine(testSet), texts, settings.signal);
    systems = systems.map((system, at) => ({ ...system, checks: failed[at] }));
  }
  return { ...result, systems, failures: failedGates(result.method, systems, settings) };
}

function checkSaving(methods: readonly Method[], { model, source, saveModel, out }: Settings): void {
  if (saveModel === undefined) return;
  if (source === undefined || model !== undefined || !methods.some((name) => METHODS[name].encoder)) {
    const remedy = `Give ${option("source")}, no ${option("model")}, and a method that uses a model.`;
    throw optionError("saveModel", `nothing is trained. ${remedy}`);
  }
  if (out !== undefined && resolve(out) === resolve(saveModel)) {
    throw optionError("saveModel", `${option("out")} has that name too.`);
  }
}

/** Its place among the systems, if one is asked for. */
function findBaseline({ systems }: TestSet, { baseline, failIfWorseThan }: Settings): number | undefined {
  const [asked, name] = failIfWorseThan === undefined ? ["baseline", baseline] : ["failIfWorseThan", failIfWorseThan];
  if (name === undefined) return undefined;
  const path = resolve(name);
  const place = systems.findIndex((system) => system.name === name || system.path === path);
  const names = listed(systems.map((system) => system.name));
  if (place < 0) throw optionError(asked, `no system is named ${name}. There are ${names}.`);
  if ((baseline ?? name) !== name) throw optionError(asked, `it sets the baseline. Leave ${option("baseline")} out.`);
  if (systems.length < 2) throw optionError(asked, `${name} is the only system. Name one to compare with it.`);
  return place;
}
