// Builds and runs the CUDA tests, and then times the reader beside PyTorch.
import { basename } from "node:path";
import { compare, type Report } from "./gpu-report.js";
import { buildForGpu, runGpuTests, runSanitizers, type Verdicts } from "./gpu-tests.js";
import { Inputs } from "./inputs.js";
import type { Options } from "./options.js";
import { checkBackend, timeOurs } from "./ours.js";
import { hasModules, timePeer } from "./peer.js";

const MOST_SANITIZERS = 8;

export async function runOnGpu(options: Options, scratch: string): Promise<Report> {
  const { device, only, python } = options;
  const about: string[] = [];
  let { rows } = options;
  let tests: Verdicts = {};

  if (only !== "peer") {
    if (options.build && !(await buildForGpu())) throw new Error("The CUDA build failed.");
    const { details, problem, precisions } = await checkBackend(device, options.timeout);
    about.push([details.gpu, details.driver, problem].filter(Boolean).join(", "));
    if (problem === undefined && !precisions.includes("bf16")) {
      rows = rows.filter(({ precision }) => precision !== "bf16");
      about.push("It has no bf16");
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

  if (peer.about) about.push(peer.about);
  if (only !== "ours" && !withPeer) about.push(`No peer: ${python} is missing or has no PyTorch; see --python`);
  const input = options.data ? basename(data) : `${options.passages} generated passages of CNN QA's shape`;
  about.push(`${input}; medians of ${turns} turns; only dynctx counts building batches`);
  return { device, about, tests, rows: rows.map((row) => compare(row, ours.get(row), peer.outcomes.get(row) ?? [])) };
}
