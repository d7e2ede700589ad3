import { describe, expect, test } from "vitest";
import { Lexicon } from "../../src/data/cloze/lexicon.js";
import { splitSentences } from "../../src/data/cloze/sentences.js";
import { Vocabulary } from "../../src/data/cloze/vocabulary.js";
import { type ClozeSource, LIMITS, loadQuestions } from "../../src/index.js";
import { rowsOf, splitIntoBatches } from "../../src/reader/cloze/batching.js";
import { stories } from "../support/examples.js";
import { scratch, toJsonLines } from "../support/files.js";

const GOOD = {
  passage: ["@entity4 met @entity2 at the café .", "東京 was @entity2 's home ."],
  questions: [{ question: "@entity9 met @placeholder", answer: "@entity2", candidates: ["@entity2", "@entity4"] }],
  names: { "@entity2": "Zoë", "@entity4": null },
};
const CLEAN = toJsonLines([GOOD, GOOD]);

/** All that a model would see of some data. */
async function contentsOf(source: ClozeSource) {
  const set = await loadQuestions(source);
  const vocabulary = await Vocabulary.of(set, 1);
  const rows = await vocabulary.rowsOf(set.lexicon);
  const spell = (tokens: Int32Array): string =>
    Array.from(tokens, (token) => (token < 0 ? `#${~token}` : vocabulary.tokens[rows[token]])).join(" ");
  return set.passages.map(({ tokens, entities, names, questions }) => ({
    text: spell(tokens),
    entities,
    names,
    questions: questions.map((question) => ({ ...question, tokens: spell(question.tokens) })),
  }));
}

const withQuestion = (question: object): object => ({ ...GOOD, questions: [{ ...GOOD.questions[0], ...question }] });

test("ranks entities by first mention, and a question's new ones after them", async () => {
  expect(await contentsOf([GOOD])).toEqual([
    {
      text: "<bos> #0 met #1 at the café . <eos> <bos> 東京 was #1 's home . <eos>",
      entities: ["@entity4", "@entity2"],
      names: [undefined, "Zoë"],
      questions: [
        {
          id: "0-0",
          place: 0,
          tokens: "<bos> #2 met @placeholder <eos>",
          blank: 3,
          candidates: Int32Array.of(1, 0),
          hasAnswer: true,
          answer: 0,
        },
      ],
    },
  ]);
});

