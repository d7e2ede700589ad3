import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { loadQuestions } from "../../src/data/cloze/load.js";
import { jsonItems } from "../../src/data/questions/json-items.js";
import { loadSpanQuestions, taskOf } from "../../src/data/questions/load.js";
import { SAVED_AS, scratch, toJsonLines } from "../support/files.js";

const CONTEXT = '😀 Ida Berg sailed the "Tern" {twice} to Oslo.';
const ASKED = [
  { id: "a", question: "Who sailed?", text: ["Ida Berg"], answer_start: [2] },
  { id: "b", question: "Who sank?", text: [], answer_start: [] },
];
const ROWS = ASKED.map(({ id, question, ...answers }) => ({ id, context: CONTEXT, question, answers }));
const qas = ASKED.map(({ id, question, text, answer_start }) => ({
  id,
  question,
  answers: text.map((one, at) => ({ text: one, answer_start: answer_start[at] })),
}));
const SQUAD = { version: "v2.0", data: [{ title: "Tern", paragraphs: [{ context: CONTEXT, qas }] }], notes: [{}] };
const PASSAGE = {
  context: CONTEXT,
  article: 0,
  questions: [
    { id: "a", question: "Who sailed?", answers: [{ text: "Ida Berg", start: 3 }], labelled: true, place: 0 },
    { id: "b", question: "Who sank?", answers: [], labelled: true, place: 1 },
  ],
};
const CELL = `"${CONTEXT.replaceAll('"', '""')}"`;
const CLOZE = { passage: "@entity0 sails .", questions: [{ question: "@placeholder sails" }], context: "sea" };

describe.each([
  ["squad.json", JSON.stringify(SQUAD)],
  ["pretty.json", JSON.stringify(SQUAD, null, 2)],
  ["rows.jsonl", toJsonLines(ROWS)],
  ["list.json", JSON.stringify(ROWS, null, 1)],
  ["rows-under-data.json", JSON.stringify({ data: ROWS })],
  ["plain.csv", `My questions\nQuestion;Answer;Passage;ID\nWho sailed?;Ida Berg;${CELL};a\nWho sank?;;${CELL};b\n`],
  [
    "offsets.tsv",
    `id\tcontext\tquestion\tanswer_text\tanswer_start\na\t${CONTEXT}\tWho sailed?\tIda Berg\t2.0\nb\t${CONTEXT}\tWho sank?\t\t-1\n`,
  ],
  [
    "pandas.csv",
    `id,context,question,answers
a,${CELL},Who sailed?,"{'text': array(['Ida Berg'], dtype=object), 'answer_start': array([2], dtype=int32)}"
b,${CELL},Who sank?,"{'text': [], 'answer_start': []}"\n`,
  ],
])("%s", (name, text) => {
  test.each(SAVED_AS)("is read when saved %s", async (_, save) => {
    const path = scratch(name, save(text));
    expect(await taskOf(path)).toBe("span");
    expect(await loadSpanQuestions(path)).toEqual({ name: path, passages: [PASSAGE], questionCount: 2, misplaced: 0 });
  });
});

test("JSON is cut alike wherever its chunks end", async () => {
  const articles = [...SQUAD.data, { title: 'ends in \\ and "] \\' }];
  const bytes = Buffer.from(JSON.stringify({ ...SQUAD, data: articles }));
  for (const size of [1, 2, 3, 7]) {
    const chunks = async function* () {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    };
    const values: unknown[] = [];
    for await (const items of jsonItems("a.json", chunks())) values.push(...items.map(({ value }) => value));
    expect(values).toEqual(articles);
  }
});

test("reads one line that is longer than other files' may be", async () => {
  const paragraphs = [{ context: `${CONTEXT}${" so".repeat(6_000_000)}`, qas }];
  const set = await loadSpanQuestions(scratch("a.json", JSON.stringify({ data: [{ paragraphs }] })));
  expect(set.questionCount).toBe(2);
});

test("mixes files, joins equal contexts, numbers articles, and counts answers that are not there", async () => {
  const table = `context,question,answer\nBo ran.,Who?,Al\nBo ran.,Who?,Bo\n${CELL},Where to?,Oslo\n`;
  const unlabelled = toJsonLines([{ context: "Cy hid.", question: "Who?" }]);
  const set = await loadSpanQuestions([
    scratch("a.json", JSON.stringify(SQUAD)),
    scratch("b.csv", table),
    scratch("c.jsonl", unlabelled),
  ]);
  expect(set).toMatchObject({ questionCount: 5, misplaced: 1 });
  expect(set.passages).toMatchObject([
    { article: 0, questions: [{ place: 0 }, { place: 1 }, { id: 5, place: 3 }] },
    { article: 1, questions: [{ id: 4, place: 2 }] },
    { article: 2, questions: [{ labelled: false }] },
  ]);
});

