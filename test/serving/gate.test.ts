import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Gate } from "../../src/serving/gate.js";

test("calls begin in order, within the room, and one that fails or leaves the queue loses none", async () => {
  const gate = new Gate(4);
  const controller = new AbortController();
  const begun: number[] = [];
  let [inside, most] = [0, 0];
  const calls = [3, 2, 4, 1, 1, 4].map((weight, at) => {
    const work = async () => {
      begun.push(at);
      inside += weight;
      most = Math.max(most, inside);
      await setImmediate();
      inside -= weight;
      if (at === 1) throw new Error("failed");
    };
    return gate.pass(weight, work, at === 2 ? controller.signal : undefined);
  });
  controller.abort();
  const outcomes = await Promise.allSettled(calls);
  expect(outcomes.flatMap(({ status }, at) => (status === "rejected" ? at : []))).toEqual([1, 2]);
  expect([begun, most]).toEqual([[0, 1, 3, 4, 5], 4]);
});
