// Every score is an entry here. Each loads its code when it is opened, so that --help can read the table at no cost.

import { DEFAULTS } from "./defaults.js";
import type { Job, Metric } from "./metric.js";

export interface MethodEntry {
  /** The scores that a system can get. */
  readonly range: readonly [least: number, most: number];
  readonly lowerIsBetter?: boolean;
  /** Scores against a blank reference, as sacreBLEU does. Other methods leave it out. */
  readonly countsBlank?: boolean;
  /** Whether it uses a translator's encoder: always, or if one is given. */
  readonly encoder?: "needed" | "optional";
  /** Loads whatever the method needs, for the texts of this job. */
  open(job: Job): Promise<Metric>;
}

const standard = () => import("./standard.js");
const withEncoder = () => import("./encoder.js");
const PERCENT = { range: [0, 100], countsBlank: true } as const;
const COSINE = { range: [-1, 1], encoder: "needed" } as const;

const TABLE = {
  meaning: { range: [0, 1], open: async (job) => (await import("./meaning/score.js")).openMeaning(job) },
  aligned: {
    range: [0, 1],
    encoder: "optional",
    open: async (job) =>
      job.encoder ? (await withEncoder()).openAligned(job) : (await import("./characters.js")).openAligned(job),
  },
  bleu: { ...PERCENT, open: async (job) => (await standard()).openBleu(job) },
  chrf: { ...PERCENT, open: async (job) => (await standard()).openChrf(job, 0) },
  "chrf++": { ...PERCENT, open: async (job) => (await standard()).openChrf(job, 2) },
  ter: {
    range: [0, Infinity],
    countsBlank: true,
    lowerIsBetter: true,
    open: async (job) => (await standard()).openTer(job),
  },
  context: { ...COSINE, open: async (job) => (await withEncoder()).openPooled(job, "context") },
  mean: { ...COSINE, open: async (job) => (await withEncoder()).openPooled(job, "mean") },
} satisfies Record<string, MethodEntry>;

export type Method = keyof typeof TABLE;
export const METHODS: Readonly<Record<Method, MethodEntry>> = TABLE;
export const METHOD_NAMES = Object.keys(TABLE) as Method[];

/** A model, or a source to train one on, asks for a method that can use it. */
export function defaultMethod({ model, source }: { readonly model?: unknown; readonly source?: unknown }): Method {
  return (model ?? source) === undefined ? DEFAULTS.method : "aligned";
}

/** A score times this is higher for a better translation. */
export function directionOf(method: Method): 1 | -1 {
  return METHODS[method].lowerIsBetter ? -1 : 1;
}

export function isOutOfHundred(method: Method): boolean {
  return METHODS[method].range[1] >= 100;
}
