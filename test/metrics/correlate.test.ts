import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { correlate, scatterPlot } from "../../src/index.js";
import { scratch } from "../support/files.js";

const scores = {
  systems: [
    { name: "a", score: 1, lines: [0.1, 0.5] },
    { name: "b", score: 2, lines: [0.2, 0.5] },
    { name: "c", score: 3, lines: [0.3, 0.1] },
    { name: "d", score: 4, lines: [0.4, 0.9] },
  ],
};
const humanSystem = [1, 3, 2, 4].map((score, at) => ({ system: "abcd"[at], score }));
// Line 1 has the pairs b > a and c > a, both concordant. Line 2 has a > b, a tie, and a > c, concordant.
const SEGMENTS =
  "SYS SID RAW.SCR Z.SCR N \na 1 10 9 1 \nb 1 35 0 1 \nc 1 59 0 1 \na 2 90 0 1 \nb 2 20 0 1 \nc 2 20 9 1 \n";

test("gives Pearson with Fisher's interval, and τ with a tie as discordant", async () => {
  expect(await correlate({ scores, humanSystem, humanSegment: scratch("human.csv", SEGMENTS) })).toMatchObject({
    pearson: expect.closeTo(0.8, 12),
    pearsonInterval: [expect.closeTo(-0.697, 3), expect.closeTo(0.9956, 3)],
    kendall: 0.5,
    kendallInterval: [0, 1],
    pairs: 4,
    notes: ["Left out for lack of human segment scores: d."],
  });
});

test.each([
  ["CSV with quotes", '"line","system","score"\n1,"a",10\n1,b,35\n1,c,59\n2,a,90\n2,b,20\n2,c,20\n2,d,\n'],
  [
    "a spreadsheet's",
    "\uFEFFRatings;;\r\n\r\nSystem; Segment ID; Score\r\na;1;10,0\r\nb;1;35\r\n;;\r\nc;1;59\r\na;2;90\r\nb;2;20\r\nc;2;20",
  ],
  ["CSV with CR", 'system,line,score,note\ra,1,10,"x\ny"\rb,1,35,\rc,1,59,\ra,2,90,\rb,2,20,\rc,2,20,\r'],
  [
    "TSV with two raters",
    "system\tseg_id\traw\na\t1\t0\na\t1\t20\nb\t1\t35\nc\t1\t59\na\t2\t90\nb\t2\t20\nc\t2\t20\nd\t2\tNone\n",
  ],
])("reads human scores as %s", async (_, text) => {
  expect(await correlate({ scores, humanSegment: scratch("human.csv", text) })).toMatchObject({
    kendall: 0.5,
    pairs: 4,
    pearson: null,
  });
});

test.each([
  ["system,line,score\na,1,good\n", 'human.csv:2: the score "good"'],
  [`system,line,score\na,1,${"1".repeat(70)}x\n`, `the score "${"1".repeat(60)}…" is`],
  ["system,line,score\n\na,0,1\n", 'human.csv:3: "0" is not a line number'],
  ["system,line,score\na,3,1\n", "line 3 of a is rated, but only 2 were scored"],
  ["system,line,score\na,1,1,5\n", "human.csv:2: the header has 3 columns, and this row 4"],
  ['system,line,score\n"a,1,1\n', "quotation mark"],
  ["a,1,10\n", "no header row names these columns"],
  ["system,line,score\nz,1,10\n", "No system is left"],
])("refuses %j", async (text, message) => {
  await expect(correlate({ scores, humanSegment: scratch("human.csv", text) })).rejects.toThrow(message);
});

test("matches WMT's spellings, and names every system that is left out", async () => {
  const names = ["A", "newstest2020.en-ja.B.2", "newstest2021.ja-en.hyp.C.en", "run.1", "Human-A.0", "outlier"];
  const systems = names.map((name, at) => ({ name, lines: [at, at + 2] }));
  const human = "RAW.SCR Z.SCR SYS\n9 1 A.7\n0 2 B.2\n5 3 C.0\n0 9 run.2\n0 0 Human-A.0\n0 0 outlier.3\n";
  const options = { scores: { systems }, humanSystem: scratch("human.csv", human) };
  expect(await correlate({ ...options, exclude: ["outlier.3"] })).toMatchObject({
    pearson: 1,
    systems: [1, 2, 3].map((value, at) => ({ name: names[at], score: value, human: value })),
    notes: [
      "Left out as human translations: Human-A.0.",
      "Left out on request: outlier.",
      "Left out for lack of a metric's scores: run.2.",
      "Left out for lack of human system scores: run.1.",
    ],
  });
  await expect(correlate({ ...options, exclude: ["typo"] })).rejects.toThrow("no system is named typo");
});

test("says so when the human scale is too small for the threshold", async () => {
  const humanSegment = [1, 2, 2].map((score, at) => ({ system: "abc"[at], line: 1, score }));
  expect(await correlate({ scores, humanSegment })).toMatchObject({
    kendall: null,
    notes: expect.arrayContaining([expect.stringContaining("--threshold")]),
  });
  expect(await correlate({ scores, humanSegment, threshold: 0 })).toMatchObject({ kendall: 1, pairs: 2 });
});

test.each([1, 0])("the plot is valid XML in which names stay text, with a spread of %d", async (spread) => {
  const names = ["<script>", "a&b", "c\u0001", "日本語"];
  const systems = names.map((name, at) => ({ name, lines: [at * spread] }));
  const svg = scatterPlot(
    await correlate({ scores: { systems }, humanSystem: names.map((system, at) => ({ system, score: at })) }),
  );
  const [parser, texts] = [new SaxesParser(), [] as string[]];
  parser.on("text", (text) => texts.push(text));
  parser.write(svg).close();
  expect(texts).toEqual(expect.arrayContaining(["<script>", "a&b", "日本語"]));
  expect(svg.match(/<circle/g)).toHaveLength(4);
  expect(svg).not.toMatch(/NaN|Infinity/);
});
