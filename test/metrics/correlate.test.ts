import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { correlate, scatterPlot, score } from "../../src/index.js";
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
    notes: ["Left out for lack of human segment scores: d.", expect.stringContaining("could not be checked")],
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
    "an MQM study's",
    "system mqm_avg_score seg_id\na\t-90 1\nb\t-65 1\nc\t-41 1\na\t-0.0 2\nb\t-70 2\nc\t-70 2\nd\tNone 2\n",
  ],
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
  ["system,line,score\n,1,10\n", "human.csv:2: the system's name is missing"],
  ["a,1,10\n", "no header row names these columns"],
  ["system,line,score\nz,1,10\n", "No system is left"],
])("refuses %j", async (text, message) => {
  await expect(correlate({ scores, humanSegment: scratch("human.csv", text) })).rejects.toThrow(message);
});

test("matches WMT's spellings, and names every system that is left out", async () => {
  const names = ["A\u0301", "newstest2020.en-ja.B.2", "newstest2021.ja-en.hyp.C.en", "run.1", "Human-A.0", "outlier"];
  const systems = names.map((name, at) => ({ name, lines: [at, at + 2] }));
  const human = "RAW.SCR Z.SCR SYS\n9 1 \u00c1.7\n0 2 B.2\n5 3 C.0\n0 9 run.2\n0 0 Human-A.0\n0 0 outlier.3\n";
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
    notes: expect.arrayContaining([expect.stringContaining("Set threshold")]),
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

test("reads mt-metrics-eval's files, in which rows number the lines", async () => {
  const bare = (level: string, text: string) => scratch(`en-de.mqm.${level}.score`, text);
  const humanSegment = bare("seg", "a\t-5\na\t0\nb\tNone\nb\t-1\nc\t-1\nc\t-2\n");
  const options = { humanSegment, humanSystem: bare("sys", "a -3\nb -2\nc -1\nd None\n"), threshold: 1 };
  const expected = { pearson: expect.closeTo(1, 12), kendall: 0.5, pairs: 4 };
  expect(await correlate({ scores, ...options })).toMatchObject(expected);
  expect(await correlate({ scores: bare("seg", "a 1\na 5\nb 3\nb 5\nc 9\nc 1\n"), ...options })).toMatchObject(
    expected,
  );
  expect((await correlate({ scores, humanSegment: bare("seg", "a -30\na 0\nb 0\nb 0\n") })).notes).toContainEqual(
    expect.stringContaining("suits human scores from 0 to 100"),
  );
  await expect(correlate({ scores, humanSegment: bare("doc", "a 1\nb 2\n") })).rejects.toThrow("a has 1 lines, but 2");
});

test("τ counts the pairs that its definition does, in exact tenths", async () => {
  const rating = fc.record({ tenths: fc.constantFrom(0, 3, 103, 104, 253, 353, 603), metric: fc.nat(4) });
  for (const ratings of fc.sample(fc.array(rating, { minLength: 1, maxLength: 30, size: "max" }), {
    seed: 1,
    numRuns: 100,
  })) {
    const signs = ratings.flatMap((one) =>
      ratings.filter((other) => one.tenths - other.tenths >= 250).map((other) => (one.metric > other.metric ? 1 : -1)),
    );
    const systems = ratings.map(({ metric }, at) => ({ name: `${at}`, lines: [metric] }));
    const humanSegment = ratings.map(({ tenths }, at) => ({ system: `${at}`, line: 1, score: tenths / 10 }));
    expect(await correlate({ scores: { systems }, humanSegment, resamples: 0 })).toMatchObject({
      pairs: signs.length,
      kendall: signs.length > 0 ? signs.reduce((sum, sign) => sum + sign, 0) / signs.length : null,
    });
  }
});

test("TER agrees with people when it is low, from memory and from its file, where names stay text", async () => {
  const systems = { "=good": ["a b c", ""], '"fair': ["a b x", ""], "\u001bbad": ["a x x", ""] };
  const humanSystem = Object.keys(systems).map((system, at) => ({ system, score: 90 - 30 * at }));
  const humanSegment = humanSystem.flatMap((row) => [1, 2].map((line) => ({ ...row, line })));
  for (const [method, pairs] of [
    ["ter", 6],
    ["aligned", 3],
  ] as const) {
    const out = scratch("scores.tsv");
    for (const scores of [await score({ method, references: [["a b c", ""]], systems, out }), out]) {
      expect(await correlate({ scores, humanSystem, humanSegment })).toMatchObject({
        pearson: expect.closeTo(1, 1),
        kendall: method === "ter" ? 0 : 1, // TER ties on the blank line
        pairs,
        lowerIsBetter: method === "ter",
      });
    }
  }
  expect(
    (
      await correlate({
        scores,
        humanSystem: humanSystem.map((row, at) => ({ ...row, system: "abc"[at] })),
        lowerIsBetter: true,
      })
    ).pearson,
  ).toBeCloseTo(1, 12);
});

test("finds WMT21's lines through the XML, and leaves alone a file that was renumbered already", async () => {
  const document = (id: string, lines: number) =>
    `<doc id="${id}"><ref>${Array.from({ length: lines }, (_, at) => `<seg id="${at + 1}">t</seg>`).join("")}</ref></doc>`;
  const testSet = scratch("all.xml", `<dataset>${document("news.9", 3)}${document("news.10", 2)}</dataset>`);
  const scores = {
    systems: [
      { name: "a", lines: [0, 0, 0, 1, 1] },
      { name: "b", lines: [1, 1, 1, 0, 0] },
    ],
  };
  const rated = (heading: string, ...lines: number[]) =>
    scratch("human.csv", `SYS ${heading} RAW.SCR\n${lines.map((line) => `a ${line} 90\nb ${line} 10\n`).join("")}`);
  for (const humanSegment of [rated("SID", 1, 2), rated("SID", 4, 5), rated("line", 4, 5)]) {
    expect(await correlate({ scores, humanSegment, testSet })).toMatchObject({ kendall: 1, pairs: 2 });
  }
  expect((await correlate({ scores, humanSegment: rated("SID", 1, 2) })).notes).toEqual([
    expect.stringContaining("testSet"),
  ]);
  const short = { systems: [{ name: "a", lines: [1, 1] }] };
  await expect(correlate({ scores: short, humanSegment: rated("SID", 1), testSet })).rejects.toThrow(
    "has 5 lines, but 2",
  );
});

test("takes 20,000 systems, keeps its notes short, and lets the event loop run", async () => {
  const systems = Array.from({ length: 20_000 }, (_, at) => ({ name: `s${at}`, lines: [at] }));
  const humanSystem = systems.slice(100).map(({ name }, at) => ({ system: `${name}.1`, score: at }));
  const humanSegment = humanSystem.map((row) => ({ ...row, line: 1 }));
  const result = await correlate({ scores: { systems }, humanSystem, humanSegment, threshold: 1 });
  expect(result).toMatchObject({ pearson: 1, kendall: 1, pairs: (19_900 * 19_899) / 2 });
  expect(result.notes[0]).toMatch(/s19 and 80 more\.$/);
  expect(scatterPlot(result).match(/<circle/g)).toHaveLength(19_900);

  const stopper = new AbortController();
  setImmediate(() => stopper.abort());
  await expect(correlate({ scores: { systems }, humanSystem, signal: stopper.signal })).rejects.toMatchObject({
    code: "ABORTED",
  });
});
