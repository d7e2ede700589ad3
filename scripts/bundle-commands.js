// Bundles the two commands over tsc's output. Node takes longer to find and compile their modules one by one
// than a small job takes to run.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "rolldown";

/** The bundle holds copies of its libraries, so their licences go with it. */
const licences = {
  name: "licences",
  generateBundle(_, files) {
    const modules = Object.values(files).flatMap(({ moduleIds = [] }) => moduleIds);
    const folders = new Set(modules.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
    const notices = [...folders].sort().map((folder) => {
      const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
      const terms = file ? readFileSync(join(folder, file), "utf8") : `${license}, by ${author?.name ?? author}`;
      return `${name} ${version}\n\n${terms.trim()}\n`;
    });
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: notices.join("\n---\n\n") });
  },
};

await build({
  input: ["src/cli/dynctx.ts", "src/cli/dynctx-train.ts"],
  platform: "node",
  // Only some jobs load these, and the first needs the real string-width.
  external: ["cli-progress", "saxes", "tar"],
  resolve: { alias: { "string-width": resolve("src/cli/help-width.ts") } },
  plugins: [licences],
  // src/io/package-files.ts finds the package from its own place, so these must sit as deep as it does.
  output: { dir: "dist/cli", cleanDir: true, chunkFileNames: "[name].js" },
});