test.each<[string, string]>([
  ["a BOM", `\ufeff${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["empty rows", `\n \n${CLEAN.replaceAll("\n", "\n\t\r\n\n")}`],
  ["no final newline", CLEAN.trimEnd()],
  ["odd white space", CLEAN.replaceAll(" ", "\u00a0 \\t\u3000").replaceAll('"@entity2"', '" @entity2 "')],
  ["capitals", CLEAN.toUpperCase().replaceAll("ZOË", "Zoë").replaceAll("NULL", "null")],
  ["decomposed accents", CLEAN.replaceAll("café", "café".normalize("NFD"))],
  ["a passage as one string", CLEAN.replace(/\["(@entity4 met.*?)","(.*?)"\]/g, '"$1 $2"')],
  ["null ids and other keys", CLEAN.replace(/"(passage|question)"/g, '"id":null,"source":1,$&')],
])("a file with %s reads as the clean one", async (_, text) => {
  expect(text).not.toBe(CLEAN);
  expect(await contentsOf(scratch("data.jsonl", text))).toEqual(await contentsOf([GOOD, GOOD]));
});

test("reads lines and characters that straddle the stream's chunks", async () => {
  const long = { ...GOOD, passage: Array(3000).fill(`@entity2 ${"東京".repeat(40)}`) };
  const records = [GOOD, long, GOOD];
  expect(await contentsOf(scratch("data.jsonl", toJsonLines(records)))).toEqual(await contentsOf(records));
});

test("the lexicon gives each of many spellings one id", () => {
  const words = Array.from({ length: 20_000 }, (_, at) => at.toString(36));
  const lexicon = new Lexicon();
  const ids = lexicon.tokenize(words.join(" "));
  expect(ids.map((id) => lexicon.spellings[id])).toEqual(words);
  expect(lexicon.tokenize(words.toReversed().join(" "))).toEqual(ids.toReversed());
});

test("splits sentences after a stop, taking a closing quote along", () => {
  const sentences = ["it is 3.5 , dr. no said .", '" why ? "', '" go !', 'now . "', "and then"];
  const lexicon = new Lexicon();
  const found = splitSentences(lexicon.tokenize(sentences.join(" ")), lexicon.spellings);
  expect(found).toEqual(sentences.map((sentence) => lexicon.tokenize(sentence)));
});

test("the vocabulary keeps frequent words, whatever their case, and no word twice", async () => {
  const set = await loadQuestions([{ passage: "The cat <unk> <unk> the @Entity1 THE cat dog", questions: [] }]);
  const vocabulary = await Vocabulary.of(set, 2);
  expect(vocabulary.tokens.slice(4 + vocabulary.slots.length)).toEqual(["the", "cat"]);
  expect(vocabulary.tokens[(await vocabulary.rowsOf(set.lexicon))[set.lexicon.spellings.indexOf("dog")]]).toBe("<unk>");
});

test("a batch takes whole passages until it has enough questions, or too many rows", async () => {
  const { passages } = await loadQuestions(stories(5));
  const sizes = (size: number, rows?: number): number[] =>
    Array.from(
      splitIntoBatches(passages, size, { most: rows ?? Number.POSITIVE_INFINITY, costOf: rowsOf }),
      ({ length }) => length,
    );
  expect(passages[0].questions).toHaveLength(9);
  expect([sizes(10), sizes(9), sizes(100), sizes(100, 250)]).toEqual([[2, 2, 1], [1, 1, 1, 1, 1], [5], [2, 2, 1]]);
});

describe("names the file, the line and the fault of", () => {
  const markers = Array.from({ length: LIMITS.passageEntities + 1 }, (_, at) => `@entity${at}`);

  test.each<[string, object | string, string]>([
    ["broken JSON", '{"passage": ', "invalid JSON"],
    ["a list of records", [GOOD], "expected object"],
    ["a missing passage", { questions: [] }, "passage: expected a string or a list"],
    ["a wrong type", withQuestion({ answer: 2 }), "questions.0.answer: expected string"],
    ["no blank", withQuestion({ id: "q", question: "who left ?" }), 'question "q" has no blank'],
    ["two blanks", withQuestion({ question: "@placeholder met @placeholder" }), "more than one blank"],
    ["a marker joined to text", { ...GOOD, passage: "@entity1's dog" }, "Put spaces around markers"],
    ["a name as a candidate", withQuestion({ candidates: ["zoë"] }), 'has the candidate "zoë"'],
    ["a long line", "x".repeat(LIMITS.lineBytes + 1), "bytes in a line"],
    ["a long sentence", { ...GOOD, passage: "a ".repeat(LIMITS.sentenceTokens + 1) }, "tokens in a sentence"],
    ["a long passage", { ...GOOD, passage: ". ".repeat(LIMITS.passageTokens + 1) }, "tokens in a passage"],
    ["too much attention", { passage: markers.slice(1), questions: Array(51).fill(GOOD.questions[0]) }, "times entity"],
    ["too many entities", { ...GOOD, passage: markers }, "entities in a passage"],
    [
      "too many questions",
      { ...GOOD, questions: Array(LIMITS.passageQuestions + 1).fill(GOOD.questions[0]) },
      "questions on",
    ],
  ])("%s", async (_, bad, fault) => {
    const path = scratch("data.jsonl", `${CLEAN}\n${typeof bad === "string" ? bad : JSON.stringify(bad)}\n${CLEAN}`);
    const error = await loadQuestions(path).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "INVALID_DATA", message: expect.stringContaining(`${path}:4: `) });
    expect(error.message).toContain(fault);
  });

  test("another encoding", async () => {
    const path = scratch("data.jsonl", Buffer.from(`\ufeff${CLEAN}`, "utf16le"));
    await expect(loadQuestions(path)).rejects.toThrow(`${path}:1: this is not UTF-8`);
  });

  test("a record in memory", async () => {
    const bad = { passage: "", questions: [{ question: "" }] };
    await expect(loadQuestions([GOOD, bad])).rejects.toThrow(/^record 2: .* no blank/);
  });
});
