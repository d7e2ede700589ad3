import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../src/io/package-files.js";
import { version } from "../../src/runtime/version.js";

test("the built-in version is the package's", () => {
  expect(version).toBe(JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version);
});
