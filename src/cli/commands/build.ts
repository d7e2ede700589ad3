import { command } from "../options.js";
import { note } from "../output.js";

export const build = command({
  command: "build",
  describe: "Compile the CPU addon, where no prebuilt one loads",
  builder: (parser) => parser,
  async handler() {
    const { buildAddon } = await import("../../runtime/build-addon.js");
    note(`Built ${await buildAddon()}.`);
  },
});
