import { getEventListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { unlessAborted } from "../src/errors.js";

test("a crowd of calls on one signal adds one listener, and all that still wait are aborted", async () => {
  const controller = new AbortController();
  const done = await unlessAborted(Promise.resolve(7), controller.signal);
  await setImmediate();
  expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  const waiting = Array.from({ length: 50 }, () => unlessAborted(new Promise(() => {}), controller.signal));
  expect([done, getEventListeners(controller.signal, "abort").length]).toEqual([7, 1]);
  controller.abort();
  const codes = await Promise.all(waiting.map((call) => call.catch((error) => error.code)));
  expect(new Set(codes)).toEqual(new Set(["ABORTED"]));
});
