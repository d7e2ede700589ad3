import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  type ClozeRecord,
  loadQuestions,
  type PrepareOptions,
  prepare,
  prepareQuestions,
  type TextSource,
} from "../../src/index.js";
import { dynctx } from "../support/commands.js";
import { folderOf, SAVED_AS, scratch, toJsonLines } from "../support/files.js";

const TEXT = 'Zoë Adler met Omar in 東京, at a "café".\nLater, Adler wrote to Omar twice.\n';
const SUMMARY = ["Adler meets Omar .", "Nadia hears of Omar."];
const NAMES = { "@entity0": "Zoë Adler", "@entity1": "Omar" };
const FIRST = '@entity0 met @entity1 in 東 京 , at a " café " .';

const FROM_SUMMARY = {
  id: "a",
  passage: [FIRST, "later , @entity0 wrote to @entity1 twice ."],
  questions: [
    { id: "a-0", question: "@placeholder meets @entity1", answer: "@entity0" },
    { id: "a-1", question: "@entity0 meets @placeholder", answer: "@entity1" },
    { id: "a-2", question: "@entity2 hears of @placeholder", answer: "@entity1" },
  ],
  names: NAMES,
};
const FROM_TEXT = {
  id: "a-0",
  passage: [FIRST],
  questions: [
    { id: "a-0-0", question: "later , @placeholder wrote to @entity1 twice", answer: "@entity0" },
    { id: "a-0-1", question: "later , @entity0 wrote to @placeholder twice", answer: "@entity1" },
  ],
  names: NAMES,
};

const quoted = (cell: string): string => `"${cell.replaceAll('"', '""')}"`;
const table = (separator: string, ...header: string[]): string =>
  `${header.join(separator)}\n${[quoted(TEXT), quoted(SUMMARY.join("\n")), "a"].join(separator)}\n`;

async function recordsOf(source: TextSource, options?: PrepareOptions): Promise<ClozeRecord[]> {
  const records: ClozeRecord[] = [];
  for await (const record of prepareQuestions(source, options)) records.push(record);
  return records;
}

describe.each([
  ["a.txt", TEXT, FROM_TEXT],
  ["a.story", [TEXT, ...SUMMARY].join("\n\n@highlight\n\n"), FROM_SUMMARY],
  ["a.csv", table(",", "article", "highlights", "id"), FROM_SUMMARY],
  ["a.CSV", `Exported articles\n${table(";", "Text", "Summary", "ID")};;\n`, FROM_SUMMARY],
  ["a.tsv", table("\t", "body", "abstract", "id"), FROM_SUMMARY],
  ["b.tsv", `id\ttext\tsummary\na\t${quoted(TEXT)}\t${quoted(SUMMARY.join("\n"))}\n`, FROM_SUMMARY],
  ["b.csv", `"Title, short",id,text,summary,url\nT,a,${quoted(TEXT)},${quoted(SUMMARY.join("\n"))},u\n`, FROM_SUMMARY],
  ["a.jsonl", toJsonLines([{ id: "a", Text: TEXT, summary: SUMMARY }]), FROM_SUMMARY],
])("prepares %s", (name, text, expected) => {
  test.each(SAVED_AS)("saved %s", async (how, save) => {
    expect(await recordsOf(scratch(how === "gzipped" ? `${name}.gz` : name, save(text)))).toEqual([expected]);
  });
});

test("reads a table whose rows end in CR, with LF in its cells", async () => {
  const row = [quoted(TEXT), quoted(SUMMARY.join("\n")), "a"].join();
  const path = scratch("a.csv", `Articles\rtext,summary,id\r${`${row}\r`.repeat(200)}`);
  expect(await recordsOf(path)).toEqual(Array(200).fill(FROM_SUMMARY));
});

test("skips a broken link in a folder, unless it would be read", async () => {
  const folder = folderOf({ "a.txt": TEXT });
  symlinkSync("gone", join(folder, "latest"));
  expect(await recordsOf(folder)).toEqual([FROM_TEXT]);
  symlinkSync("gone", join(folder, "b.txt"));
  await expect(recordsOf(folder)).rejects.toThrow(`Cannot read ${join(folder, "b.txt")}`);
});

test("takes the columns that are named, or no summary", async () => {
  const path = scratch("a.csv", table(",", "Full Report", "text", "id"));
  expect(await recordsOf(path, { textColumn: "full report", summaryColumn: "text" })).toEqual([FROM_SUMMARY]);
  const summarised = scratch("a.csv", table(",", "text", "summary", "id"));
  expect(await recordsOf(summarised, { summaryColumn: "" })).toEqual([FROM_TEXT]);
});

