import { createHash, randomUUID } from "node:crypto";
import { type FileHandle, open, readdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { DynctxError, option } from "../errors.js";

/** Puts a system error into words. Any other error is returned as it is. */
export function fileError(action: "read" | "write", path: string, cause: unknown): unknown {
  if ((cause as NodeJS.ErrnoException).code === "ERR_INVALID_ARG_VALUE" && String(path).includes("\0")) {
    return new DynctxError("FILE", `Cannot ${action} a path with a NUL character. Give a file's name.`, { cause });
  }
  const [code, described] = getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0) ?? [];
  const reason = code === "EISDIR" ? "it is a folder. Name a file" : described;
  return reason ? new DynctxError("FILE", `Cannot ${action} ${path}: ${reason}.`, { cause }) : cause;
}

/** What a file's name says that it holds, gzipped or not: ".csv" for `Ratings.CSV.gz`. */
export function endingOf(path: string): string {
  return extname(path.toLowerCase().replace(/\.gz$/, ""));
}

/** Fails as writing there would, so that no work is done for an output that cannot be kept. */
export async function checkOutput(path: string, force = false): Promise<void> {
  try {
    const existing = await stat(path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    if (existing ? !existing.isFile() : !/[^/\\]$/.test(path)) {
      throw new DynctxError("FILE", `Cannot write "${path}": it is not a regular file. Give a file's name.`);
    }
    if (existing && !force) {
      throw new DynctxError(
        "FILE",
        `${path} exists. Choose another name, or pass ${option("force", true)} to replace it.`,
      );
    }
    await besideOutput(path, (temporary) => writeFile(temporary, ""));
  } catch (error) {
    throw fileError("write", path, error);
  }
}

export function writeAtomically(
  path: string,
  contents: string | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  return replaceAtomically(path, (file) => writeFile(file, contents));
}

/** After a crash or a full disk, the path holds either its old contents or all the new ones. It keeps its permissions. */
export async function replaceAtomically(path: string, write: (file: FileHandle) => Promise<void>): Promise<void> {
  try {
    await besideOutput(path, async (temporary, target) => {
      const replaced = await stat(target).catch(() => undefined);
      const file = await open(temporary, "w", replaced?.mode);
      try {
        await write(file);
        await file.sync();
      } finally {
        await file.close();
      }
      await rename(temporary, target);
    });
  } catch (error) {
    throw fileError("write", path, error);
  }
}

/** Removes what killed writers of this path left. Only the holder of its lock may. */
export async function removeTemporaries(path: string): Promise<void> {
  const { hidden } = await locate(path);
  const names = (await readdir(dirname(hidden))).filter((name) => name.startsWith(`${basename(hidden)}-`));
  for (const name of names) await rm(join(dirname(hidden), name), { force: true });
}

/** The file that a path stands for, and how the names of its lock and temporary files begin. */
export async function locate(path: string): Promise<{ target: string; hidden: string }> {
  const target = await realpath(path).catch(() => path); // write through a symbolic link
  const tag = createHash("sha256").update(basename(target)).digest("hex").slice(0, 16);
  return { target, hidden: join(dirname(target), `.dynctx-${tag}`) };
}

async function besideOutput(path: string, use: (temporary: string, target: string) => Promise<void>): Promise<void> {
  const { target, hidden } = await locate(path);
  const temporary = `${hidden}-${randomUUID()}.tmp`;
  try {
    await use(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}
