import { z } from "zod";
import { fileError } from "./files.js";
import { InputError, located, parseJson, validate } from "./input.js";
import { DAMAGED, readSafetensors, writeSafetensors } from "./safetensors.js";
import { type ByteTensor, firstNonFinite, type Weights } from "./weights.js";

const FORMAT = 1;

export interface ModelFile {
  readonly kind: string;
  readonly options: object;
  readonly vocabulary: readonly string[];
  readonly weights: Weights;
  /** Tensors that are kept as bytes. No weight may have the same name. */
  readonly bytes?: ReadonlyMap<string, ByteTensor>;
}

const versionSchema = z.object({ format: z.number() });
const aboutSchema = z.object({ kind: z.string(), options: z.looseObject({}), vocabulary: z.array(z.string()) });

export function writeModelFile(path: string, { weights, bytes, ...about }: ModelFile): Promise<void> {
  const metadata = { dynctx: JSON.stringify({ format: FORMAT, ...about }) };
  return writeSafetensors(path, { metadata, tensors: weights, bytes });
}

/** An InputError of `interpret` is reported as a fault of this file. */
export async function readModelFile<Model>(
  path: string,
  kind: string,
  interpret: (file: Required<ModelFile>) => Model,
): Promise<Model> {
  try {
    const { metadata, tensors, bytes } = await readSafetensors(path);
    if (!metadata.dynctx) throw new InputError('no "dynctx" metadata. Give a model that dynctx-train wrote.');
    const json = parseJson(metadata.dynctx, DAMAGED);
    const { format } = validate(versionSchema, json, DAMAGED);
    if (format !== FORMAT) throw new InputError(`expected model format ${FORMAT}, got ${format}. Upgrade dynctx.`);
    const about = validate(aboutSchema, json, DAMAGED);
    if (about.kind !== kind) throw new InputError(`expected a ${kind} model, got a ${about.kind} model.`);
    const broken = await firstNonFinite(tensors);
    if (broken) throw new InputError(`tensor "${broken}" has values that are not finite. ${DAMAGED}`);
    return interpret({ ...about, weights: tensors, bytes });
  } catch (error) {
    throw fileError("read", path, located("INVALID_MODEL", path, error));
  }
}
