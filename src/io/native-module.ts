import { existsSync } from "node:fs";
import { DynctxError } from "../errors.js";
import { packageFile, requireDependency } from "./package-files.js";

export type BackendName = "cpu" | "cuda";

const SOURCES: Record<BackendName, { root: string; remedy: () => string }> = {
  cpu: { root: ".", remedy: () => "Build it with `npx dynctx build`, which needs a C++20 compiler and Python." },
  cuda: { root: "cuda", remedy: cudaRemedy },
};

export function loadAddon<Addon>(name: BackendName): Addon {
  const { root, remedy } = SOURCES[name];
  const load = requireDependency<(root: string) => Addon>("node-gyp-build");
  try {
    return load(packageFile(root));
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\n");
    throw new DynctxError("DEVICE", `The ${name} addon did not load (${reason}). ${remedy()}`, { cause });
  }
}

function cudaRemedy(): string {
  if (process.platform !== "linux" || process.arch !== "x64") return "It needs Linux x64, or WSL 2 on Windows.";
  const isClone = existsSync(packageFile("src"));
  return isClone
    ? "Build it with `npm run build:cuda`, which needs nvcc 13, CMake and CUTLASS's headers."
    : "Install a release from npm, which has one for Linux with glibc 2.28 or later.";
}
