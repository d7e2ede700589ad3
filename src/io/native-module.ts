import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { DynctxError } from "../errors.js";

export type BackendName = "cpu" | "cuda";

const SOURCES: Record<BackendName, { root: string; remedy: string }> = {
  cpu: { root: "../..", remedy: "Build it with `npm rebuild dynctx`, which needs a C++20 compiler, make and Python." },
  cuda: { root: "../../cuda", remedy: "Build it with `npm run build:cuda`, which needs nvcc and CUTLASS's headers." },
};

export function loadAddon<Addon>(name: BackendName): Addon {
  const { root, remedy } = SOURCES[name];
  const load: (root: string) => Addon = createRequire(import.meta.url)("node-gyp-build");
  try {
    return load(fileURLToPath(new URL(root, import.meta.url)));
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\n");
    throw new DynctxError("DEVICE", `The ${name} addon did not load (${reason}). ${remedy}`, { cause });
  }
}
