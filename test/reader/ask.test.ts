import { statSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { ask, loadReader } from "../../src/index.js";
import { ENTITY_VARIANT_NAMES } from "../../src/reader/entity/variants.js";
import { PASSAGES, savedModel } from "../support/examples.js";
import { PlainReader } from "../support/plain-reader.js";

const TEXT = `Dr. Amélie Okafor opened a clinic in Lisbon last spring. 🙂 Okafor had studied in Geneva.
A pilot, Tom Brandt, flew the vaccines over the mountains. The mayor, Rui Costa, thanked Okafor for her work.`;

const builtIn = await loadReader();
afterAll(() => builtIn.dispose());

describe("the built-in model", () => {
  test("is under 20 MB", () => {
    expect(statSync(new URL("../../models/reader.safetensors", import.meta.url)).size).toBeLessThan(20e6);
  });

  test.each([
    ["[X] opens a clinic in Lisbon", "Amélie Okafor", "Dr. Amélie Okafor opened a clinic in Lisbon last spring."],
    ["Okafor studied in ___.", "Geneva", "Okafor had studied in Geneva."],
    ["Who flew the vaccines?", "Tom Brandt", "A pilot, Tom Brandt, flew the vaccines over the mountains."],
    ["when did okafor open the clinic", "last spring", "Dr. Amélie Okafor opened a clinic in Lisbon last spring."],
    ["Okafor opened a clinic in Lisbon last [X]", "spring", "Dr. Amélie Okafor opened a clinic in Lisbon last spring."],
  ])("answers %s, with its sentence", async (question, answer, sentence) => {
    const reply = await builtIn.ask(TEXT, question);
    expect(reply).toMatchObject({ answer, mostlyUnknown: false });
    expect(reply.candidates.reduce((sum, { probability }) => sum + probability, reply.noAnswer ?? 0)).toBeCloseTo(1, 1);
    const [{ text, start, end, mentions }] = reply.candidates[0].sentences;
    expect(text).toContain(sentence);
    expect(TEXT.slice(start, end)).toBe(text);
    expect(mentions.map((mention) => TEXT.slice(mention.start, mention.end))).toEqual([answer]);
  });

  test.each([
    ["Last year Anna hired Bob. Before that, Carl hired Anna.", "Who did Anna hire?", "Bob"],
    ["Last year Anna hired Bob. Before that, Carl hired Anna.", "Who hired Anna?", "Carl"],
    ["Yesterday Anna Lee baked a cake.", "Who murdered the president?", null],
    ["Marie a ouvert une clinique à Lyon. Elle a fait ses études à Genève.", "Where did Marie study?", null],
  ])("on %j answers %j with %j", async (text, question, answer) =>
    expect(await builtIn.ask(text, question)).toMatchObject({ answer }),
  );

  test("answers in Japanese among given entities, and reports unknown words and absent entities", async () => {
    const text = "太郎は図書館で本を借りた。山田次郎は公園で犬と遊んだ。花子は次郎に手紙を書いた。";
    const entities = ["太郎", ["山田次郎", "次郎"], "花子", "三郎"];
    const reply = await ask(text, "[X]は犬と遊んだ。", { entities, top: 2 });
    expect(reply).toMatchObject({ answer: "山田次郎", absent: ["三郎"], mostlyUnknown: true, candidates: [{}, {}] });
    expect(reply.candidates[0].sentences.map(({ start }) => start)).toEqual([13, 27]);
  });

  test.each([
    [" \n", "[X] left", undefined, "text is empty"],
    [TEXT, "[X] left", ["Nobody"], "none of the given entities"],
    [TEXT, "[X] left", [" "], "entities"],
    [TEXT, `[X] ${"left ".repeat(10_000)}`, undefined, "tokens in a question"],
    [TEXT, "[X] met [X]", undefined, "more than one blank"],
  ])("refuses, with the reason: %#", (text, question, entities, reason) =>
    expect(builtIn.ask(text, question, { entities })).rejects.toThrow(reason),
  );
});

test.each([
  ["太郎は本を借りた。", "[X]は本を借りた", "no name was found"],
  [" \n", "[X] left", "the text is empty"],
  [TEXT, "Okafor left", "no blank"],
])("an entity reader refuses, with the reason: %#", async (text, question, reason) => {
  await using reader = await loadReader((await savedModel("matched", 5)).path);
  await expect(reader.ask(text, question)).rejects.toThrow(reason);
});

test.each(ENTITY_VARIANT_NAMES)("%s explains itself with the plain reader's attention and scores", async (variant) => {
  const { plain, path } = await savedModel(variant, 5);
  const reader = await loadReader(path);
  const [{ passage, questions }] = PASSAGES;
  for (const [at, asked] of questions.entries()) {
    const { candidates } = await reader.explain(PASSAGES, { id: `0-${at}` });
    const oracle = new PlainReader(plain);
    const [logProbabilities] = oracle.logProbabilities({ passage, questions: [asked] });
    const matchScores = candidates.map(({ name }) => oracle.matchScore(passage, asked.question, name));
    const centred = (scores: number[], index: number) => scores[index] - scores.reduce((a, b) => a + b) / scores.length;
    candidates.forEach(({ name, byway, sentences, matchScore, networkScore }, index) => {
      const inOrder = sentences.toSorted((a, b) => a.start - b.start);
      expect(inOrder.map(({ text }) => text)).toEqual(passage.filter((line) => line.split(" ").includes(name)));
      const attention = [byway ?? [], inOrder.map((sentence) => sentence.attention)].flat();
      expect(attention).toEqual(oracle.attention[name].map((weight) => expect.closeTo(weight, 4)));
      expect(matchScore ?? 0).toBeCloseTo(centred(matchScores, index), 4);
      const totals = candidates.map((candidate) => logProbabilities[candidate.name]);
      expect((networkScore ?? 0) + (matchScore ?? 0)).toBeCloseTo(centred(totals, index), 4);
    });
  }
  await expect(reader.explain(PASSAGES, { id: "none" })).rejects.toThrow('no question "none"');
  await reader.dispose();
});

test("refuses a file's bytes in place of its text", async () => {
  await expect(builtIn.ask(Buffer.from(TEXT) as never, "[X] flew")).rejects.toMatchObject({ code: "INVALID_DATA" });
});
