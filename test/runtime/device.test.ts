import { expect, test } from "vitest";
import { probe } from "../../src/nn/probe.js";
import { loadBackend } from "../../src/runtime/addon.js";
import { chooseDevice, type Probe, selfCheck, withDevice } from "../../src/runtime/choose-device.js";
import { Device } from "../../src/runtime/device.js";
import { hasBf16, hasCuda, onEachBackend } from "../support/backends.js";

/** A probe whose results are off by a factor on any device but the single-threaded reference. */
function skewed(factor: number): Probe {
  return async (device) => {
    const results = await probe(device);
    return device.settings.threads === 1 ? results : results.map((values) => values.map((value) => value * factor));
  };
}

onEachBackend((settings) => {
  test("running out of memory is an ordinary error, and the device goes on", () =>
    withDevice(settings, async (device) => {
      const before = await probe(device);
      const tooLarge = device.run((step) => {
        const out = step.scratch(2 ** 25, 2 ** 25);
        step.run("multiplyAdd", { left: out, scale: 2, out });
        return [];
      });
      await expect(tooLarge).rejects.toMatchObject({
        code: "OUT_OF_MEMORY",
        message: expect.stringContaining("Lower batch"),
      });
      expect(await probe(device)).toEqual(before);
    }));

  test("closing lets queued steps finish, and refuses later ones", async () => {
    const device = await Device.open(settings);
    const queued = device.run((step) => [step.constant(Float32Array.of(1, 2))]);
    await Promise.all([device.close(), device.close()]);
    expect(await queued).toEqual([Float32Array.of(1, 2)]);
    await expect(device.run(() => [])).rejects.toMatchObject({ code: "DISPOSED" });
  });

  test("the self-check passes, and fails on results that are wrong or not finite", async () => {
    await selfCheck(settings, probe);
    for (const factor of [1.01, Number.NaN]) {
      await expect(selfCheck(settings, skewed(factor))).rejects.toThrow(/failed its self-check/);
    }
  });

  test("the self-check passes against a backend that pads differently", async () => {
    const widelyPadded: Probe = (device) => {
      if (device.settings.threads > 1) Object.assign(device, { hardware: { ...device.hardware, alignment: 96 } });
      return probe(device);
    };
    await selfCheck({ ...settings, threads: 2 }, widelyPadded);
    if (hasBf16(settings.backend)) await selfCheck({ ...settings, threads: 2, precision: "bf16" }, widelyPadded);
  });

  test("auto precision is bf16 only for training, where the hardware has it", async () => {
    const options = { device: settings.backend };
    const best = hasBf16(settings.backend) ? "bf16" : "fp32";
    expect(await chooseDevice(options, "training", probe)).toMatchObject({ precision: best });
    expect(await chooseDevice(options, "inference", probe)).toMatchObject({ precision: "fp32" });
  });
});

const { instructionSets } = (await loadBackend("cpu")).hardware.details;
test.each(instructionSets.split(","))("a training step on the %s kernels agrees with the default ones", (kernels) =>
  expect(selfCheck({ backend: "cpu", precision: "fp32", threads: 2, kernels }, probe)).resolves.toBeUndefined(),
);

test.skipIf(hasCuda)("without a GPU, auto takes the CPU and says why, and cuda fails", async () => {
  const { backend, reason } = await chooseDevice({}, "training", probe);
  expect([backend, reason]).toEqual(["cpu", "No usable GPU; see `dynctx doctor`."]);
  await expect(chooseDevice({ device: "cuda" }, "training", probe)).rejects.toMatchObject({ code: "DEVICE" });
});

test.skipIf(!hasCuda)("auto takes a GPU only if it passes the self-check", async () => {
  expect(await chooseDevice({ threads: 2 }, "training", probe)).toMatchObject({ backend: "cuda" });
  expect(await chooseDevice({ threads: 2 }, "training", skewed(2))).toMatchObject({ backend: "cpu" });
});
