// Finds the package's own files. Call these when a file is needed, never at import, so that the rest works in a bundle.

import { readFileSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DynctxError } from "../errors.js";

let root: string | undefined;

/** The full name of a path in the package, such as "models/reader.safetensors". */
export function packageFile(path: string): string {
  root ??= findRoot();
  return join(root, path);
}

/** Loads a dependency's code or data from the installed package, out of a bundler's sight. */
export function requireDependency<Exports>(name: string): Exports {
  // webpack would replace a createRequire that is imported by name.
  return Module.createRequire(packageFile("package.json"))(name);
}

/** In a bundle, import.meta.url is missing or lies in the application. */
function findRoot(): string {
  let cause: unknown;
  try {
    const folder = join(fileURLToPath(import.meta.url), "../../..");
    if (JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).name === "dynctx") return folder;
  } catch (error) {
    cause = error;
  }
  throw new DynctxError(
    "FILE",
    "A bundled copy of dynctx cannot find its addon, model or word lists. Keep dynctx external, and install it beside " +
      "the bundle: --external:dynctx in esbuild, `external` in rolldown, `externals` in webpack, or " +
      "`serverExternalPackages` in Next.js.",
    { cause },
  );
}
