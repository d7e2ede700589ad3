// Results go to standard output, and everything else to standard error.

import { once } from "node:events";
import { printable } from "../errors.js";
import type { DeviceChoice, Familiarity, SetCounts, VectorCoverage } from "../index.js";
import { percent } from "../report/markup.js";

export const EXIT = { failure: 1, usage: 2, gate: 3 };

let isClosed = false;

/** A reader that has seen enough, such as `head`, is no failure, and no lost note stops any work. */
export function watchOutputs(program: string): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (!isClosed && error.code !== "EPIPE") {
      note(`${program}: Cannot write the results: ${error.message}.`);
      process.exitCode = EXIT.failure;
    }
    isClosed = true;
  });
}

/** Resolves when standard output can take more. With nobody left to read the results, the command ends. */
export async function print(line: string): Promise<void> {
  if (isClosed) process.exit();
  if (!report(line)) await once(process.stdout, "drain").catch(() => {});
}

/** For work that goes on whether or not anybody reads this, since its results are files. */
export function report(line: string): boolean {
  return isClosed || process.stdout.write(`${process.stdout.isTTY ? printable(line) : line}\n`);
}

export function note(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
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