test("with the entities given, makes questions from Japanese", async () => {
  const document = { text: "太郎は花子に会った。花子は本を読んだ。", entities: ["太郎", "花子"] };
  const records = await recordsOf([document]);
  expect(records[0].questions).toEqual([
    { id: "0-0-0", question: "@placeholder は 本 を 読 ん だ 。", answer: "@entity1" },
  ]);
  const path = scratch("a.csv", `id,text,who\n0,${document.text},太郎|花子\n`);
  expect(await recordsOf(path, { entitiesColumn: "who" })).toEqual(records);
});

test("cuts a long text into passages that hold their answers but not their questions", async () => {
  const text = Array.from({ length: 600 }, (_, day) => `On day ${day} we saw Omar with Nadia.`).join(" ");
  const records = await recordsOf([{ text }]);
  expect(records).toHaveLength(7);
  for (const { passage, questions } of records) {
    for (const { question, answer } of questions) {
      expect(passage).not.toContain(`${question.replace("@placeholder", answer as string)} .`);
    }
  }
  const { passages } = await loadQuestions(records);
  expect(passages.every(({ questions }) => questions.every(({ answer }) => answer >= 0))).toBe(true);
});

test.each<[string, string, string, PrepareOptions?]>([
  ["a.csv", "title,words\na,b\n", "Name the columns with textColumn"],
  ["a.csv", "text\nb\n", "no header row names these columns", { summaryColumn: "gist" }],
  ["a.csv", 'text,id\n"a\nb",1\nc,d,2\n', "a.csv:4: the header has 2 columns, and this row 3"],
  ["a.csv", 'text,id\r\n"a\r\nb",1\r\nc,d,2\r\n', "a.csv:4: the header has 2 columns"],
  ["a.csv", 'text,id\r"a\nb",1\rc,d,2\r', "a.csv:4: the header has 2 columns"],
  ["a.xlsx", "PK\x03\x04", "save it as CSV"],
  ["a.csv", 'text,id\na,1\n"b,2\nc,3\n', "a.csv:3: a quotation mark is out of place"],
  ["a.tsv", 'text\tid\na\t1\n"b\t2\nc "d" e\t3\n', "a.tsv:3: a quotation mark is out of place", { quoting: "quoted" }],
  ["a.jsonl", '{"text": ""}\n\n{"words": "a"}\n', "a.jsonl:3: no key is called article or text"],
  ["a.jsonl", '{"text": 1}\n', "a.jsonl:1: text: expected a string"],
  ["a.txt", "no names here . none at all .", "No question could be made"],
  ["a.txt", "\n", "No text was found"],
])("refuses %s with %j, and writes nothing", async (name, text, message, options) => {
  const out = scratch("out.jsonl");
  await expect(prepare(scratch(name, text), { ...options, out })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

test("the command reads folders and files, and replaces its output only with --force", async () => {
  const folder = folderOf({ "news/a.txt": TEXT, "b.txt": "Nothing here.", "photo.jpg": "\xff" });
  const out = join(folder, "out.jsonl.gz");
  const inputs = [folder, scratch("c.csv", table(",", "text", "summary", "id"))];
  const run = (...args: string[]) => dynctx("prepare", ...inputs, "--out", out, ...args);
  expect(JSON.parse(run("--json").stdout)).toEqual({
    documents: 3,
    unused: 1,
    skippedFiles: 1,
    passages: 2,
    questions: 5,
  });
  expect((await loadQuestions(out)).questionCount).toBe(5);
  const written = readFileSync(out);
  expect(run()).toMatchObject({ status: 1, stderr: expect.stringContaining("--force") });
  expect(run("--force").status).toBe(0);
  expect(readFileSync(out)).toEqual(written);
});

test.each([
  ["a.csv", "context,question,answer\nAnn met Bo. Ann left Bo.,Who left?,Ann\n"],
  ["a.jsonl", toJsonLines([{ context: TEXT, question: "Who?", answers: { text: ["Omar"] } }])],
])("says that training takes the labelled questions of %s as they are", async (name, contents) => {
  for (const source of [scratch(name, contents), folderOf({ [name]: contents })]) {
    await expect(recordsOf(source, { textColumn: "context" })).rejects.toThrow("Training takes this file as it is");
  }
});

test("a huge document is refused before it is all read, and a long one can be aborted midway", async () => {
  const text = "a. ".repeat(5_000_000);
  await expect(recordsOf([{ text }])).rejects.toThrow("No question could be made");
  await expect(recordsOf([{ text, summary: "Ann" }])).rejects.toThrow("100,000 tokens in a passage");
  const long = recordsOf([{ text: TEXT.repeat(200_000) }], { signal: AbortSignal.timeout(20) });
  await expect(long).rejects.toMatchObject({ code: "ABORTED" });
});
