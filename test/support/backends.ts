import { describe } from "vitest";
import { type BackendName, loadBackend } from "../../src/runtime/addon.js";
import type { DeviceSettings } from "../../src/runtime/device.js";

const cpu = await loadBackend("cpu");
const cuda = await loadBackend("cuda").catch((error) => {
  if (process.env.DYNCTX_REQUIRE_CUDA === "1") throw error;
});

export const hasCuda = cuda !== undefined;
export const { hasInt8 } = cpu.hardware;

export function hasBf16(backend: BackendName): boolean {
  return (backend === "cpu" ? cpu : cuda)?.hardware.hasBf16 ?? false;
}

/** Without a GPU the CUDA suite is reported as skipped. With DYNCTX_REQUIRE_CUDA=1 that is a failure. */
export function onEachBackend(suite: (settings: DeviceSettings) => void): void {
  describe("cpu", () => suite({ backend: "cpu", precision: "fp32", threads: 2 }));
  describe.skipIf(!hasCuda)("cuda", () => suite({ backend: "cuda", precision: "fp32", threads: 2 }));
}
