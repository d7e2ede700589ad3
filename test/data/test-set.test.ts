import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readSentencePairs } from "../../src/data/parallel/sentence-pairs.js";
import { loadTestSet } from "../../src/data/parallel/test-set.js";
import { readScores, writeScores } from "../../src/data/ratings/score-tables.js";
import { folderOf, scratch } from "../support/files.js";

const segments = (...texts: string[]) =>
  `<p>${texts.map((text, at) => `<seg id="${at + 1}">${text}</seg>`).join("\n")}</p>`;
const dataset = (...documents: string[]) =>
  `<?xml version="1.0"?>\n<dataset id="t">\n${documents.join("\n")}</dataset>`;
const FULL = dataset(
  `<doc id="x"><src>${segments("eins", "zwei")}</src><ref translator="A">${segments("one &amp; all", "two")}</ref>`,
  `<hyp system="S">${segments("1", "")}</hyp></doc>`,
  `<doc id="suite" testsuite="terms"><src>${segments("extra")}</src><hyp system="S">${segments("extra")}</hyp></doc>`,
  `<doc id="y"><src>${segments("drei")}</src><ref translator="B">${segments("a third")}</ref>`,
  `<ref translator="A">${segments("three")}</ref><hyp system="S">${segments("<![CDATA[<3]]>")}</hyp></doc>`,
);

test.each(["a\u2028b\n\nc\rd\n", "\uFEFFa\u2028b\r\n\r\nc\rd"])(
  "keeps the lines of %j in their places",
  async (text) => {
    const { systems } = await loadTestSet({ references: [["1", "2", "3"]], systems: [scratch("one.txt", text)] });
    expect(systems).toMatchObject([{ name: "one", lines: ["a\u2028b", "", "c\rd"] }]);
  },
);

test("refuses different line counts with both", async () => {
  const [reference, system] = [scratch("reference.txt", "a\nb\nc\n"), scratch("short.txt", "a\nb\n")];
  await expect(loadTestSet({ references: [reference], systems: [system] })).rejects.toThrow(
    `${system} has 2 lines, but ${reference} has 3.`,
  );
  await expect(loadTestSet({ references: [reference], systems: [reference], source: system })).rejects.toThrow(
    "has 2 lines",
  );
  await expect(loadTestSet({ references: [reference], systems: [reference, reference] })).rejects.toThrow(
    "Two systems are named reference",
  );
});

test("passes over blank lines at the end that other texts lack, but not a missing or a shifted line", async () => {
  const load = (reference: string[], one: string[]) => loadTestSet({ references: [reference], systems: { one } });
  const expected = { references: [["a", "b"]], systems: [{ lines: ["x", ""] }] };
  expect(await load(["a", "b"], ["x", "", " ", ""])).toMatchObject(expected);
  expect(await load(["a", "b", ""], ["x", ""])).toMatchObject(expected);
  await expect(load(["a", "b", ""], ["x"])).rejects.toThrow("one has 1 lines, but the reference has 3");
  await expect(load(["a", "b"], ["x", "", "y"])).rejects.toThrow("one has 3 lines");
});

test("names a system by as much of its path as tells it apart", async () => {
  const names = ["old/run/out.txt", "new/run/out.txt", "best/out.txt", "best/other.en"];
  const root = folderOf(Object.fromEntries(names.map((name) => [name, "a\n"])));
  const paths = names.map((name) => join(root, name));
  const { systems } = await loadTestSet({ references: [["a"]], systems: paths });
  expect(systems.map(({ name }) => name)).toEqual(["old/run/out", "new/run/out", "best/out", "other.en"]);
});

test("takes the source, references and systems from WMT's XML, without its test suites", async () => {
  const xml = scratch("all.xml", FULL);
  expect(await loadTestSet({ references: [xml], source: xml })).toEqual({
    source: ["eins", "zwei", "drei"],
    references: [
      ["one & all", "two", "three"],
      [null, null, "a third"],
    ],
    systems: [{ name: "S", lines: ["1", "", "<3"] }],
    notes: [],
  });
});

test("picks one reference from the XML by its translator", async () => {
  const references = [scratch("all.xml", FULL)];
  expect((await loadTestSet({ references, referenceName: "A" })).references).toEqual([["one & all", "two", "three"]]);
  await expect(loadTestSet({ references, referenceName: "C" })).rejects.toThrow(
    "no reference is named C. There are A, B.",
  );
});

test("takes any spelling of one language, notes a system in another, and refuses references in two", async () => {
  const load = (second: string, system: string, referenceName?: string) => {
    const texts = [
      `ref translator="A" lang="eng"`,
      `ref translator="B" lang="${second}"`,
      `hyp system="S" lang="${system}"`,
    ];
    const elements = texts.map((start) => `<${start}>${segments("a")}</${start.slice(0, 3)}>`);
    return loadTestSet({
      references: [scratch("all.xml", dataset('<doc id="x">', ...elements, "</doc>"))],
      referenceName,
    });
  };
  expect((await load("EN-us", "ng")).notes).toEqual([]);
  expect((await load("en", "fr")).notes).toEqual([expect.stringMatching(/^S in .* is tagged fr/)]);
  await expect(load("de", "de")).rejects.toThrow("Pick one with referenceName");
  expect((await load("ger", "de", "B")).notes).toEqual([]);
});

