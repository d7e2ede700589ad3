// A resumed run takes the model file for its best epoch, and goes on to replace it. So the file must be its own.

import { DynctxError, hasCode } from "../errors.js";
import { type ModelFile, readModelFile } from "../io/model-file.js";
import { readInPieces } from "../io/safetensors.js";
import { discard, type Weights } from "../io/weights.js";
import type { RunState } from "./checkpoint.js";
import { exists, type RunFiles } from "./run-files.js";

/** From the header alone. Null for anything but a model with a checksum. */
export function checksumAt(path: string): Promise<string | null> {
  return readInPieces(path, async ({ checksum }) => checksum ?? null).catch(() => null);
}

/** The file may be the one that the checkpoint saw, or the one written next, which has the checkpoint's weights. */
export async function checkOwnModel(
  { model: path, checkpoint }: RunFiles,
  kind: string,
  run: RunState,
  readWeights: () => Promise<Weights>,
): Promise<void> {
  if (!(await exists(path)) || run.model === (await checksumAt(path))) return;
  try {
    const file = await readModelFile(path, kind, (read) => read);
    const isOwn = run.model === undefined ? hasOptionsOf(file, run) : holds(file, await readWeights());
    discard(file.weights);
    if (isOwn) return;
  } catch (error) {
    if (!hasCode(error, "INVALID_MODEL")) throw error;
  }
  const remedy = "Put that model back, or move this file away.";
  throw new DynctxError("FILE", `${path} is not the model that the run in ${checkpoint} wrote. ${remedy}`);
}

/** All that can be compared with a checkpoint that names no model. */
function hasOptionsOf({ options }: ModelFile, { identity }: RunState): boolean {
  return Object.entries(options).every(
    ([name, value]) => !(name in identity.options) || JSON.stringify(value) === JSON.stringify(identity.options[name]),
  );
}

function holds(file: ModelFile, weights: Weights): boolean {
  const bytesOf = ({ buffer, byteOffset, byteLength }: Float32Array): Buffer =>
    Buffer.from(buffer, byteOffset, byteLength);
  const same = [...weights].every(([name, { data }]) => {
    const stored = file.weights.get(name);
    return stored && bytesOf(stored.data).equals(bytesOf(data));
  });
  discard(weights);
  return same;
}
