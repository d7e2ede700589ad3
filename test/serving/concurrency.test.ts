import { describe, expect, onTestFinished, test, vi } from "vitest";
import { score, similarity } from "../../src/index.js";
import { Device } from "../../src/runtime/device.js";
import { scratch } from "../support/files.js";
import { KINDS } from "../support/kinds.js";

describe.each(KINDS)("$name", ({ inputs, train, load }) => {
  async function loaded() {
    const path = scratch("model.safetensors");
    await using trained = (await train({ epochs: 1 })).model;
    await trained.save(path);
    const opened = await load(path);
    onTestFinished(() => opened.model.dispose());
    return opened;
  }

  test("calls that arrive together give what they give alone, in far fewer steps", async () => {
    const { call } = await loaded();
    const steps = vi.spyOn(Device.prototype, "run");
    onTestFinished(() => steps.mockRestore());
    const alone: unknown[] = [];
    for (const input of inputs) alone.push(await call([input]));
    const stepsAlone = steps.mock.calls.length;
    steps.mockClear();
    expect(await Promise.all(inputs.map((input) => call([input])))).toEqual(alone);
    expect(steps.mock.calls.length).toBeLessThan(stepsAlone / 3);
  });

  test("a bad or aborted call fails no other", async () => {
    const { call } = await loaded();
    const controller = new AbortController();
    const good = inputs.slice(0, 2);
    const calls = [call(good), call([7]), call(good, controller), call(good, { signal: AbortSignal.abort() })];
    setImmediate(() => controller.abort("late"));
    const outcomes = await Promise.allSettled(calls);
    expect(outcomes).toMatchObject([
      { value: await call(good) },
      { reason: { code: "INVALID_DATA" } },
      { reason: { name: "AbortError", code: "ABORTED", cause: "late" } },
      { reason: { code: "ABORTED" } },
    ]);
  });

  test("`using` disposes, and calls that wait or come later fail with DISPOSED", async () => {
    const { model, call } = await loaded();
    const waiting = call([inputs[0]]);
    {
      using _ = model;
    }
    for (const late of [waiting, call([inputs[0]]), model.save(scratch("model.safetensors"))].map((one) =>
      one.catch((error) => error),
    )) {
      expect(await late).toMatchObject({ code: "DISPOSED" });
    }
  });
});

test("scoring can be aborted too", async () => {
  const signal = AbortSignal.abort();
  await expect(similarity("a cat", "a dog", { signal })).rejects.toMatchObject({ code: "ABORTED" });
  const scoring = score({ references: [["a cat"]], systems: { ours: ["a dog"] }, signal });
  await expect(scoring).rejects.toMatchObject({ code: "ABORTED" });
});
