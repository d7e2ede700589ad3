import { z } from "zod";
import { InputError, located, validate } from "../io/input.js";
import { type ModelFile, readModelFile, writeModelFile } from "../io/model-file.js";
import { packageFile } from "../io/package-files.js";
import { DAMAGED } from "../io/safetensors.js";
import type { Weights } from "../io/weights.js";
import { dimSchema } from "../training/settings.js";
import type { Description } from "./architecture.js";
import { ARCHITECTURE_NAMES, architectureNameOf, architectureOf, loadArchitecture, variantsOf } from "./registry.js";
import { settingsSchemaOf } from "./settings.js";

/** A reader on the host. */
export interface StoredReader {
  readonly description: Description;
  /** Those that are learnt. */
  readonly weights: Weights;
  /** The file that it came from, for messages. */
  readonly path?: string;
  /** The precision that `auto` answers in where the hardware has it, or several with the best first. */
  readonly answeringPrecision?: string | readonly string[];
}

const precisionSchema = z.object({ answeringPrecision: z.union([z.string(), z.array(z.string())]).optional() });
const nameSchema = z.object({ architecture: z.string().default("entity") });

export function builtInPath(): string {
  return packageFile("models/reader.safetensors");
}

export async function readReader(path: string): Promise<StoredReader> {
  const file = await readModelFile(path, "reader", (read) => read);
  try {
    const description = await descriptionIn(file);
    const { answeringPrecision } = validate(precisionSchema, file.options, DAMAGED);
    return { description, weights: await learntOf(description, file.weights), path, answeringPrecision };
  } catch (error) {
    throw located("INVALID_MODEL", path, error);
  }
}

async function descriptionIn(file: Required<ModelFile>): Promise<Description> {
  const given = validate(nameSchema, file.options, DAMAGED).architecture;
  const name = ARCHITECTURE_NAMES.find((known) => known === given);
  if (!name) throw new InputError(`this version has no architecture ${JSON.stringify(given)}. Upgrade dynctx.`);
  const [architecture, variants] = [await loadArchitecture(name), variantsOf(name)];
  const shape = { dim: dimSchema, variant: z.enum(variants).catch(variants[0]) };
  return architecture.restore(file, validate(settingsSchemaOf(architecture).extend(shape), file.options, DAMAGED));
}

export async function writeReader(path: string, stored: StoredReader): Promise<void> {
  const { description, weights, answeringPrecision } = stored;
  const { settings, vocabulary } = description;
  const own = (await architectureOf(settings)).store?.(description);
  return writeModelFile(path, {
    kind: "reader",
    options: { architecture: architectureNameOf(settings.variant), ...settings, ...own?.options, answeringPrecision },
    vocabulary: vocabulary.tokens,
    weights: new Map([...weights, ...(own?.weights ?? [])]),
    bytes: own?.bytes,
  });
}

/** A model file's tensors without those that belong to the description. */
export async function learntOf(description: Description, weights: Weights): Promise<Weights> {
  const fixed = (await architectureOf(description.settings)).store?.(description).weights;
  return new Map([...weights].filter(([name]) => !fixed?.has(name)));
}
