// Everything runs in a child process, so that a crash or a hang costs one result and not the run.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** The repository, from out/bench, where this file is compiled to. */
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export type Command = readonly [program: string, ...parameters: string[]];

export interface Failure {
  readonly error: string;
}

export function script(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** It lasts as long as this process. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "dynctx-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs in the repository with all output on standard error, and says whether it succeeded. */
export async function passes(
  [program, ...parameters]: Command,
  options: { env?: object; seconds?: number } = {},
): Promise<boolean> {
  const child = spawn(program, parameters, {
    cwd: ROOT,
    env: { ...process.env, ...options.env },
    stdio: ["ignore", process.stderr, process.stderr],
    // Unlike spawn's own timeout, this one does not keep the process waiting for a program that never started.
    signal: options.seconds ? AbortSignal.timeout(1000 * options.seconds) : undefined,
    killSignal: "SIGKILL",
  });
  const [status] = await once(child, "close").catch(({ message }: Error) => {
    console.error(child.killed ? `${program} did not end within ${options.seconds} seconds` : message);
    return [];
  });
  return status === 0;
}

/** Hands over each line of JSON that the command prints. If it fails or falls silent, resolves to the reason. */
export function readJsonLines<Line>(
  [program, ...parameters]: Command,
  silentSeconds: number,
  onLine: (line: Line) => void,
): Promise<string | undefined> {
  const child = spawn(program, parameters, { stdio: ["ignore", "pipe", "pipe"] });
  let lastError: string | undefined;
  let failure: string | undefined;
  const watchdog = setTimeout(() => {
    failure = `no result within ${silentSeconds} seconds`;
    child.kill("SIGKILL");
  }, 1000 * silentSeconds);
  createInterface(child.stdout).on("line", (line) => {
    if (!line.startsWith("{")) return console.error(line);
    watchdog.refresh();
    onLine(JSON.parse(line));
  });
  createInterface(child.stderr).on("line", (line) => {
    console.error(line);
    if (/^\S*Error\b/.test(line)) lastError = line;
  });
  child.on("error", ({ message }) => {
    failure = message;
  });
  return new Promise((resolve) => {
    child.on("close", (status, signal) => {
      clearTimeout(watchdog);
      resolve(status === 0 ? undefined : (failure ?? lastError ?? `${program} ended with ${signal ?? status}`));
    });
  });
}

/** The one line of JSON that the command prints. */
export async function readOutcome<Result>(command: Command, seconds: number): Promise<Result | Failure> {
  const printed: Result[] = [];
  const error = await readJsonLines<Result>(command, seconds, (line) => printed.push(line));
  return error === undefined ? printed[0] : { error };
}

/** The seconds on the clock from a process's start to its end. */
export function timeProcess([program, ...parameters]: Command, threads: number, seconds: number): number | Failure {
  // Extra certificates triple the time that Node takes to start, which would flatter every comparison with it.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, OMP_NUM_THREADS: `${threads}` };
  const start = performance.now();
  const { status, signal, error, stderr } = spawnSync(program, parameters, {
    env,
    stdio: ["ignore", "ignore", "pipe"],
    timeout: 1000 * seconds,
    killSignal: "SIGKILL",
  });
  if (status === 0) return (performance.now() - start) / 1000;
  return { error: error?.message ?? (`${stderr}`.trim().split("\n").at(-1) || `It ended with ${signal ?? status}`) };
}
