import fc from "fast-check";
import { expect, test } from "vitest";
import type { RankedPassage } from "../../../src/reader/search/prepared-text.js";
import { likeliestSpans, uncut, unmarked } from "../../../src/reader/span/decode.js";
import { worthReading } from "../../../src/reader/span/finding.js";
import { isUnknownLanguage } from "../../../src/reader/span/language.js";
import { tokenize } from "../../../src/reader/span/tokens.js";
import { SPECIAL_WORDS, WordList } from "../../../src/reader/span/words.js";

const LIST = new WordList([...SPECIAL_WORDS, ..."the a in and was met".split(" ")]);

test("the likeliest spans are those that trying all of them gives", () => {
  const score = fc.integer({ min: -1000, max: 0 });
  const check = (pairs: [number, number][]) => {
    const [starts, ends] = [0, 1].map((side) => Float32Array.from(pairs, (pair) => pair[side]));
    const all = pairs.flatMap(([start], first) => pairs.slice(first, first + 30).map(([, end]) => start + end));
    const found = likeliestSpans(tokenize("a ".repeat(pairs.length), LIST), starts, ends, 5);
    expect(found.map((span) => span.score)).toEqual(all.sort((a, b) => b - a).slice(0, 5));
    for (const span of found) expect(starts[span.start / 2] + ends[(span.end - 1) / 2]).toBe(span.score);
  };
  fc.assert(fc.property(fc.array(fc.tuple(score, score), { minLength: 1, maxLength: 60, size: "max" }), check), {
    seed: 1,
  });
});

test.each([
  ["Hi Tom,\n\nI came", 1, 4, ["Tom", "Tom,", "I"]],
  ["by May.\n- Bo came", 1, 4, ["May", "May.", "- Bo", "Bo"]],
  ["size @ 4", 1, 1, ["size @", "@ 4"]],
])(
  "an answer neither crosses the end of a paragraph or item, nor is a mark alone: %j",
  (text, first, last, allowed) => {
    const tokens = tokenize(text, LIST);
    const [starts, ends] = [first, last].map((best) =>
      Float32Array.from(tokens.words, (_, at) => (at === best ? 0 : -4)),
    );
    const [{ start, end }] = likeliestSpans(tokens, starts, ends, 1);
    expect(allowed).toContain(text.slice(start, end));
  },
);

test.each([
  ["Mail <ana.li@example.com>.", "li", "ana.li@example.com"],
  ["See https://example.com/a-b.", "example", "https://example.com/a-b"],
  ["Since v2.4.1, it works", "4", "v2.4.1"],
  ["Call 555-0142 now", "Call 555", "Call 555-0142"],
  ["Run `npm i` now", "Run `npm i", "Run `npm i`"],
  ["(Say sixty (60) days)", "sixty (60", "sixty (60)"],
  ["(Say sixty days)", "sixty days", "sixty days"],
  ["It needs Node.js 20.", "js 20", "Node.js 20"],
  ["Edit src/app.config.json.", "app", "src/app.config.json"],
  ["Set MAX_RETRIES to 3", "RETRIES", "MAX_RETRIES"],
  ["It was great.it works", "great", "great"],
  ["In 1914-1918, war", "1918", "1918"],
])("a part of a whole grows into it: %s", (text, part, whole) => {
  const { start, end } = uncut(text, { start: text.indexOf(part), end: text.indexOf(part) + part.length });
  expect(text.slice(start, end)).toBe(whole);
});

test.each([
  ["Leonardo da Vinci met Jan van der Berg.", false],
  ["Port: 8080", false],
  ["Marie a ouvert une clinique et une école.", true],
  ["Мария открыла клинику весной.", true],
])("tells the model's language from others: %s", (text, expected) =>
  expect(isUnknownLanguage(tokenize(text, LIST).words)).toBe(expected),
);

test.each([
  ["| 60 s |", "60 s"],
  ["## License", "License"],
  ["-40", "-40"],
  ["|", "|"],
])("markup around an answer is dropped: %s", (text, expected) => {
  const { start, end } = unmarked(text, { start: 0, end: text.length });
  expect(text.slice(start, end)).toBe(expected);
});

test("only passages that the search puts near the best are read, and sixteen at most", () => {
  const kept = (scores: number[]) => worthReading(scores.map((score) => ({ score }) as RankedPassage)).length;
  expect([kept([20, 15, 14, 13.9, 0]), kept(Array(40).fill(3)), kept([])]).toEqual([3, 16, 0]);
});
