// A device's thread, when it cannot start and when the process ends under it.

import { expect, test } from "vitest";
import { node, start } from "../support/processes.js";

// A limit on the number of threads does not hold for root. So each thread asks for a large stack, and finds no room.
test.runIf(process.platform === "linux")("a thread that cannot start is an error, and open models go on", async () => {
  const program = `(async () => {
    const { loadReader } = require("dynctx");
    const open = await loadReader(undefined, { device: "cpu", threads: 1 });
    const kibibytes = Number(/VmSize:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]);
    child_process.execSync("prlimit --pid " + process.pid + " --as=" + (kibibytes * 1024 + 2 ** 29));
    await loadReader(undefined, { device: "cpu" }).catch(({ code, message }) => console.log(code, message));
    console.log((await open.ask("Anna Lee sang. Tom Hale slept.", "[X] sang")).answer);
  })()`;
  const { ended } = start("prlimit", `--stack=${2 ** 30}`, process.execPath, "-e", program);
  expect(await ended).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^DEVICE Could not start a thread .*\nAnna Lee\n$/),
  });
});

test("process.exit() with steps under way, here and in a worker, ends with its status", async () => {
  const training = `require("dynctx").trainTranslator({
    train: Array.from({ length: 200 }, (_, at) => ["one two " + at, at + " eins zwei"]),
    dim: 32,
    epochs: 1e6,
    onProgress,
  })`;
  const inWorker = `const onProgress = () => require("worker_threads").parentPort.postMessage(0); ${training}`;
  const program = `const onProgress = () => setImmediate(() => process.exit(7));
    new worker_threads.Worker(${JSON.stringify(inWorker)}, { eval: true }).once("message", () => ${training});`;
  expect(await node("-e", program).ended).toMatchObject({ status: 7, stderr: "" });
});
