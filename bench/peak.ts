// The CPU's peak rates, as the native benchmark measures them.
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Feature } from "./features/feature.js";
import { passes, ROOT } from "./processes.js";

const BUILD_FOLDER = "out/native";

/** In flops a second. */
export type Peaks = Partial<Record<NonNullable<Feature["precision"]>, number>>;

export async function buildNativeBenchmark(): Promise<void> {
  if (!(await passes(["cmake", "-B", BUILD_FOLDER, "--log-level=WARNING", "-DDYNCTX_TESTS=ON"]))) return;
  await passes([
    "cmake",
    "--build",
    BUILD_FOLDER,
    "--target",
    "dynctx-bench",
    "--parallel",
    `${availableParallelism()}`,
  ]);
}

/** Empty if it has not been built. */
export function measurePeaks(threads: number): Peaks {
  const noCases = ["--backend", "cpu", "--threads", `${threads}`, "--filter", "^$"];
  const { stdout } = spawnSync(join(ROOT, BUILD_FOLDER, "dynctx-bench"), noCases, { encoding: "utf8" });
  const found = Array.from((stdout ?? "").matchAll(/(\w+) ceiling: (\d+) GFLOP/g));
  return Object.fromEntries(found.map(([, precision, rate]) => [precision, 1e9 * Number(rate)]));
}
