import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sentencesWith } from "../../bench/edits.js";
import { score, similarities, similarity } from "../../src/index.js";
import { packageFile } from "../../src/io/package-files.js";
import { align } from "../../src/metrics/meaning/alignment.js";
import { featuresAgainst } from "../../src/metrics/meaning/features.js";
import { builtInLexicon, type Term } from "../../src/metrics/meaning/lexicon.js";
import { WordRanks } from "../../src/metrics/meaning/ranks.js";
import { combine, TRANSLATION_WEIGHTS } from "../../src/metrics/meaning/weights.js";
import type { SpanDescription } from "../../src/reader/span/stored.js";
import { readReader } from "../../src/reader/stored.js";

const SEEDED = { seed: 1, numRuns: 200 };
const word = fc.constantFrom(..."the a cat cats dog not 3 three 4 blorfing blorfed 猫 は кот . 😀 \u200b".split(" "));
const sentence = fc.array(word, { minLength: 1, maxLength: 9 }).map((words) => words.join(" "));
const pairs = fc.sample(fc.tuple(sentence, sentence), SEEDED);
const lexicon = await builtInLexicon();

async function scoresOf(lines: string[], reference: string[]) {
  return (await score({ references: [reference], systems: { lines }, resamples: 0 })).systems[0].lines as number[];
}
const scoreOf = async (line: string, reference: string) => (await scoresOf([line], [reference]))[0];

test("it is the default, and its signature names the vectors and the weights", async () => {
  const { signature } = await score({ references: [["a"]], systems: { one: ["b"] } });
  expect(signature).toMatch(/^method:meaning\|nrefs:1\|vectors:[0-9a-f]{16}\|weights:[0-9a-f]{8}\|/);
});

test("words are found in a JSON list as it is written", () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", ",", "]", "a", "é", "\n", "😀"), minLength: 1 });
  fc.assert(
    fc.property(fc.uniqueArray(text, { minLength: 2, size: "medium" }), ([absent, ...words]) => {
      const ranks = new WordRanks(`{"list":${JSON.stringify(words)},"more":["x"]}`, 8);
      expect([ranks.count, ranks.rankOf(absent), ranks.rankOf("x")]).toEqual([words.length, undefined, undefined]);
      expect(words.map((one) => ranks.rankOf(one))).toEqual([...words.keys()]);
    }),
    SEEDED,
  );
});

test("two words are as alike as the built-in reader's vectors say", async () => {
  const { description } = await readReader(packageFile("models/reader.safetensors"));
  const { tokens, vectors } = (description as SpanDescription).vocabulary;
  const [one, other] = ["buy", "purchase"].map((spelling) => {
    const vector = new Float32Array(vectors.size);
    vectors.copy(tokens.indexOf(spelling), vector, 0);
    return [...vector].map((value) => value / Math.hypot(...vector));
  });
  const cosine = one.reduce((sum, value, at) => sum + value * other[at], 0);
  const [buy, purchase] = lexicon.termsOf("buy purchase");
  expect(lexicon.likeness(buy, purchase)).toBeCloseTo((cosine - 0.15) / 0.85, 6);
});

test("the alignment is what its definition gives", async () => {
  for (const pair of pairs) {
    const [given, wanted] = pair.map((text) => lexicon.termsOf(text));
    const isShared = (term: Term) => given.includes(term) && wanted.includes(term);
    const at = (row: number, column: number): number => {
      const [one, other] = [given[row], wanted[column]];
      if (!one || !other) return Number(!one && !other && row < 0 === column < 0);
      return isShared(one) || isShared(other) ? Number(one === other) : lexicon.likeness(one, other);
    };
    const inPhrase = (row: number, column: number) =>
      at(row, column) && at(row, column) / 2 + (at(row - 1, column - 1) + at(row + 1, column + 1)) / 4;
    const inOrder = (row: number, column: number): number =>
      row < given.length && column < wanted.length
        ? Math.max(
            inOrder(row + 1, column),
            ...wanted
              .slice(column)
              .map((_, skip) =>
                at(row, column + skip) ? at(row, column + skip) + inOrder(row + 1, column + skip + 1) : 0,
              ),
          )
        : 0;
    const best = (values: number[]) => expect.closeTo(Math.max(0, ...values), 12);
    const rows = (of: typeof at) => given.map((_, row) => best(wanted.map((_, column) => of(row, column))));
    const columns = (of: typeof at) => wanted.map((_, column) => best(given.map((_, row) => of(row, column))));
    expect(await align(given, wanted, lexicon)).toEqual({
      given: { alone: rows(at), inPhrase: rows(inPhrase) },
      wanted: { alone: columns(at), inPhrase: columns(inPhrase) },
      inOrder: best([inOrder(0, 0)]),
    });
  }
});

