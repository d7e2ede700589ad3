// Puts the shim's addon in the place of the CUDA addon.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { vi } from "vitest";
import type * as Addons from "../../../../src/runtime/addon.js";

vi.mock("../../../../src/runtime/addon.js", async (importOriginal) => {
  const original = await importOriginal<typeof Addons>();
  const addon: Addons.Addon = createRequire(import.meta.url)(resolve("out/native/dynctx-shim.node"));
  const loadBackend: typeof Addons.loadBackend = async (name) =>
    name === "cuda" ? { addon, hardware: await addon.describe() } : original.loadBackend(name);
  return { ...original, loadBackend };
});
