import { invalidData, isIterable } from "../../io/input.js";
import { firstBytes, firstRecord } from "./look-ahead.js";
import { isClozeRecord, isSpanRecord, MIXED } from "./records.js";

type Task = "span" | "cloze";

export const HEAD_BYTES = 1 << 16;

/**
 * Tells from the start of the data which kind of question it holds, and leaves all of it for the loader. Whatever is
 * not recognisably span is cloze, whose loader says what is wrong with it.
 */
export async function taskOf(source: unknown): Promise<Task> {
  if (typeof source === "string") return taskOfFile(source).catch(() => "cloze");
  if (!isIterable(source)) return "cloze";
  if (isPaths(source)) {
    const tasks: Task[] = [];
    for (const path of source) tasks.push(await taskOfFile(path));
    if (new Set(tasks).size === 1) return tasks[0];
    const [span, cloze] = [source[tasks.indexOf("span")], source[tasks.indexOf("cloze")]];
    throw invalidData(`${span} has questions with span answers, and ${cloze} does not. ${MIXED}`);
  }
  if (Array.isArray(source) && source.some(isSpanRecord) && source.some(isClozeRecord)) throw invalidData(MIXED);
  return isSpanRecord(await firstRecord(source as Iterable<unknown>)) ? "span" : "cloze";
}

export function isPaths(source: unknown): source is readonly string[] {
  return Array.isArray(source) && source.length > 0 && source.every((path) => typeof path === "string");
}

export function startsJson(head: string): boolean {
  return /^\s*(\{|\[\s*(\{|\]|$))/.test(head);
}

async function taskOfFile(path: string): Promise<Task> {
  const head = (await firstBytes(path, HEAD_BYTES)).toString("utf8", 0, HEAD_BYTES);
  if (!startsJson(head)) return "cloze";
  const isSpan = /"(context|paragraphs|data|answer_start)"\s*:/i.test(head) && !/"passage"\s*:/i.test(head);
  return isSpan ? "span" : "cloze";
}
