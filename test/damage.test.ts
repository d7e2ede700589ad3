// Whatever is wrong with an op or a file, the outcome is a named error or a valid result.

import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DynctxError, type ErrorCode } from "../src/index.js";
import type { Program } from "../src/runtime/addon.js";
import { withDevice } from "../src/runtime/choose-device.js";
import { Step } from "../src/runtime/step.js";
import { scratch } from "./support/files.js";
import { KINDS } from "./support/kinds.js";

const CPU = { backend: "cpu", precision: "fp32", threads: 1 } as const;
const EFFORT = Number(process.env.DYNCTX_PROPERTY_EFFORT ?? 1);

/** As version 0.1.0 wrote them, so that damage gets past the first check. */
function withoutChecksum(path: string): Buffer {
  return Buffer.from(readFileSync(path, "latin1").replace("dynctxChecksum", "unusedChecksum"), "latin1");
}

/** Passes if every case succeeds or fails with one of the codes, and some do each. */
async function survives<Case>(
  cases: fc.Arbitrary<Case>,
  runs: number,
  codes: ErrorCode[],
  attempt: (given: Case) => Promise<unknown>,
): Promise<void> {
  const outcomes = new Set<string>();
  const property = fc.asyncProperty(cases, async (given) => {
    try {
      await attempt(given);
      outcomes.add("result");
    } catch (error) {
      if (!(error instanceof DynctxError && codes.includes(error.code))) throw error;
      outcomes.add("error");
    }
  });
  await fc.assert(property, { seed: 1, numRuns: runs * EFFORT, unbiased: true });
  expect(outcomes).toEqual(new Set(["result", "error"]));
}

/** Cuts a file, or changes a byte. Most changes hit digits and quotes, which are what a header or record hangs on. */
function damaged(bytes: Buffer): fc.Arbitrary<Buffer> {
  const anywhere = fc.nat(bytes.length - 1);
  const telling = [...bytes.subarray(0, 600).keys(), ...bytes.keys()].filter((at) =>
    /[:,[@\t]["\d[a-z]/.test(bytes.toString("latin1", at - 1, at + 1)),
  );
  const place = fc.oneof(anywhere, fc.nat(7), { arbitrary: fc.constantFrom(...telling), weight: 4 });
  const byte = fc.oneof(fc.nat(255), { arbitrary: fc.constantFrom(...Buffer.from('0019-"\n ')), weight: 3 });
  const changed = fc.tuple(place, byte).map(([at, value]) => Buffer.from(bytes.with(at, value)));
  return fc.oneof(
    anywhere.map((length) => bytes.subarray(0, length)),
    { arbitrary: changed, weight: 5 },
  );
}

function expectFinite(results: unknown): void {
  JSON.stringify(results, (_, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`a result holds ${value}`);
    return value;
  });
}

describe.each(KINDS)("$name", ({ inputs, file, train, load }) => {
  async function trained() {
    const out = scratch("model.safetensors");
    await (await train({ out, epochs: 1, optimizer: "rmsprop" })).model.dispose();
    return out;
  }

  test("a training step with a wrong shape, buffer or index", async () => {
    const programs: Program[] = [];
    const original = Step.prototype.encode;
    const encode = vi.spyOn(Step.prototype, "encode").mockImplementation(function (this: Step, ...args) {
      const program = original.apply(this, args);
      programs.push(structuredClone(program)); // later steps reuse its memory
      return program;
    });
    onTestFinished(() => encode.mockRestore());
    await (await train({ epochs: 1, device: "cpu" })).model.dispose();
    const longest = Math.max(...programs.map(({ ops }) => ops.length));
    const first = programs.findIndex(({ ops }) => ops.length > longest / 2);
    const step = { ...programs[first], allocations: new Float64Array() };

    const change = fc.oneof(
      fc.integer({ min: -17, max: 17 }).map((by) => (value: number) => value + by),
      fc.constantFrom(0, -1, 0.5, 999, 2 ** 31 - 2, -(2 ** 31), 2 ** 53, Number.NaN).map((value) => () => value),
    );
    const cases = fc.tuple(fc.constantFrom("ops", "input", "forks"), fc.nat(), change);
    await withDevice((encode.mock.contexts[first] as Step).device.settings, async (device) => {
      const submit = (program: Program) => {
        encode.mockReturnValueOnce(program);
        return device.run(() => []);
      };
      for (const program of programs.slice(0, first + 1)) await submit(program);
      await survives(cases, 750, ["INVALID_OP"], ([part, place, changed]) => {
        const at = place % step[part].length;
        return submit({ ...step, [part]: step[part].with(at, changed(step[part][at])) });
      });
    });
  });

  test("a model file that is cut or altered", async () => {
    const path = await trained();
    await survives(damaged(withoutChecksum(path)), 60, ["INVALID_MODEL"], async (bytes) => {
      writeFileSync(path, bytes);
      const { model, call } = await load(path);
      await using _ = model;
      expectFinite(await call(inputs.slice(0, 1)));
    });
  });

  test("a checkpoint that is cut or altered", async () => {
    const out = await trained();
    const path = out.replace("safetensors", "checkpoint");
    await survives(
      damaged(withoutChecksum(path)),
      15,
      ["INVALID_MODEL", "INVALID_OPTION", "DIVERGED", "FILE"], // altered weights disown the model beside them
      async (bytes) => {
        writeFileSync(path, bytes);
        await (await train({ out, epochs: 1, optimizer: "rmsprop", resume: true })).model.dispose();
      },
    );
  });

  test("training data that is cut or altered", async () => {
    const path = scratch("data");
    const lines = file.split("\n").slice(0, 2).join("\n");
    await survives(damaged(Buffer.from(lines)), 25, ["INVALID_DATA"], async (bytes) => {
      writeFileSync(path, bytes);
      const { model, epochs } = await train({ train: path, valid: undefined, epochs: 1 });
      await model.dispose();
      expectFinite(epochs);
    });
  });

  test("input of any type", async () => {
    const { model, call } = await load(await trained());
    await using _ = model;
    const input = fc.oneof(fc.constantFrom(...inputs), fc.anything({ maxDepth: 2 }));
    const given = fc.oneof(fc.array(input, { maxLength: 2 }), fc.constantFrom(null, undefined, 7, {}));
    await survives(given, 60, ["INVALID_DATA"], async (values) => expectFinite(await call(values as unknown[])));
  });
});

test("a tensor of a closed device is refused there and on another", async () => {
  const { closed, tensor } = await withDevice(CPU, async (device) => ({
    closed: device,
    tensor: device.allocate(4, 16),
  }));
  await expect(closed.run(() => [tensor])).rejects.toMatchObject({ code: "DISPOSED" });
  await withDevice(CPU, async (device) => {
    const twin = device.allocate(4, 16);
    expect(twin.buffer).toBe(tensor.buffer); // so the numbers alone would name this device's data
    await expect(device.run(() => [twin])).resolves.toHaveLength(1);
    await expect(device.run(() => [tensor])).rejects.toMatchObject({
      code: "INVALID_OP",
      message: expect.stringContaining("another device"),
    });
  });
});
