import { z } from "zod";
import { LIMITS } from "../io/limits.js";
import { checkUnchanged, only } from "../options.js";
import { COMMON_SETTINGS, dimSchema, inheritedRate } from "../training/settings.js";
import {
  type Architecture,
  ATTENTIONS,
  CELLS,
  DEFAULT_RATES,
  DEFAULTS,
  PAPER_PRESET,
  TOKENIZERS,
  type TranslatorSettings,
} from "./defaults.js";

export interface SettingsOptions extends Partial<TranslatorSettings> {
  /** The paper's settings. An option that is given overrides it. */
  readonly preset?: "paper";
}

/** A model always knows its shape and its tokenizer, and may know how it was trained. */
export type ModelSettings = Architecture & Pick<TranslatorSettings, "tokenizer"> & Partial<TranslatorSettings>;

const shapeSchema = z.object({
  dim: dimSchema,
  attention: z.enum(ATTENTIONS),
  feedContext: z.boolean(),
  cell: z.enum(CELLS),
  bidirectional: z.boolean(),
  tokenizer: z.enum(TOKENIZERS),
});

const trainingSchema = z
  .object({
    subwords: z.int().min(0).max(LIMITS.subwords),
    epochs: z.int().min(0),
    ...COMMON_SETTINGS,
    cooldown: z.number().min(0).max(1),
    labelSmoothing: z.number().min(0).lt(1),
    headStart: z.boolean(),
  })
  .partial();

export const modelSettingsSchema = shapeSchema.extend(trainingSchema.shape);
export const SETTINGS_OPTIONS = { ...modelSettingsSchema.partial().shape, preset: z.literal("paper").optional() };

/** What is given wins over the preset, that over the initial model's settings, and those over the defaults. */
export function resolveSettings(options: SettingsOptions, initial?: ModelSettings): TranslatorSettings {
  const { preset, ...given } = only(SETTINGS_OPTIONS, options);
  const chosen = { ...(preset && PAPER_PRESET), ...given };
  checkUnchanged(shapeSchema.keyof().options, given, initial);
  const settings = { ...DEFAULTS, ...initial, ...chosen, ...(initial && shapeSchema.parse(initial)) };
  return {
    ...settings,
    epochs: chosen.epochs ?? (initial?.epochs || DEFAULTS.epochs), // an untrained model's 0 is not passed on
    rate: chosen.rate ?? inheritedRate(settings.optimizer, initial) ?? DEFAULT_RATES[settings.optimizer],
  };
}