test("a line scores from 0 to 1, whatever lines come with it, and similarity is symmetric", async () => {
  const together = await scoresOf(
    pairs.map(([one]) => one),
    pairs.map(([, other]) => other),
  );
  expect(together.filter((value) => !(value >= 0 && value <= 1))).toEqual([]);
  expect(await scoreOf(...pairs[150])).toBe(together[150]);
  const back = await similarities(pairs.map(([one, other]) => [other, one]));
  expect(await similarities(pairs)).toEqual(back.map((value) => expect.closeTo(value, 12)));
});

test("a closer line never scores less, even where a number and a negation differ", () => {
  const scores = Array.from({ length: 101 }, (_, step) => {
    const agreements = { words: step / 100, phrases: step / 100, order: step / 100, characters: step / 100 };
    const faults = { unknown: 0, added: 0, short: 0 };
    return combine({ agreements, faults, changesNumber: true, changesNegation: true }, TRANSLATION_WEIGHTS);
  });
  expect(scores).toEqual(scores.toSorted((one, other) => one - other));
});

test.each([
  ["“It doesn’t work” – cafe\u0301", '" It does n\'t\u2028work " - café'],
  ["猫 が 3 匹", "猫が３匹"],
])("typography and spacing do not count: %s", async (line, reference) => {
  expect(await scoreOf(line, reference)).toBe(1);
});

test("a paraphrase beats a garbled, a repeated, an untranslated and an unrelated line", async () => {
  const worse = [
    "house large a bought yesterday doctor The.",
    "The doctor bought ".repeat(10),
    "The Hausärztin gekauft a large Einfamilienhaus yesterday.",
    "Heavy rain is expected along parts of this coast.",
  ];
  const lines = ["The physician purchased a big house yesterday.", ...worse];
  const [paraphrase, ...rest] = await scoresOf(
    lines,
    lines.map(() => "The doctor bought a large house yesterday."),
  );
  expect(Math.max(...rest)).toBeLessThan(paraphrase);
  expect(rest[3]).toBeLessThan(0.2);
});

describe.each([
  ["score", scoresOf],
  ["similarity", (lines: string[], others: string[]) => similarities(lines.map((line, at) => [line, others[at]]))],
])("%s", (_, scores) => {
  test.each(["number", "negation"] as const)("a changed %s costs more than a synonym", async (edit) => {
    const [changed, synonym] = await Promise.all(
      [edit, "synonym" as const].map((one) => scores(sentencesWith(one), sentencesWith())),
    );
    expect(sentencesWith(edit).filter((_, at) => changed[at] >= synonym[at])).toEqual([]);
  });
});

test.each([
  ["He has three cats.", "He has 3 cats.", false, false],
  ["It costs 1.200,5 euros.", "It costs 1,200.5 euros.", false, false],
  ["It is 2 to 2.", "It is 2 to 3.", true, false],
  ["It is −5 degrees.", "It is 5 degrees.", true, false],
  ["Take 10mg.", "Take 100mg.", true, false],
  ["We can't go.", "We cannot go.", false, false],
  ["A note on knots.", "A page on ropes.", false, false],
  ["Он не пришёл.", "Он пришёл.", false, true],
  ["猫は３匹いません。", "猫は４匹います。", true, true],
])("numbers and negations: %s", async (line, reference, changesNumber, changesNegation) => {
  expect(await featuresAgainst(reference, lexicon, 2)(line)).toMatchObject({ changesNumber, changesNegation });
});

test("a whole book as one line is scored in pieces", async () => {
  const book = sentencesWith().join(" ").repeat(100);
  expect(await similarity(book, `${book} `)).toBe(1);
  const edited = await scoreOf(sentencesWith("synonym").join(" ").repeat(100), book);
  expect(edited).toSatisfy((value) => value > 0.7 && value < 1);
});
