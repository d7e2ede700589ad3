import { fileError } from "../io/files.js";
import { located } from "../io/input.js";
import { withOutputs } from "../io/outputs.js";
import { readSafetensors, writeSafetensors } from "../io/safetensors.js";
import type { Weights } from "../io/weights.js";
import { FORCE_OPTION } from "../option-types.js";
import { checkOptions, checkPathToRead, checkPathToWrite } from "../options.js";
import { misuse } from "../runtime/misuse.js";
import { kindOf } from "./checks.js";

/** The tensors of a safetensors file by name, as float32. */
export async function readWeights(path: string | URL): Promise<Weights> {
  checkPathToRead(path);
  try {
    return (await readSafetensors(path as string)).tensors;
  } catch (error) {
    throw fileError("read", `${path}`, located("INVALID_MODEL", `${path}`, error));
  }
}

/** Writes a safetensors file atomically. It replaces an existing file only with `force`. */
export async function writeWeights(
  path: string,
  weights: Weights,
  options: { readonly force?: boolean } = {},
): Promise<void> {
  checkPathToWrite(path);
  checkOptions(FORCE_OPTION, options);
  if (!(weights instanceof Map)) throw misuse("writeWeights", "a Map of tensors by name", kindOf(weights));
  for (const [name, tensor] of weights as Weights) {
    if (!Array.isArray(tensor?.shape)) throw misuse("writeWeights", `"${name}" to be { shape, data }`, kindOf(tensor));
    const { shape, data } = tensor;
    const floats = shape.reduce((product, length) => product * length, 1);
    if (data instanceof Float32Array && data.length === floats) continue;
    throw misuse("writeWeights", `"${name}" to be a Float32Array of ${floats}`, `${kindOf(data)} of ${data?.length}`);
  }
  await withOutputs([path], options, () => writeSafetensors(path, { metadata: { format: "pt" }, tensors: weights }));
}
