import { z } from "zod";
import { LIMITS } from "../io/limits.js";
import { checkUnchanged, only } from "../options.js";
import type { LoopSettings } from "../training/loop.js";
import { COMMON_SETTINGS, dimSchema, inheritedRate } from "../training/settings.js";
import {
  type Architecture,
  ATTENTIONS,
  CELLS,
  DEFAULT_RATES,
  DEFAULTS,
  MOST_LAYERS,
  PAPER_PRESET,
  TOKENIZERS,
  type TranslatorSettings,
  VALID_METRICS,
} from "./defaults.js";

export interface SettingsOptions extends Partial<TranslatorSettings> {
  /** The paper's settings. An option that is given overrides it. */
  readonly preset?: "paper";
}

/** A model always knows its shape and its tokenizer, and may know how it was trained. */
export type ModelSettings = Architecture &
  Pick<TranslatorSettings, "tokenizer" | "protect"> &
  Partial<TranslatorSettings>;

const shapeSchema = z.object({
  dim: dimSchema,
  layers: z.int().min(1).max(MOST_LAYERS),
  attention: z.enum(ATTENTIONS),
  feedContext: z.boolean(),
  cell: z.enum(CELLS),
  bidirectional: z.boolean(),
  tied: z.boolean(),
  tokenizer: z.enum(TOKENIZERS),
  protect: z.boolean(),
});

const trainingSchema = z
  .object({
    subwords: z.int().min(0).max(LIMITS.subwords),
    epochs: z.int().min(0),
    patience: z.int().min(0),
    validMetric: z.enum(VALID_METRICS),
    ...COMMON_SETTINGS,
    cooldown: z.number().min(0).max(1),
    labelSmoothing: z.number().min(0).lt(1),
    headStart: z.boolean(),
  })
  .partial();

export const modelSettingsSchema = shapeSchema.extend(trainingSchema.shape);
export const SETTINGS_OPTIONS = { ...modelSettingsSchema.partial().shape, preset: z.literal("paper").optional() };

/** Settings that the models and checkpoints of version 0.1.0 do not name, with the values that it worked by. */
export const IMPLIED_SETTINGS = { layers: 1, tied: false, protect: false, validMetric: "loss" } as const;

/** A run that version 0.1.0 began goes on under its defaults. */
export const FIRST_DEFAULTS: typeof DEFAULTS = {
  ...DEFAULTS,
  ...IMPLIED_SETTINGS,
  optimizer: "adam",
  epochs: 5,
  batch: 64,
  cooldown: 0.6,
};

/** As such a run's checkpoint has them, unless they differ. */
export function withoutImplied(settings: TranslatorSettings): LoopSettings {
  const implied: Record<string, unknown> = IMPLIED_SETTINGS;
  return Object.fromEntries(
    Object.entries(settings).filter(([name, value]) => implied[name] !== value),
  ) as TranslatorSettings;
}

/** What is given wins over the preset, that over the initial model's settings, and those over the defaults. */
export function resolveSettings(
  options: SettingsOptions,
  initial?: ModelSettings,
  defaults = DEFAULTS,
): TranslatorSettings {
  const { preset, ...given } = only(SETTINGS_OPTIONS, options);
  const chosen = { ...(preset && PAPER_PRESET), ...given };
  checkUnchanged(shapeSchema.keyof().options, given, initial);
  const settings = { ...defaults, ...initial, ...chosen, ...(initial && shapeSchema.parse(initial)) };
  return {
    ...settings,
    epochs: chosen.epochs ?? (initial?.epochs || defaults.epochs), // an untrained model's 0 is not passed on
    rate: chosen.rate ?? inheritedRate(settings.optimizer, initial) ?? DEFAULT_RATES[settings.optimizer],
  };
}
