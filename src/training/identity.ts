// What makes two runs the same run, by the names of their options.

import { createHash } from "node:crypto";
import { z } from "zod";
import { optionError } from "../options.js";
import { giveTurn, isOverdue } from "../turns.js";

/** Everything about an input that training depends on. */
export type Contents = Iterable<string | Int32Array | Float32Array>;

export const identitySchema = z.object({
  options: z.record(z.string(), z.unknown()),
  digests: z.record(z.string(), z.string()),
  /** Whether validation data was taken from the training data. It is not compared: a resumed run follows it. */
  setAside: z.boolean().optional(),
});
export type Identity = z.infer<typeof identitySchema>;

export async function identify(options: object, inputs: Record<string, Contents | undefined>): Promise<Identity> {
  const digests: Identity["digests"] = {};
  for (const [name, contents] of Object.entries(inputs)) if (contents) digests[name] = await digest(contents);
  return { options: { ...options }, digests };
}

export function checkSameRun(saved: Identity, given: Identity, checkpoint: string): void {
  const option = firstDifference(saved.options, given.options);
  if (option) {
    const [then, now] = [saved, given].map(({ options }) => options[option] ?? "none");
    throw optionError(option, `the run in ${checkpoint} has ${then}, not ${now}. Resuming needs the same options.`);
  }
  const input = firstDifference(saved.digests, given.digests);
  if (input)
    throw optionError(input, `it differs from that of the run in ${checkpoint}. Resuming needs the same data.`);
}

function firstDifference(a: Record<string, unknown>, b: Record<string, unknown>): string | undefined {
  return Object.keys({ ...a, ...b }).find((name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]));
}

async function digest(contents: Contents): Promise<string> {
  const hash = createHash("sha256");
  for (const part of contents) {
    hash.update(`${part.length}:`).update(part);
    if (isOverdue()) await giveTurn();
  }
  return hash.digest("hex");
}
