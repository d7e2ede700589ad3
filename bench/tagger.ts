// Trains examples/tagger.ts from a packed tarball, and then the same model in PyTorch.
//   node out/bench/tagger.js TARBALL TRAIN TEST [PYTHON]
import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { peerScript } from "./peer.js";
import { type Command, ROOT, readJsonLines, scratchFolder } from "./processes.js";
import { printHeader, printRow } from "./table.js";

const SILENT_SECONDS = 1800;

interface Result {
  readonly about?: string;
  readonly precision?: string;
  readonly accuracy: number;
  readonly seconds: number;
}

const [tarball, train, test, python = "python3"] = process.argv.slice(2);
if (!test) throw new Error("usage: node out/bench/tagger.js TARBALL TRAIN TEST [PYTHON]");

const project = scratchFolder();
const inProject = (...[program, ...parameters]: Command): unknown =>
  execFileSync(program, parameters, { cwd: project, stdio: ["ignore", process.stderr, process.stderr] });
writeFileSync(join(project, "package.json"), '{ "type": "module" }');
inProject("npm", "install", "--prefer-offline", "--no-audit", resolve(tarball), "@types/node@20");
cpSync(join(project, "node_modules/dynctx/examples"), join(project, "examples"), { recursive: true });
inProject(join(ROOT, "node_modules/.bin/tsc"), "-p", "examples");

const results: Result[] = [];
for (const command of [
  [process.execPath, join(project, "out/examples/tagger.js"), train, test],
  [python, peerScript("tagger_peer.py"), train, test],
] as const) {
  const failure = await readJsonLines<Result>(command, SILENT_SECONDS, (result) => results.push(result));
  if (failure) throw new Error(failure);
}
printHeader(["Tagger", "Accuracy", "Seconds of training", "Times as long"]);
for (const { precision, about = `dynctx, shuffled, ${precision}`, accuracy, seconds } of results) {
  printRow([about, `${(100 * accuracy).toFixed(2)}%`, seconds.toFixed(2), (seconds / results[0].seconds).toFixed(2)]);
}
