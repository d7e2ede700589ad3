// The package inside other programs, and the examples of that.

import { on, once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { scratch } from "./support/files.js";
import { KINDS } from "./support/kinds.js";
import { node } from "./support/processes.js";

test("require() and import give one module, which sets no handler and lets an idle process end", async () => {
  const program = `(async () => {
    const before = process.eventNames();
    const dynctx = require("dynctx");
    const [train, out] = process.argv.slice(1);
    await dynctx.trainReader({ train, out, dim: 4, epochs: 1 });
    const added = process.eventNames().filter((name) => !before.includes(name));
    console.log(dynctx.DynctxError === (await import("dynctx")).DynctxError, added);
  })()`;
  const { ended } = node("-e", program, scratch("data", KINDS[0].file), scratch("model.safetensors"));
  expect(await ended).toMatchObject({ status: 0, stdout: "true []\n", stderr: "" });
});

test.each(KINDS)("four workers train a $name at once, and outlive one that is terminated", async (kind) => {
  const [train, out] = [scratch("data", kind.file), scratch("model.safetensors")];
  const [doomed, ...others] = [{ epochs: 1e6, out }, {}, {}, {}].map((options) => {
    const workerData = { kind: kind.name, train, epochs: 2, ...options };
    const worker = new Worker(new URL("support/busy-worker.js", import.meta.url), { workerData });
    return { worker, messages: on(worker, "message") };
  });
  await doomed.messages.next();
  await doomed.worker.terminate();
  const losses = await Promise.all(others.map(({ messages }) => messages.next().then(() => messages.next())));
  expect(losses[0].value).toEqual([expect.any(Number)]);
  expect(losses).toEqual(Array(3).fill(losses[0]));

  // Its lock went with it.
  await using _ = (await kind.train({ out, force: true, epochs: 1 })).model;
});

test("the examples train, answer in a worker, and serve", async () => {
  const model = scratch("reader.safetensors");
  expect(await node("out/examples/script.js", model).ended).toMatchObject({ status: 0, stdout: "Who left? Bo\n" });
  expect(await node("out/examples/worker.js", model).ended).toMatchObject({ status: 0, stdout: "@entity2\n" });

  const [address] = await once(node("out/examples/service.js", model, "0").child.stdout, "data");
  const ask = async (question: string) => {
    const body = JSON.stringify({ passage: "@entity0 sang . @entity1 slept .", questions: [{ question }] });
    const response = await fetch(String(address), { method: "POST", body });
    return [response.status, await response.json()];
  };
  expect(await Promise.all(["@placeholder sang", "no blank"].map(ask))).toMatchObject([
    [200, [{ answer: "@entity0" }]],
    [400, { error: expect.stringContaining("no blank") }],
  ]);
  const plain = await fetch(new URL("?question=Who+slept", String(address)), {
    method: "POST",
    body: "Ada Lee sang. Bo Chen slept.",
  });
  expect(await plain.json()).toMatchObject({ answer: "Bo Chen", candidates: [{ start: 14, end: 21 }, {}] });
});
