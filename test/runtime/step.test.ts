import { expect, test } from "vitest";
import { withDevice } from "../../src/runtime/choose-device.js";
import type { Step } from "../../src/runtime/step.js";
import type { Tensor } from "../../src/runtime/tensor.js";
import { onEachBackend } from "../support/backends.js";

const counting = (count: number, first = 0) => Float32Array.from({ length: count }, (_, at) => first + at);

function scaled(step: Step, left: Tensor, scale: number): Tensor {
  const out = step.scratch(left.rows, left.columns);
  step.run("multiplyAdd", { left, scale, out });
  return out;
}

onEachBackend((given) => {
  const settings = { ...given, threads: 3 };

  test("a tensor that moves into another keeps its values, for earlier and later uses", () =>
    withDevice(settings, async (device) => {
      const [first, second, corner] = await device.run((step) => {
        const part = scaled(step, step.constant(counting(48), 16), 2);
        const inside = part.sliceRows({ start: 1, count: 2 }).sliceColumns({ start: 3, count: 1 });
        const [one, other] = [step.scratch(3, 32), step.scratch(3, 32)];
        for (const [at, whole] of [one, other].entries()) {
          step.move(part, whole.sliceColumns({ start: 16 * at, count: 16 }));
          step.move(scaled(step, part, -1), whole.sliceColumns({ start: 16 - 16 * at, count: 16 }));
        }
        return [one, other, scaled(step, inside, 1)];
      });
      const rows = (signs: number[]) =>
        [0, 16, 32].flatMap((start) => signs.flatMap((sign) => Array.from(counting(16, start), (x) => 2 * sign * x)));
      const near = (values: number[]) => values.map((value) => expect.closeTo(value));
      expect([...first]).toEqual(near(rows([1, -1])));
      expect([...second]).toEqual(near(rows([-1, 1])));
      expect([...corner]).toEqual([38, 70]);
    }));

  test("a tensor that has moved cannot be reshaped", () =>
    withDevice(settings, async (device) => {
      const reshaping = device.run((step) => {
        const part = scaled(step, step.zeros(2, 32), 1);
        step.move(part, step.scratch(2, 64).sliceColumns({ start: 0, count: 32 }));
        return [scaled(step, part.reshape(16), 1)];
      });
      await expect(reshaping).rejects.toThrow("keeps its shape");
    }));

  test("a large result is right when it is read twice, in part, and by a later op", () =>
    withDevice(settings, async (device) => {
      const values = counting(1 << 15);
      const [whole, again, lastRow, doubled] = await device.run((step) => {
        const large = scaled(step, step.constant(values, 64), 1);
        return [large, large, large.sliceRows({ start: large.rows - 1, count: 1 }), scaled(step, large, 2)];
      });
      for (const copy of [whole, again, doubled.map((value) => value / 2)]) expect(copy.join()).toBe(values.join());
      expect(lastRow).toEqual(values.slice(-64));
    }));

  test("branches share no scratch, and end before the next op", () =>
    withDevice(settings, async (device) => {
      const branches = [...Array(12).keys()];
      const [sums] = await device.run((step) => {
        const outs = step.scratch(branches.length, 4096);
        step.fork(branches, (branch) => {
          let left = step.constant(new Float32Array(4096).fill(branch), 4096);
          for (let round = 0; round < 20; round++) left = scaled(step, left, -1);
          step.run("multiplyAdd", { left, scale: 1, out: outs.sliceRows({ start: branch, count: 1 }) });
        });
        const out = step.zeros(1, 4096);
        step.run("sumRows", { values: outs, out });
        return [out];
      });
      expect(new Set(sums)).toEqual(new Set([66]));
    }));

  test("steps in lanes see exactly the writes before them, and end or fail in order", () =>
    withDevice(settings, async (device) => {
      const weight = device.allocate(1, 16);
      const calls = Array.from({ length: 60 }, async (_, at) => {
        if (at % 10 === 0) return device.write(weight, new Float32Array(16).fill(at)).then(() => "written");
        const reading = device.run((step) => {
          step.inLane = true;
          scaled(step, step.zeros(at % 3 === 0 ? 256 : 1, 256), 1); // some take longer than those after them
          if (at % 7 === 0) step.run("multiplyAdd", { left: weight, scale: 1, out: step.scratch(2, 16) });
          return [scaled(step, weight, 1)];
        });
        return reading.then(
          ([[value]]) => value,
          ({ code }) => code,
        );
      });
      const expected = calls.map((_, at) => (at % 10 === 0 ? "written" : at % 7 === 0 ? "INVALID_OP" : at - (at % 10)));
      await device.close();
      expect(await Promise.all(calls)).toEqual(expected);
    }));

  test("no view of the constants reaches the indices", () =>
    withDevice(settings, async (device) => {
      const overwriting = device.run((step) => {
        const source = step.constant(counting(32), 16);
        step.run("gather", { source, members: Int32Array.of(1), out: source.sliceRows({ start: 2, count: 1 }) });
        return [];
      });
      await expect(overwriting).rejects.toThrow("expected a view within 32 floats");
    }));
});