test.each([
  ["strings.xlf", '<xliff version="1.2">\n<target>Save</target>\n</xliff>\n', "XLIFF"],
  ["strings.xml", '<?xml version="1.0"?>\n<xliff version="2.0"><target>Save</target>\n</xliff>\n', "XLIFF"],
  ["de.po", 'msgid "Save"\nmsgstr "Sichern"\n\n', "gettext"],
  ["de.json", '{\n"save": "Sichern"\n}\n', "JSON"],
])("refuses the catalogue %s in any role, and from a stream", async (name, text, kind) => {
  const [path, lines] = [scratch(name, text), ["a", "b", "c"]];
  const sound = { references: [lines], systems: { one: lines } };
  for (const wrong of [
    { references: [path] },
    { systems: [path] },
    { source: path },
    { systems: [Readable.from([text])] },
  ]) {
    await expect(loadTestSet({ ...sound, ...wrong })).rejects.toThrow(kind);
  }
});

test("lines up a submission in XML by ids, and refuses one with gaps or cut short", async () => {
  const documents = [
    `<doc id="y"><hyp system="T">${segments("3")}</hyp></doc>`,
    `<doc id="x"><hyp system="T">${segments("1", "2")}</hyp></doc>`,
  ];
  const load = (text: string) =>
    loadTestSet({ references: [scratch("all.xml", FULL)], systems: [scratch("own.xml", text)] });
  expect((await load(dataset(...documents))).systems).toEqual([{ name: "T", lines: ["1", "2", "3"] }]);
  await expect(load(dataset(documents[1]))).rejects.toThrow(/2 of the reference's 3 segments.*segment 1 of document y/);
  await expect(load(dataset(...documents).slice(0, -20))).rejects.toThrow(/own.xml:5: invalid XML/);
});

test("scores come back from their file as they were", async () => {
  const [path, systems] = [scratch("scores.tsv"), [{ name: 'a\t"b"', score: 1 / 3, lines: [1e-9, null, -0.25] }]];
  await writeScores(path, { systems, lowerIsBetter: true });
  expect(await readScores(path)).toEqual({ systems, lowerIsBetter: true });
});

test.each([
  ["pairs.tsv", '"a, b\tc\t5\n\n\td\n'],
  ["pairs.tsv", 'id\tSentence2\tSentence1\n1\tc\t"a, b\n\n2\td\t\n'],
  ["pairs.csv", '"""a, b",c,5\r\n\r\n,d,0\r\n'],
  ["pairs.csv", '"""a, b";c;4,5\n\n;d;0\n'],
  ["pairs.csv", 'sep=;\n"""a, b";c;4.5E+00\n\n;d;NA\n;;\n\n'],
  ["pairs.csv", 'Ratings,\n\nText 1,Text 2\n"""a, b",c\n,\n,d'],
  ["pairs.jsonl", '{"sentence1": "\\"a, b", "sentence2": "c"}\n\n{"sentence1": "", "sentence2": "d"}'],
])("reads sentence pairs from %s", async (name, text) => {
  expect(await readSentencePairs(scratch(name, text))).toEqual([
    ['"a, b', "c"],
    ["", ""],
    ["", "d"],
  ]);
});

test.each(['a, b;"c\nd"\ne;f\n', 'a, b;"c\nd"\re;f\r'])("reads pairs with a line break in a cell: %j", async (text) => {
  expect(await readSentencePairs(scratch("pairs.csv", text))).toEqual([
    ["a, b", "c\nd"],
    ["e", "f"],
  ]);
});

test("a quotation mark within a cell hides no separator", async () => {
  expect(await readSentencePairs(scratch("pairs.csv", 'a 5" disk;a disk\na screen;a 27" screen\n'))).toEqual([
    ['a 5" disk', "a disk"],
    ["a screen", 'a 27" screen'],
  ]);
});

test("refuses a pair without its separator, and columns that leave the pair open", async () => {
  await expect(readSentencePairs(scratch("pairs.tsv", "a\tb\nc d\n"))).rejects.toThrow(
    "pairs.tsv:2: a sentence is missing",
  );
  await expect(readSentencePairs(scratch("pairs.csv", "Yes, sir,No\n"))).rejects.toThrow("too many columns");
});

test("takes a gzipped file for what the rest of its name says", async () => {
  const [xml, text] = [scratch("all.xml.gz", gzipSync(FULL)), scratch("own.txt.gz", gzipSync("a\nb\nc\n"))];
  expect((await loadTestSet({ references: [xml], systems: [xml, text] })).systems).toMatchObject([
    { name: "S", lines: ["1", "", "<3"] },
    { name: "own", lines: ["a", "b", "c"] },
  ]);
  expect(await readSentencePairs(scratch("pairs.CSV.gz", gzipSync("a,b\n")))).toEqual([["a", "b"]]);
});

test("says that a folder is no system", async () => {
  const systems = [dirname(scratch("any"))];
  await expect(loadTestSet({ references: [["a"]], systems })).rejects.toThrow("it is a folder. Name a file.");
});

test.skipIf(process.platform === "win32")("a private file stays private when it is replaced", async () => {
  const path = scratch("scores.tsv");
  writeFileSync(path, "", { mode: 0o600 });
  await writeScores(path, { systems: [] });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});
