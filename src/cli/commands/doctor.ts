import type { BackendReport } from "../../index.js";
import { command, JSON_OPTION } from "../options.js";
import { print } from "../output.js";

export const doctor = command({
  command: "doctor",
  describe: "Check which backends work on this machine",
  builder: (parser) => parser.options(JSON_OPTION),
  async handler({ json }) {
    const { diagnose } = await import("../../index.js");
    const backends = await diagnose();
    const [node, platform] = [process.version, `${process.platform}-${process.arch}`];
    const text = [`Node ${node} on ${platform}`, ...backends.map(describe)].join("\n\n");
    await print(json ? JSON.stringify({ node, platform, backends }) : text);
    if (!backends.some(({ usable }) => usable)) process.exitCode = 1;
  },
});

function describe({ backend, usable, details, precisions, problem }: BackendReport): string {
  const selfCheck = usable && `passed in ${new Intl.ListFormat("en-GB").format(precisions)}`;
  const facts = Object.entries({ ...details, selfCheck, problem });
  const spaced = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const lines = facts.flatMap(([name, value]) => (value ? `  ${spaced(name).padEnd(20)}${value}` : []));
  return [`${backend}: ${usable ? "usable" : "not usable"}`, ...lines].join("\n");
}
