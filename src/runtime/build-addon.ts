import { spawnSync } from "node:child_process";
import { access, constants, cp } from "node:fs/promises";
import { DynctxError } from "../errors.js";
import { fileError } from "../io/files.js";
import { packageFile } from "../io/package-files.js";
import { usableCores } from "./cores.js";

const ADDON = "build/Release/dynctx.node";

/** Compiles what has changed of the CPU addon, and puts it where it is found before a prebuilt one. Returns its path. */
export async function buildAddon(): Promise<string> {
  const path = packageFile(ADDON);
  const unwritable = (error: unknown): Promise<never> => Promise.reject(fileError("write", path, error));
  await access(packageFile("native"), constants.W_OK).catch(unwritable);
  // npm brings node-gyp with it, and passes on its settings. Its output goes to standard error.
  const { status } = spawnSync(`npm exec --call "node-gyp configure build --loglevel warn"`, {
    shell: true,
    cwd: packageFile("native"),
    env: { JOBS: String(usableCores()), ...process.env },
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) {
    throw new DynctxError(
      "DEVICE",
      "The addon did not compile; the cause is above. It needs npm, Python and a C++20 compiler: " +
        "GCC or Clang with make, or Visual Studio's clang-cl on Windows.",
    );
  }
  // cp unlinks the old file, so a process that has loaded it goes on.
  await cp(packageFile(`native/${ADDON}`), path).catch(unwritable);
  return path;
}
