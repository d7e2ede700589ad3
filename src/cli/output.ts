// Results go to standard output, and everything else to standard error.

import { once } from "node:events";
import type { DeviceChoice, Familiarity, SetCounts, VectorCoverage } from "../index.js";
import { percent } from "../report/markup.js";

/** Resolves when standard output can take more. */
export async function print(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
}

export function note(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function noteDevice({ backend, name, precision, threads, reason }: DeviceChoice): void {
  const details = backend === "cpu" ? [name, precision, counted(threads, "thread")] : [name, precision];
  note(`Device: ${backend} (${details.join(", ")}). ${reason}`);
}

export function noteCounts({ name, questions, passages }: SetCounts): void {
  note(`Read ${counted(questions, "question")} on ${counted(passages, "passage")} from ${name}.`);
}

export function noteCoverage({ entries, words, found, recased }: VectorCoverage): void {
  const covered = `${found.toLocaleString("en")} of ${counted(words, "word")} (${percent(found / words)})`;
  note(`The file's ${counted(entries, "vector")} cover ${covered}, ${recased.toLocaleString("en")} in another case.`);
}

export function noteUnknown({ mostlyUnknown, unknownShare }: Familiarity): void {
  if (!mostlyUnknown) return;
  note(`The model does not know ${percent(unknownShare)} of the words. One trained on such text would answer better.`);
}

export function counted(count: number, noun: string): string {
  const whole = Math.round(count);
  return `${whole.toLocaleString("en")} ${noun}${whole === 1 ? "" : "s"}`;
}
