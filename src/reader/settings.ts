import { z } from "zod";
import { checkUnchanged, type OptionShape, only, optionError } from "../options.js";
import { COMMON_SETTINGS, dimSchema, inheritedRate } from "../training/settings.js";
import type { Architecture } from "./architecture.js";
import { DEFAULT_RATES, DEFAULTS, type ModelSettings, type ReaderSettings } from "./defaults.js";
import { ARCHITECTURE_NAMES, architectureOf, loadArchitecture, VARIANT_NAMES } from "./registry.js";

export interface SettingsOptions extends Partial<ReaderSettings> {
  /** The paper's settings. An option that is given overrides it. */
  readonly preset?: "paper";
}

const commonSchema = z
  .object({
    variant: z.enum(VARIANT_NAMES),
    dim: dimSchema,
    epochs: z.int().min(1),
    practice: z.int().min(0),
    patience: z.int().min(0),
    ...COMMON_SETTINGS,
    shuffleEntities: z.boolean(),
  })
  .partial();

export function settingsSchemaOf({ ownSettings }: Architecture): typeof commonSchema {
  return commonSchema.extend(z.object({ ...ownSettings?.schema }).partial().shape) as unknown as typeof commonSchema;
}

/** Those of every architecture. */
export async function settingsOptions(): Promise<OptionShape> {
  const all = await Promise.all(ARCHITECTURE_NAMES.map(loadArchitecture));
  return Object.assign({ preset: z.literal("paper").optional() }, ...all.map((one) => settingsSchemaOf(one).shape));
}

/** What is given wins over the preset, that over the initial model's settings, and those over the defaults. */
export async function resolveSettings(options: SettingsOptions, initial?: ModelSettings): Promise<ReaderSettings> {
  const { preset, variant = initial?.variant ?? DEFAULTS.variant } = options;
  checkUnchanged(["variant"], { variant }, initial);
  const architecture = await architectureOf({ variant });
  const given: Partial<ReaderSettings> = only(settingsSchemaOf(architecture).shape, options);
  const fixed = architecture.ownSettings?.fixed ?? [];
  checkUnchanged(["dim", ...fixed], given, initial);
  const other = Object.keys(only(await settingsOptions(), options)).find(
    (name) => name !== "preset" && !(name in given),
  );
  if (other) throw optionError(other, `the variant ${variant} has no such setting. Leave it out.`);
  if (preset && !architecture.paperPreset)
    throw optionError("preset", `the variant ${variant} has none. Leave it out.`);

  const chosen = { ...(preset && architecture.paperPreset?.(given.batch)), ...given };
  const adapting = initial && architecture.adapting;
  const inherited = adapting ? pick(initial, ["minCount", ...fixed]) : initial;
  const settings = {
    ...DEFAULTS,
    variant,
    ...architecture.defaults,
    ...adapting?.defaults,
    ...inherited,
    practice: initial || preset ? 0 : undefined,
    ...(chosen.epochs !== undefined && { patience: 0 }),
    ...chosen,
    ...(initial && { variant: initial.variant, dim: initial.dim }),
  };
  const rates = { ...DEFAULT_RATES, ...architecture.rates, ...adapting?.rates };
  return {
    ...settings,
    rate: chosen.rate ?? inheritedRate(settings.optimizer, inherited) ?? rates[settings.optimizer],
  };
}

function pick(settings: ModelSettings, names: readonly string[]): Partial<ReaderSettings> {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name)));
}
