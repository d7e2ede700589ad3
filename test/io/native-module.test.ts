import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { loadAddon } from "../../src/io/native-module.js";
import * as files from "../../src/io/package-files.js";
import { scratch } from "../support/files.js";

afterEach(() => vi.restoreAllMocks());

test.each([
  ["cpu", "linux-x64", "installed", "`npx dynctx build`"],
  ["cuda", "linux-x64", "clone", "`npm run build:cuda`"],
  ["cuda", "linux-x64", "installed", "Install a release from npm"],
  ["cuda", "win32-x64", "installed", "Linux x64, or WSL 2"],
  ["cuda", "darwin-arm64", "clone", "Linux x64, or WSL 2"],
] as const)("a missing %s addon on %s (%s) has a remedy that works there", (backend, machine, kind, remedy) => {
  const root = scratch("package");
  mkdirSync(join(root, kind === "clone" ? "src" : "dist"), { recursive: true });
  const [platform, arch] = machine.split("-");
  vi.spyOn(files, "packageFile").mockImplementation((path) => join(root, path));
  vi.spyOn(process, "platform", "get").mockReturnValue(platform as NodeJS.Platform);
  vi.spyOn(process, "arch", "get").mockReturnValue(arch as NodeJS.Architecture);
  expect(() => loadAddon(backend)).toThrow(
    expect.objectContaining({ code: "DEVICE", message: expect.stringContaining(remedy) }),
  );
});
