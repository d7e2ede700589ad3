import { expect, test } from "vitest";
import { loadSpanQuestions, type SpanSource } from "../../../src/data/questions/load.js";
import { Random } from "../../../src/random.js";
import { type Example, labelledIn, Variations } from "../../../src/reader/span/examples.js";
import { questionWords, tokenize } from "../../../src/reader/span/tokens.js";
import { inWindows } from "../../../src/reader/span/windows.js";
import { SPECIAL_WORDS, type Word, WordList } from "../../../src/reader/span/words.js";
import { moves } from "../../support/span-examples.js";

const LIST = new WordList(SPECIAL_WORDS);
const spelled = (words: readonly Word[]) => words.map(({ spelling }) => spelling).join(" ");
const answerOf = (words: readonly Word[], answer: Example["answer"]) =>
  answer && spelled(words.slice(answer.first, answer.last + 1));
const labelled = async (source: SpanSource) =>
  labelledIn(await inWindows((await loadSpanQuestions(source)).passages), LIST);

test.each([
  ["It isn't Bo's 1,200.50 km-long café.", "It is n't Bo 's 1,200.50 km - long café ."],
  ["東京タワーは1958年に", "東 京 タワー は 1958 年 に"],
  ["😀 @entity12 a\u200bb", "😀 @entity12 a b"],
  ["Minutes\nPresent: Bo\n- one", "Minutes . Present : Bo . - one"],
])("splits %j into tokens that point into it", (text, expected) => {
  const { words, starts, ends } = tokenize(text, LIST);
  expect(spelled(words)).toBe(expected);
  for (const [at, { spelling }] of words.entries()) expect(text.slice(starts[at], ends[at]) || ".").toBe(spelling);
});

test("reads a question alike in any case, with any blank or final mark", () => {
  for (const question of ["[X] Built It?", "____ built it", "@placeholder BUILT IT ."]) {
    expect(spelled(questionWords(question, LIST))).toBe("<bos> @placeholder built it");
  }
});

test("variations keep the answer, and one that is made without it does not hold it", async () => {
  const records = moves(300).map((one, at) => ({ ...one, question: one.question.replace("?", ` no${at}?`) }));
  const variations = new Variations(LIST, new Random(1));
  const seen = new Set<string>();
  for (const given of await labelled(records)) {
    const answer = answerOf(given.words, given.answer)?.toLowerCase() as string;
    const [varied, made] = variations.of(given, 1, 0.5);
    expect(answerOf(varied.paragraph.words, varied.answer)?.toLowerCase()).toBe(answer);
    if (varied.paragraph.words.length < given.words.length) seen.add("cropped");
    if (spelled(varied.question).includes("@placeholder")) seen.add("blanked");
    if (!varied.paragraph.words.some((word) => word.isCapitalised)) seen.add("lower case");
    expect(variations.of(given, 0, 0.5)).toHaveLength(1);
    if (!made) continue;
    expect(made.answer).toBeUndefined();
    const isRenamed = !/@placeholder/.test(spelled(made.question)) && made.question !== given.question;
    seen.add(isRenamed ? "renamed" : "stray");
    if (!isRenamed) expect(spelled(made.paragraph.words).toLowerCase()).not.toContain(answer);
  }
  expect([...seen].sort()).toEqual(["blanked", "cropped", "lower case", "renamed", "stray"]);
});

test("a question that every passage answers never strays to another", async () => {
  const invoices = Array.from({ length: 40 }, (_, at) => ({
    context: `We thank you for your kind order. The total is ${100 + at} euros.`,
    question: "What is the total?",
    answer: `${100 + at}`,
  }));
  const variations = new Variations(LIST, new Random(1));
  const made = (await labelled(invoices)).flatMap((given) => variations.of(given, 1, 1).slice(1));
  expect(made.length).toBeGreaterThan(0);
  for (const { paragraph } of made) expect(spelled(paragraph.words)).not.toContain("total");
});

test.each([
  ["sentences", "Nothing else happened that day. "],
  ["one run of words", "and so on "],
  ["a script without spaces", "何も起きなかった。"],
])("cuts a long context of %s to windows that hold the answers", async (_, filler) => {
  const answers = ["Ada Vance", "Bo", "17 crates of tea"];
  const context = answers.join(` ${filler.repeat(3000)}`);
  const qas = [...answers.map((answer) => ({ question: "Who?", answer })), { question: "Why?", answers: [] }];
  const examples = await labelled([{ context, qas }]);
  expect(examples.map(({ words, answer }) => answerOf(words, answer)).sort()).toEqual([...answers.sort(), undefined]);
  for (const { words } of examples) expect(words.length).toBeLessThan(1024);
});
