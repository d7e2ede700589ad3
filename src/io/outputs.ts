import { open, rm, stat } from "node:fs/promises";
import { DynctxError } from "../errors.js";
import { checkOutput, fileError, locate, removeTemporaries } from "./files.js";
import { loadAddon } from "./native-module.js";

/** See native/binding/file_lock.h. */
interface Locking {
  tryLock(descriptor: number): boolean;
}

/**
 * Keeps other runs from the paths while `work` writes them. It fails first if one cannot be written, is being
 * written, or exists without `force`.
 */
export async function withOutputs<Result>(
  paths: readonly (string | undefined)[],
  { force }: { readonly force?: boolean },
  work: () => Promise<Result>,
): Promise<Result> {
  const unlocks: (() => Promise<void>)[] = [];
  try {
    for (const path of paths.filter((given) => given !== undefined)) {
      unlocks.push(await lock(path).catch((error: unknown) => Promise.reject(fileError("write", path, error))));
      await checkOutput(path, force);
      await removeTemporaries(path);
    }
    return await work();
  } finally {
    await Promise.all(unlocks.map((unlock) => unlock()));
  }
}

async function lock(path: string): Promise<() => Promise<void>> {
  const name = `${(await locate(path)).hidden}.lock`;
  const { tryLock } = loadAddon<Locking>("cpu");
  const file = await open(name, "a+"); // Windows locks no handle that may only append
  try {
    if (!tryLock(file.fd)) {
      throw new DynctxError("LOCKED", `Another run is writing ${path}. Wait for it to end, or choose another name.`);
    }
  } catch (error) {
    await file.close();
    if (error instanceof DynctxError) throw error;
    const problem = `Cannot lock ${path} against other runs (${(error as Error).message}). Write to another folder.`;
    throw new DynctxError("FILE", problem, { cause: error });
  }
  const [held, current] = await Promise.all([file.stat(), stat(name).catch(() => undefined)]);
  if (held.ino === current?.ino) return () => rm(name, { force: true }).finally(() => file.close());
  await file.close(); // its last holder removed it after it was opened here
  return lock(path);
}
