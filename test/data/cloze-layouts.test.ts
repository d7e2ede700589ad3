import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { create } from "tar";
import { describe, expect, test } from "vitest";
import { loadForTraining } from "../../src/data/cloze/load.js";
import { type ClozeRecord, type ClozeSource, LIMITS, loadQuestions, loadReader } from "../../src/index.js";
import { fixture, folderOf, SAVED_AS, scratch, toJsonLines } from "../support/files.js";

const CAFE = "@entity0 met @entity1 at the café . @entity1 left for 東京 .";
/** The third has the first's passage under other numbers. */
const ITEMS = [
  { passage: CAFE, question: "@placeholder met @entity1", answer: "@entity0" },
  { passage: "@entity0 saw @entity1 .", question: "@entity0 saw @placeholder", answer: "@entity1" },
  { passage: CAFE.replaceAll("@entity1", "@entity7"), question: "@placeholder left", answer: "@entity7" },
];
type Item = (typeof ITEMS)[number];

const record = ({ passage, ...question }: Item): ClozeRecord => ({ passage, questions: [question] });
const RECORDS = ITEMS.map(record);
const questionFile = ({ passage, question, answer }: Item, names = "@entity0:Zoë\n@entity1:Star Wars: IV"): string =>
  `http://example.com/a\n\n${passage}\n\n${question}\n\n${answer}\n\n${names}\n`;
const stanford = (items: Item[]): string =>
  items.map(({ passage, question, answer }) => `${question}\n${answer}\n${passage}\n\n`).join("");
const book = (items: Item[]): string =>
  items
    .map(({ passage, question, answer }) => {
      const lines = [...passage.split(/(?<=\.) /), `${question}\t${answer}\t\t@entity7|@entity1||@entity0`];
      return `${lines.map((line, at) => `${at + 1} ${line}\n`).join("")}\n`;
    })
    .join("")
    .replaceAll("@placeholder", "XXXXX")
    .replaceAll("@entity", "Name");
const questionFiles = (folder: string, items: Item[], save = (text: string): string | Buffer => text) =>
  Object.fromEntries(items.map((item, at) => [`${folder}q${at}.question`, save(questionFile(item))]));

function archiveOf(files: Record<string, string | Buffer>, gzip = true): string {
  const file = scratch("download");
  create({ file, gzip, sync: true, cwd: folderOf(files) }, Object.keys(files));
  return file;
}

/** What a model sees, whatever the markers and ids. */
async function seen(source: ClozeSource) {
  const { passages, lexicon } = await loadQuestions(source);
  const spell = (tokens: Int32Array) => Array.from(tokens, (id) => lexicon.spellings[id]?.normalize() ?? id).join(" ");
  return passages.map(({ tokens, questions }) => [
    spell(tokens),
    questions.map((question) => [spell(question.tokens), question.answer, question.place]),
  ]);
}

describe.each<[string, (save: (text: string) => string | Buffer) => string]>([
  ["JSON Lines", (save) => scratch("data", save(toJsonLines(RECORDS)))],
  ["the Stanford layout", (save) => scratch("data", save(stanford(ITEMS)))],
  ["the Children's Book Test", (save) => scratch("data", save(book(ITEMS)))],
  ["a folder of .question files", (save) => folderOf(questionFiles("", ITEMS, save))],
  ["a .tgz", (save) => archiveOf(questionFiles("cnn/questions/test/", ITEMS, save))],
  ["a .tar", (save) => archiveOf(questionFiles(`${"long".repeat(40)}/`, ITEMS, save), false)],
])("%s reads as the records do", (_, write) => {
  test.each(SAVED_AS)("saved %s", async (_, save) => {
    expect(await seen(write(save))).toEqual(await seen(RECORDS));
  });
});

test("a carriage return ends a line in a file without line feeds", async () => {
  expect(await seen(scratch("data", book(ITEMS).replaceAll("\n", "\r")))).toEqual(await seen(RECORDS));
});

test("passages that are equal after renumbering are kept once, and answered in order under their own markers", async () => {
  const folder = folderOf({ ...questionFiles("", ITEMS), "q2.question": questionFile(ITEMS[2], "@entity7:Ann") });
  expect((await loadQuestions(folder)).counts).toEqual({ name: folder, questions: 3, passages: 2 });
  const reader = await loadReader(fixture("reader-format-1.safetensors"), { device: "cpu", threads: 1 });
  const answers = await reader.answer(folder, { batch: 1 });
  const [alone] = await reader.answer(join(folder, "q2.question"));
  await reader.dispose();
  expect(answers.map(({ id }) => id)).toEqual(["q0", "q1", "q2"]);
  const names = answers.map(({ candidates }) => Object.fromEntries(candidates.map((one) => [one.entity, one.name])));
  expect(names[0]).toEqual({ "@entity0": "Zoë", "@entity1": "Star Wars: IV" });
  expect(names[2]).toStrictEqual({ "@entity0": undefined, "@entity7": "Ann" });
  expect(answers[2].answer).toBe(alone.answer);
  expect(answers[2].candidates[0].probability).toBeCloseTo(alone.candidates[0].probability, 5);
});

