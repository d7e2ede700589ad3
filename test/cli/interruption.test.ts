import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { digestOf, fromJsonLines, scratch } from "../support/files.js";
import { KINDS } from "../support/kinds.js";
import { node, start } from "../support/processes.js";

const FILES = ["model.checkpoint", "model.curve.svg", "model.log.jsonl", "model.safetensors"];

describe.skipIf(process.platform === "win32").each(KINDS)("dynctx-train $name", ({ name, file }) => {
  function command() {
    const [data, out] = [scratch("data", file), scratch("model.safetensors")];
    const options = "--dim 8 --batch 6 --epochs 30 --device cpu --threads 1 --resume".split(" ");
    return { out, args: ["dist/cli/dynctx-train.js", name, "--train", data, "--out", out, ...options] };
  }

  test("saves at Ctrl-C and SIGTERM, survives SIGKILL, and ends as an undisturbed run does", async () => {
    const [undisturbed, { out, args }] = [command(), command()];
    for (const [signal, status] of Object.entries({ SIGINT: 130, SIGKILL: null, SIGTERM: 143 })) {
      const { child, ended } = node(...args, "--checkpoint-minutes", "0");
      await once(child.stdout, "data");
      child.kill(signal as NodeJS.Signals);
      const stderr = expect.stringContaining(status ? "Add --resume to go on" : "");
      expect(await ended).toMatchObject({ status, stderr });
    }
    expect(await node(...args).ended).toMatchObject({ status: 0, stderr: expect.stringContaining("Resuming after") });
    await node(...undisturbed.args).ended;
    expect(digestOf(out)).toBe(digestOf(undisturbed.out));
    expect(readdirSync(dirname(out)).sort()).toEqual(FILES);
  });

  test.each(["", "2>&1"])("ends as asked, though nobody reads its output (%#)", async (redirection) => {
    const { out, args } = command();
    const script = `set -o pipefail; "$@" --epochs 6 ${redirection} | true`;
    expect(await start("bash", "-c", script, "bash", process.execPath, ...args).ended).toMatchObject({ status: 0 });
    expect(fromJsonLines(readFileSync(out.replace("safetensors", "log.jsonl"), "utf8"))).toHaveLength(6);
  });

  test("a checkpoint that does not fit leaves the previous one whole", async () => {
    const { out, args } = command();
    const { child, ended } = node(...args, "--checkpoint-minutes", "0");
    await once(child.stdout, "data");
    child.kill();
    await ended;
    const checkpoint = out.replace("safetensors", "checkpoint");
    const [before, model] = [digestOf(checkpoint), readFileSync(out)];
    const blocks = Math.ceil(model.length / 512); // room for the model alone
    const full = await start("sh", "-c", `ulimit -f ${blocks} && exec "$@"`, "sh", process.execPath, ...args).ended;
    expect(full).toMatchObject({ status: 1, stderr: expect.stringContaining(`Cannot write ${checkpoint}`) });
    expect(digestOf(checkpoint)).toBe(before);
    expect(readdirSync(dirname(out)).sort()).toEqual(FILES);
  });
});
