import { stat } from "node:fs/promises";
import { endingOf } from "../../io/files.js";
import { invalidData, isIterable } from "../../io/input.js";
import type { Layout } from "../../io/table.js";
import { firstBytes, firstRecord } from "./look-ahead.js";
import { isClozeRecord, isSpanRecord, MIXED } from "./records.js";
import { QUESTION_TABLE } from "./tables.js";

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

/** Whether a file holds questions of either kind with their answers. A pipe is not looked at. */
export async function holdsLabelledQuestions(path: string): Promise<boolean> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  const head = await headOf(path);
  if (startsJson(head)) {
    const has = (key: string): boolean => new RegExp(`"${key}"\\s*:`, "i").test(head);
    return (has("context") || (has("passage") && has("questions"))) && has("question") && has("answers?");
  }
  const { answer = [], answers = [] } = QUESTION_TABLE.optional ?? {};
  return hasColumns(head, { needed: { ...QUESTION_TABLE.needed, answer: [...answer, ...answers] } });
}

async function taskOfFile(path: string): Promise<Task> {
  const head = await headOf(path);
  const isSpan = startsJson(head)
    ? /"(context|paragraphs|data|answer_start)"\s*:/i.test(head) && !/"passage"\s*:/i.test(head)
    : isNamedTable(path, head) || (await hasColumns(head, QUESTION_TABLE));
  return isSpan ? "span" : "cloze";
}

/** No cloze format is a table, so the table's reader is the one to say which columns are missing. */
function isNamedTable(path: string, head: string): boolean {
  return [".csv", ".tsv"].includes(endingOf(path)) && !/@placeholder|XXXXX/i.test(head);
}

async function headOf(path: string): Promise<string> {
  return new TextDecoder().decode((await firstBytes(path, HEAD_BYTES)).subarray(0, HEAD_BYTES));
}

async function hasColumns(head: string, layout: Layout<string, string>): Promise<boolean> {
  if (!/question|query/i.test(head)) return false; // spares loading the table reader
  const { hasHeader } = await import("../../io/table.js");
  return hasHeader(head.split("\n"), layout);
}
