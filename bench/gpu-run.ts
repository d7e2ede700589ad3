// Builds and runs the CUDA tests, and then times the LSTM's kernels, and the models beside PyTorch.
import { basename } from "node:path";
import type { Result } from "./cpu-report.js";
import { Run } from "./cpu-run.js";
import { type LstmTimings, timeLstms } from "./gpu-lstms.js";
import { compare, type Report } from "./gpu-report.js";
import { buildForGpu, runGpuTests, runSanitizers, type Verdicts } from "./gpu-tests.js";
import { Inputs } from "./inputs.js";
import type { Options } from "./options.js";
import { checkBackend, timeOurs } from "./ours.js";
import { hasModules, timePeer } from "./peer.js";

const MOST_SANITIZERS = 8;
/** Their peers print nothing until the last turn has ended. */
const FEATURE_PATIENCE = 5;

export async function runOnGpu(options: Options, scratch: string): Promise<Report> {
  const { device, only, python } = options;
  const about: string[] = [];
  let { rows, gpuFeatures } = options;
  let tests: Verdicts = {};
  let lstms: LstmTimings[] = [];

  if (only !== "peer") {
    if (options.build && !(await buildForGpu())) throw new Error("The CUDA build failed.");
    const { details, problem, precisions } = await checkBackend(device, options.timeout);
    about.push([details.gpu, details.driver, problem].filter(Boolean).join(", "));
    if (problem === undefined && !precisions.includes("bf16")) {
      rows = rows.filter(({ precision }) => precision !== "bf16");
      gpuFeatures = gpuFeatures.filter(({ precision }) => precision !== "bf16");
      about.push("It has no bf16");
    } else if (options.lstmKernels) {
      lstms = await timeLstms(details.kernels?.split(",") ?? [], options);
    }
    tests = {
      "self-check": problem === undefined,
      ...(options.tests && (await runGpuTests(options.nativeTests))),
      ...(options.thorough && (await runSanitizers(options.nativeTests, Math.min(options.threads, MOST_SANITIZERS)))),
    };
  }

  const data = await new Inputs({ ...options, scratch }).questions();
  const { threads, turns, timeout } = options;
  const ours = await timeOurs(only === "peer" ? [] : rows, { device, data, threads, turns, timeout, scratch });
  const withPeer = only !== "ours" && hasModules(python, ["torch"]);
  const peer = await timePeer(withPeer ? rows : [], { ...options, data });

  const run = new Run({ ...options, timeout: FEATURE_PATIENCE * timeout }, scratch, {});
  const features: Result[] = [];
  for (const feature of gpuFeatures) features.push(await run.measure(feature));

  if (peer.about) about.push(peer.about);
  if (only !== "ours" && !withPeer) about.push(`No peer: ${python} is missing or has no PyTorch; see --python`);
  const input = options.data ? basename(data) : `${options.passages} generated passages of CNN QA's shape`;
  about.push(`${input}; medians of ${turns} turns; only dynctx counts building batches`);
  return {
    device,
    about,
    tests,
    rows: rows.map((row) => compare(row, ours.get(row), peer.outcomes.get(row) ?? [])),
    features: { about: [...run.notes], rows: features },
    lstms,
  };
}