test.each([
  ["code points", "😀😀😀 ab ab", "ab", 7, "ab", 10],
  ["UTF-16 units", "😀😀 ab ab", "ab", 5, "ab", 5],
  ["a stray space", "ab cd ab", " ab ", 5, "ab", 6],
  ["an offset from before CRLF", "ab\r\nx\r\nab", "ab", 5, "ab", 7],
  ["another line end and case", "see New\r\nYork", "new\nYork", 4, "New\r\nYork", 4],
  ["plain marks for typographic ones", "At “Bo’s” 9–5 bar", `"Bo's" 9-5`, 3, "“Bo’s” 9–5", 3],
  ["composed accents for decomposed ones", "Ine\u0301s hid", "In\u00e9s", 0, "Ine\u0301s", 0],
  ["decomposed accents for composed ones", "In\u00e9s hid", "Ine\u0301s", undefined, "In\u00e9s", 0],
  ["no offset, at word boundaries", "The party sold art.", "art", undefined, "art", 15],
  [
    "no offset, near the question's words",
    `In 1990 it rained.${" So.".repeat(30)} In 1990 the mill closed.`,
    "1990",
    undefined,
    "1990",
    142,
  ],
])("places an answer given with %s", async (_, context, answer, answer_start, text, start) => {
  const set = await loadSpanQuestions([{ context, question: "When was the mill closed?", answer, answer_start }]);
  expect(set.passages[0].questions[0].answers).toEqual([{ text, start }]);
});

test("reads an offset with a thousands separator", async () => {
  const set = await loadSpanQuestions(
    scratch("a.csv", `context,question,answer,start\n${"ab ".repeat(400)},Who?,ab,"1,023"\n`),
  );
  expect(set.passages[0].questions[0].answers).toEqual([{ text: "ab", start: 1023 }]);
});

test("a table without the columns of questions is told which it lacks", async () => {
  const table = scratch("a.csv", "Kontext,Frage\nBo lief.,Wer lief?\n");
  expect(await taskOf(table)).toBe("span");
  await expect(loadSpanQuestions(table)).rejects.toThrow("no header row names these columns: context");
  expect(await taskOf(scratch("a.tsv", "@placeholder ran\n@entity0\n@entity0 ran .\n"))).toBe("cloze");
});

const ROW = JSON.stringify(ROWS[0]);

test.each([
  ["a.jsonl", `${ROW}\n{"context": "a" "question": "b"}\n`, "a.jsonl:2:16: invalid JSON"],
  ["a.jsonl", `${ROW}\n{"context": "a"\n${ROW}\n`, "a.jsonl:2:16: invalid JSON"],
  [
    "a.json",
    `[\n${ROW},\n{"context": "some words",\n"question": oops, "id": "some more"}]`,
    "a.json:4:12: invalid JSON",
  ],
  ["a.json", `[${ROW}\n${ROW}]`, "a.json:2: invalid JSON (expected , or ])"],
  ["a.json", `{"data": [${ROW},`, "the file ends too soon"],
  ["a.json", '{"data": []}', "No questions in"],
  ["a.jsonl", `${ROW}\n{"context": " ", "question": "b", "id": 7}`, "a.jsonl:2: the context is empty (id 7)"],
  ["a.csv", "context,question\na,b\nc,\n", "a.csv:3: the question is empty"],
  ["a.csv", "context,question,answer,start\na,b,a,first\n", "a.csv:2: the answer's offset is not a number"],
  ["a.jsonl", toJsonLines([ROWS[0], { ...CLOZE, context: undefined }]), "a.jsonl:2: this is a cloze question"],
])("refuses %s: %j", async (name, text, message) => {
  await expect(loadSpanQuestions(scratch(name, text))).rejects.toThrow(message);
});

test("anything that is not recognisably span is cloze, and the two do not mix", async () => {
  const cloze = scratch("a.jsonl", toJsonLines([CLOZE]));
  for (const source of [cloze, [CLOZE], scratch("a.txt", "a question, in context"), scratch("absent"), [], 7])
    expect(await taskOf(source)).toBe("cloze");
  await expect(taskOf([cloze, scratch("b.jsonl", ROW)])).rejects.toThrow("cannot be mixed");
  await expect(taskOf([CLOZE, ...ROWS])).rejects.toThrow("cannot be mixed");
});

test("a look at a generator leaves all its records", async () => {
  const rows = ROWS.values();
  expect([await taskOf(rows), await taskOf(rows)]).toEqual(["span", "span"]);
  expect((await loadSpanQuestions(rows)).passages).toEqual([PASSAGE]);
});

test.skipIf(process.platform === "win32")("a look at a pipe leaves all its bytes", async () => {
  const pipe = scratch("pipe");
  execFileSync("mkfifo", [pipe]);
  const written = writeFile(pipe, toJsonLines(ROWS).repeat(2000));
  expect(await taskOf(pipe)).toBe("span");
  expect((await loadSpanQuestions(pipe)).questionCount).toBe(4000);
  await written;
});

test("an abort ends the wait for a silent source", async () => {
  const silent = { [Symbol.asyncIterator]: () => ({ next: () => new Promise<never>(() => {}) }) };
  await expect(loadSpanQuestions(silent, { signal: AbortSignal.timeout(1) })).rejects.toMatchObject({
    code: "ABORTED",
  });
});

test.skipIf(process.platform === "win32")("a look leaves all cloze questions for their loader too", async () => {
  const pipe = scratch("pipe");
  execFileSync("mkfifo", [pipe]);
  const written = writeFile(pipe, toJsonLines([CLOZE, CLOZE]));
  for (const source of [pipe, [CLOZE, CLOZE].values()]) {
    expect(await taskOf(source)).toBe("cloze");
    expect((await loadQuestions(source)).questionCount).toBe(2);
  }
  await written;
});
