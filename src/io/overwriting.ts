// Not even --force lets an output replace what its own command reads.

import { realpath, stat } from "node:fs/promises";
import { isAbsolute, relative, sep } from "node:path";
import { DynctxError } from "../errors.js";
import { splitOf } from "./splits.js";

/** The same for all of a file's names and links. A path that leads nowhere has none. */
export function identityOf(path: string): Promise<string | undefined> {
  return stat(path, { bigint: true }).then(
    ({ dev, ino }) => `${dev}:${ino}`,
    () => undefined,
  );
}

export function replacesInput(output: string, input: string): DynctxError {
  const what = output === input ? "an input" : `the input ${input}`;
  return new DynctxError("FILE", `Cannot write ${output}: it is also ${what}. Choose another name.`);
}

/** Inputs that are not paths are passed over. Of a folder in `questions`, the files of its splits count. */
export async function checkNotInputs(
  outputs: readonly (string | undefined)[],
  inputs: readonly unknown[],
  questions: readonly unknown[] = [],
): Promise<void> {
  for (const output of outputs) {
    const identity = output && (await identityOf(output));
    if (!identity) continue;
    for (const input of [...inputs, ...questions].filter((given) => typeof given === "string")) {
      if (identity === (await identityOf(input))) throw replacesInput(output, input);
      if (questions.includes(input) && (await holdsQuestionsOf(input, output))) throw replacesInput(output, output);
    }
  }
}

/** What the options of either kind of training name to be read, but for `init`, which may be trained in place. */
export function trainingInputs(options: object): unknown[] {
  const { train, valid, vectors } = options as Record<string, { source?: unknown; target?: unknown } | undefined>;
  return [vectors, ...[train, valid].flatMap((data) => [data, data?.source, data?.target].flat())];
}

async function holdsQuestionsOf(folder: string, file: string): Promise<boolean> {
  const above = await realpath(folder).catch(() => undefined);
  if (above === undefined) return false;
  const inside = relative(above, await realpath(file));
  return !inside.startsWith(".") && !isAbsolute(inside) && splitOf(inside.split(sep)) !== undefined;
}
