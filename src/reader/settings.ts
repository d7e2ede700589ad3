import { z } from "zod";
import { option } from "../errors.js";
import { checkUnchanged, only, optionError } from "../options.js";
import { COMMON_SETTINGS, dimSchema, inheritedRate } from "../training/settings.js";
import { DEFAULT_RATES, DEFAULTS, paperPreset, type ReaderSettings, VARIANT_NAMES } from "./defaults.js";

export interface SettingsOptions extends Partial<ReaderSettings> {
  /** The paper's settings. An option that is given overrides it. */
  readonly preset?: "paper";
}

/** A model always knows its shape, and may know how it was trained. */
export type ModelSettings = Pick<ReaderSettings, "variant" | "dim"> & Partial<ReaderSettings>;

export const settingsSchema = z
  .object({
    variant: z.enum(VARIANT_NAMES),
    network: z.boolean(),
    dim: dimSchema,
    epochs: z.int().min(1),
    practice: z.int().min(0),
    patience: z.int().min(0),
    ...COMMON_SETTINGS,
    matchRateFactor: z.number().positive(),
    shuffleEntities: z.boolean(),
  })
  .partial();

export const SETTINGS_OPTIONS = { ...settingsSchema.shape, preset: z.literal("paper").optional() };

/** What is given wins over the preset, that over the initial model's settings, and those over the defaults. */
export function resolveSettings(options: SettingsOptions, initial?: ModelSettings): ReaderSettings {
  const { preset, ...given } = only(SETTINGS_OPTIONS, options);
  const chosen = { ...(preset && paperPreset(given.batch)), ...given };
  checkUnchanged(["variant", "network", "dim"], given, initial);
  const settings = {
    ...DEFAULTS,
    ...initial,
    practice: initial || preset ? 0 : undefined,
    ...(chosen.epochs !== undefined && { patience: 0 }),
    ...chosen,
    ...(initial && { variant: initial.variant, dim: initial.dim }),
  };
  if (!settings.network && settings.variant !== "matched") {
    throw optionError(
      "network",
      `the variant ${settings.variant} has nothing else. ${option("network", false)} needs matched.`,
    );
  }
  return {
    ...settings,
    rate: chosen.rate ?? inheritedRate(settings.optimizer, initial) ?? DEFAULT_RATES[settings.optimizer],
  };
}
