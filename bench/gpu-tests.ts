// Builds and runs the tests that need a GPU.
import { availableParallelism } from "node:os";
import { passes } from "./processes.js";

const BUILD_FOLDER = "out/native-cuda";
const MOST_SECONDS = { test: 900, sanitizer: 1800 };
const ON_THE_GPU = ["--require", "cuda", "--backend", "cuda"];

export const NATIVE_TESTS = `${BUILD_FOLDER}/dynctx-test`;
export const NATIVE_BENCH = `${BUILD_FOLDER}/dynctx-bench`;

/** Whether each check passed. */
export type Verdicts = Readonly<Record<string, boolean>>;

export async function buildForGpu(): Promise<boolean> {
  const cores = `${availableParallelism()}`;
  return (
    (await passes(["npm", "run", "build:cuda"])) &&
    (await passes(["cmake", "-B", BUILD_FOLDER, "-DDYNCTX_CUDA=ON", "-DDYNCTX_TESTS=ON"])) &&
    (await passes(["cmake", "--build", BUILD_FOLDER, "--target", "dynctx-test", "dynctx-bench", "--parallel", cores]))
  );
}

/** Neither suite may skip for want of a GPU. */
export async function runGpuTests(nativeTests: string): Promise<Verdicts> {
  const options = { env: { DYNCTX_REQUIRE_CUDA: "1" }, seconds: MOST_SECONDS.test };
  return {
    native: await passes([nativeTests, ...ON_THE_GPU], options),
    vitest: await passes([process.execPath, "node_modules/vitest/vitest.mjs", "run"], options),
  };
}

/** Racecheck is slow in one process, so the tests are dealt to several processes. */
export async function runSanitizers(nativeTests: string, shards: number): Promise<Verdicts> {
  const isClean = async (tool: string, ...selection: string[]): Promise<boolean> => {
    // One test runs out of memory on purpose, and the tests check every other call's status themselves.
    const sanitizer = ["--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"];
    const tests = [nativeTests, ...ON_THE_GPU, "--in-process", ...selection, "--shards", `${shards}`];
    const runs = Array.from({ length: shards }, (_, at) =>
      passes(["compute-sanitizer", ...sanitizer, ...tests, "--shard", `${at + 1}`], {
        seconds: MOST_SECONDS.sanitizer,
      }),
    );
    return !(await Promise.all(runs)).includes(false);
  };
  return { memcheck: await isClean("memcheck"), racecheck: await isClean("racecheck", "--small") };
}