test("a repeated passage starts afresh where its questions would pass the limit", async () => {
  const { passages } = await loadQuestions(Array(LIMITS.passageQuestions + 2).fill(RECORDS[0]));
  expect(passages.map(({ questions }) => questions.length)).toEqual([LIMITS.passageQuestions, 2]);
});

test("the Children's Book Test's candidates become the entities, in any case", async () => {
  const path = scratch("cbt.txt", "1 The Queen fed the cat .\n2 the XXXXX left\tqueen\t\tcat|queen|dog\n");
  const [{ names, questions }] = (await loadQuestions(path)).passages;
  expect([names, questions[0].answer]).toEqual([["queen", "cat"], 0]);
});

describe("of a download's three splits", () => {
  const [training, validation, testing] = [ITEMS, ITEMS.slice(1), ITEMS.slice(2)];
  const cnn = {
    ...questionFiles("cnn/questions/test/", testing),
    ...questionFiles("cnn/questions/training/", training),
    ...questionFiles("cnn/questions/validation/", validation),
    "cnn/questions/test/._q0.question": "\0\x05",
    "cnn/README.txt": "About",
  };
  const cbt = {
    "CBTest/data/cbtest_NE_train.txt": book(training),
    "CBTest/data/cbtest_NE_valid_2000ex.txt": book(validation),
    "CBTest/data/cbtest_NE_test_2500ex.txt": book(testing),
    "CBTest/data/cbtest_CN_train.txt": book(training),
    "CBTest/data/cbt_train.txt": "Once upon a time",
  };
  const layout = { "train.txt": stanford(training), "dev.txt": stanford(validation), "test.txt": stanford(testing) };

  test.each([
    ["CNN QA", () => archiveOf(cnn)],
    ["CNN QA unpacked", () => folderOf(cnn)],
    ["the Children's Book Test", () => archiveOf(cbt)],
    ["Stanford's", () => archiveOf(layout)],
  ])("training takes two and evaluating the third: %s", async (_, write) => {
    const path = write();
    const { set, valid } = await loadForTraining(path);
    const sets = [set, valid, await loadQuestions(path), await loadQuestions(path, { split: "validation" })];
    expect(sets.map((one) => one?.questionCount)).toEqual([3, 2, 1, 2]);
    expect(set.name).toBe(`the training split of ${path}`);
  });

  test("a lone one is taken for any use, but never validates itself", async () => {
    const { set, valid } = await loadForTraining(archiveOf(questionFiles("validation/", validation)));
    expect([set.questionCount, valid]).toEqual([2, undefined]);
  });

  test("a missing one is not replaced by another", async () => {
    const path = folderOf({ "train.txt": stanford(training), "dev.txt": stanford(validation) });
    await expect(loadQuestions(path)).rejects.toThrow("has no test split, only validation and training");
  });
});

describe("refuses", () => {
  test.each([
    ["plain text", "Once upon a time\n", ":1: this line does not start JSON Lines"],
    ["a question without its answer", stanford(ITEMS).replace("@entity0\n", ""), ":2: expected an answer"],
    ["a question without its passage", `${stanford(ITEMS)}@placeholder left\n@entity1\n`, ":14: the file ends inside"],
    ["a missing line of a book", book(ITEMS).replace(/^2 .*\n/m, ""), ":2: expected line number 2"],
    ["a book without candidates", "1 a .\n2 XXXXX .\ta\n", ":2: the answer or the candidates are missing"],
    ["a .question file cut short", `http://example.com\n\n${CAFE}\n`, ":3: the file ends too soon"],
    ["a zip file", "PK\x03\x04", ": this is a zip file"],
    ["gzip cut short", gzipSync(stanford(ITEMS)).subarray(0, -12), ": the gzip data is damaged or cut short"],
  ])("%s", async (_, contents, message) => {
    const path = scratch("data", contents);
    await expect(loadQuestions(path)).rejects.toThrow(path + message);
  });

  test("an archive cut short, even between two files", async () => {
    const whole = readFileSync(archiveOf(questionFiles("", ITEMS), false));
    await expect(loadQuestions(scratch("a.tar", whole.subarray(0, 2048)))).rejects.toThrow("damaged or cut short");
  });

  test("a fault in an archive, by the file inside it", async () => {
    const path = archiveOf({ ...questionFiles("cnn/", ITEMS), "cnn/q1.question": questionFile(ITEMS[1], "Zoë") });
    await expect(loadQuestions(path)).rejects.toThrow(`${path}/cnn/q1.question:9: expected a name`);
  });

  test("a folder of other things", async () => {
    await expect(loadQuestions(folderOf({ "notes.txt": "x" }))).rejects.toThrow("it has no .question files");
  });

  test("a file that unpacks to far more than text would", async () => {
    const member = gzipSync(`${" ".repeat(2 ** 20)}\n`);
    const path = scratch("bomb.gz", Buffer.concat(Array(200).fill(member)));
    await expect(loadQuestions(path)).rejects.toThrow("times its packed size");
  });
});
