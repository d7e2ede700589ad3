import { resolve } from "node:path";
import { z } from "zod";
import { loadTestSet, type TestSet, type TestSetInput, type Text } from "../data/parallel/test-set.js";
import { withOutputs } from "../io/outputs.js";
import { checkNotInputs } from "../io/overwriting.js";
import { checkOptions, optionError } from "../options.js";
import { version } from "../runtime/version.js";
import {
  BOOTSTRAP_OPTIONS,
  type BootstrapOptions,
  bootstrap,
  type Interval,
  percentileInterval,
  pool,
  pValue,
} from "./bootstrap.js";
import { DEFAULTS, type Method } from "./defaults.js";
import { failedGates, type GateOptions } from "./gates.js";
import { measure } from "./measure.js";
import { METHOD_OPTIONS, openScorer } from "./methods.js";
import type { Metric } from "./metric.js";
import type { ModelOptions, SpotTrainingOptions } from "./model-scorer.js";

export interface ScoreOptions extends TestSetInput, BootstrapOptions, GateOptions, ModelOptions, SpotTrainingOptions {
  readonly method?: Method;
  /** Makes the paper's method, "context", the default. */
  readonly preset?: "paper";
  /** The system that every other is tested against. */
  readonly baseline?: string;
  /** Writes each line's score there, as TSV. */
  readonly out?: string;
  /** Lets the outputs replace existing files. */
  readonly force?: boolean;
}

export interface SystemScore {
  readonly name: string;
  /** The mean of its lines, except that chrF pools their counts. */
  readonly score: number;
  readonly interval: Interval | null;
  /** Its score less the baseline's, and that difference's p. Null for the baseline, and without one. */
  readonly difference: number | null;
  readonly p: number | null;
  readonly lines: readonly number[];
}

export interface Scores {
  readonly method: Method;
  /** Everything but the texts that affects the figures. */
  readonly signature: string;
  readonly baseline: string | null;
  /** In the order given. */
  readonly systems: readonly SystemScore[];
  /** A sentence for each gate that a system failed. */
  readonly failures: readonly string[];
}

/** As in chrF: people mind what a translation leaves out more than what it adds. */
const BETA = 2;

const textSchema: z.ZodType<Text> = z.union([z.string(), z.array(z.string())], "expected a path or a list of lines");
const schema = z.object({
  ...BOOTSTRAP_OPTIONS,
  ...METHOD_OPTIONS,
  preset: z.literal("paper").optional(),
  saveModel: z.string().optional(),
  references: z.array(textSchema).min(1),
  systems: z
    .union([z.array(z.string()), z.record(z.string(), textSchema)], "expected paths, or texts by name")
    .optional(),
  source: textSchema.optional(),
  baseline: z.string().optional(),
  failUnder: z.number().optional(),
  failIfWorseThan: z.string().optional(),
  significance: z.number().positive().max(1).default(DEFAULTS.significance),
  out: z.string().optional(),
});

/** Scores each line of each system against its best reference. */
export async function score(options: ScoreOptions): Promise<Scores> {
  const settings = checkOptions(schema, options);
  const { preset, method = preset ? "context" : DEFAULTS.method, out } = settings;
  checkCombination({ ...settings, method });
  const { references, systems = [], source, model, saveModel } = settings;
  await checkNotInputs([out, saveModel], [...references, ...Object.values(systems), source, model]);
  return withOutputs([out], options, () => scoreWith({ ...settings, method }, options));
}

async function scoreWith(
  settings: z.infer<typeof schema> & { method: Method },
  options: ScoreOptions,
): Promise<Scores> {
  const { method, resamples, seed, out } = settings;
  const testSet = await loadTestSet(settings);
  const baseline = findBaseline(testSet, settings);

  const { references, source } = testSet;
  const texts = [...references.map((lines) => ({ name: "the reference", lines })), ...testSet.systems];
  const pairs = source && references.flatMap((lines) => lines.map((line, at) => [line, source[at]] as const));
  const remedy = ", or --source to train one";
  const scorer = await openScorer({ method, beta: BETA, texts, pairs, remedy }, { ...options, seed });
  const systems = await scoreSystems(scorer.metric, testSet, baseline, settings, options.signal).finally(
    scorer.dispose,
  );
  if (out !== undefined) await (await import("../data/ratings/score-tables.js")).writeScores(out, systems);
  const fields = { method, nrefs: references.length, ...scorer.signature, resamples, seed, version };
  return {
    method,
    signature: Object.entries(fields)
      .map((field) => field.join(":"))
      .join("|"),
    baseline: systems[baseline]?.name ?? null,
    systems,
    failures: failedGates(systems, settings),
  };
}

function checkCombination(settings: z.infer<typeof schema>): void {
  const { method, model, source, saveModel, out, failIfWorseThan, resamples, significance } = settings;
  if (failIfWorseThan !== undefined && resamples > 0 && 1 / (resamples + 1) > significance) {
    throw optionError("resamples", `${resamples} can never show a p of ${significance}. Take more.`);
  }
  if (saveModel === undefined) return;
  if (source === undefined || model !== undefined || method === "chrf") {
    throw optionError("saveModel", "nothing is trained. Give --source, no --model, and a method other than chrf.");
  }
  if (out !== undefined && resolve(out) === resolve(saveModel))
    throw optionError("saveModel", "--out has that name too.");
}

/** Its place among the systems, or -1 if none is asked for. */
function findBaseline({ systems }: TestSet, options: Pick<ScoreOptions, "baseline" | "failIfWorseThan">): number {
  const names = systems.map(({ name }) => name);
  const [option, name] =
    options.failIfWorseThan === undefined
      ? ["baseline", options.baseline]
      : ["failIfWorseThan", options.failIfWorseThan];
  if (name === undefined) return -1;
  const place = systems.findIndex((system) => system.name === name || system.path === resolve(name));
  if (place < 0) throw optionError(option, `no system is named ${name}. There are ${names.join(", ")}.`);
  if ((options.baseline ?? name) !== name) throw optionError(option, "it sets the baseline. Leave --baseline out.");
  if (names.length < 2) throw optionError(option, `${name} is the only system. Name one to compare with it.`);
  return place;
}

async function scoreSystems(
  metric: Metric,
  { references, systems }: TestSet,
  baseline: number,
  resampling: Required<BootstrapOptions>,
  signal?: AbortSignal,
): Promise<SystemScore[]> {
  const measured = await measure(
    metric,
    references,
    systems.map(({ lines }) => lines),
    signal,
  );
  const series = measured.map(({ statistics }) => statistics);
  const [scores, resampled] = [
    series.map((all) => pool(metric.value, all)),
    await bootstrap(metric.value, series, resampling, signal),
  ];
  return systems.map(({ name }, index) => {
    const difference = baseline < 0 || index === baseline ? null : scores[index] - scores[baseline];
    return {
      name,
      score: scores[index],
      interval: percentileInterval(resampled[index]),
      difference,
      p:
        difference === null
          ? null
          : pValue(
              difference,
              resampled[index].map((value, at) => value - resampled[baseline][at]),
            ),
      lines: measured[index].lines,
    };
  });
}
