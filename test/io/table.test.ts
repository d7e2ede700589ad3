import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadPairs } from "../../src/data/parallel/pairs.js";
import { readSentencePairs } from "../../src/data/parallel/sentence-pairs.js";
import { readRows, type TableSource } from "../../src/io/table.js";
import { scratch } from "../support/files.js";

const LAYOUT = { needed: { a: ["a"], b: ["b"] } };

/** In chunks of a few bytes, so that rows and quoted cells straddle them. */
async function rowsOf(text: string, options: TableSource = {}, size = 7) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  const rows = [];
  for await (const { row } of readRows("t.tsv", LAYOUT, { ...options, input: Readable.from(chunks) })) {
    rows.push([row.a, row.b]);
  }
  return rows;
}

test.each([
  ["a doubled mark", 'a\tb\n"x"\ty\n"He said ""no""."\tz\n', 'x|y|He said "no".|z'],
  ["a doubled mark beside empty cells and spaces", 'a\tb\n\t"""x"""\n"y" \t\n""\tz\n', '|"x"|y|||z'],
  ["a quoted heading", '"a"\t"b"\n"x"\ty\n', "x|y"],
  ["the quoting of all its text", 'a\tb\n"u"\t"v"\n"w"\t1.5\n\n"x"\t"y"\n', "u|v|w|1.5|x|y"],
  ["a tab inside", 'a\tb\n"x\tw"\ty\n', "x\tw|y"],
  ["a break inside", 'a\tb\r\n"x\r\n\r\nw"\ty\r\n', "x\n\nw|y"],
])("a TSV is quoted if %s shows it", async (_, text, cells) => {
  expect((await rowsOf(text)).flat().join("|")).toBe(cells);
});

test.each([
  ["nothing shows otherwise", '"Go."\t"Va."\n'],
  ["only some of its text is quoted", '"Go."\t"Va."\n"Sit."\t"Assis."\n"No."\tNon.\n'],
  ["only its last rows are quoted", `${"Go.\tVa.\n".repeat(30)}${'"Go."\t"Va."\n'.repeat(3)}`],
  ["a mark stands within a cell", '"a ""b"""\tc\nHe said "no".\td\n'],
  ["text follows a closing mark", '"Go," he said.\tx\n'],
  ["a mark stays open", '"Go\tx\nnow\ty\n'],
  ["only then its rows are whole", '"Go\tnow"\n'],
])("a TSV is plain if %s", async (_, body) => {
  const lines = body.trimEnd().split("\n");
  expect(await rowsOf(`a\tb\n${body}`)).toEqual(lines.map((line) => line.split("\t")));
});

test("a TSV with whole rows either way is refused until the option chooses", async () => {
  const text = 'a\tb\nu\tv\n"Go\tx\nnow"\ty\n';
  await expect(rowsOf(text)).rejects.toThrow(/t\.tsv:3: .*quoting: "plain".*quoting: "quoted"/);
  expect(await rowsOf(text, { quoting: "plain" })).toHaveLength(3);
  expect((await rowsOf(text, { quoting: "quoted" }))[1]).toEqual(["Go\tx\nnow", "y"]);
});

test("a row that falls apart when read as plain names the option", async () => {
  await expect(rowsOf('a\tb\n5" disk\tx\n"two\nlines"\ty\n')).rejects.toThrow(/t\.tsv:3: .*quoting: "quoted"/);
});

test.each([",", ";", "\t"])("any cells come back from a table quoted throughout, with %j", async (separator) => {
  const cell = fc
    .string({ unit: fc.constantFrom("x", "é", '"', "\n", "\t", ",", ";", " ") })
    .map((text) => `<${text}>`);
  const comesBack = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { maxLength: 30 }), async (rows) => {
    const lines = [["a", "b"], ...rows].map((row) =>
      row.map((text) => `"${text.replaceAll('"', '""')}"`).join(separator),
    );
    expect(await rowsOf(lines.join("\r\n"))).toEqual(rows);
  });
  await fc.assert(comesBack, { seed: 1, numRuns: 50 });
});

test("a long quoted TSV gives rows before it has ended, and a late fault is an error", async () => {
  let sent = 0;
  async function* input() {
    yield Buffer.from("a\tb\n");
    for (; sent < 24; sent++) yield Buffer.from(`"${"word ".repeat(200_000)}\n""end"""\tx\n`);
    yield Buffer.from('a 5" disk\ty\n');
  }
  const rows = readRows("t.tsv", LAYOUT, { input: input() });
  expect((await rows.next()).value).toMatchObject({ line: 2, row: { b: "x" } });
  expect(sent).toBeLessThan(24);
  await expect(Readable.from(rows).toArray()).rejects.toThrow("t.tsv:50: a quotation mark is out of place");
});

test("the remedy for a third column of pairs works", async () => {
  const body = "Sit.\tAssis !\tcredit 1\n";
  await expect(loadPairs(scratch("p.txt", body))).rejects.toThrow("names all 3 columns");
  await expect(loadPairs(scratch("p.txt", `source\ttarget\n${body}`))).rejects.toThrow("Name every column");
  expect(await loadPairs(scratch("p.txt", `source\ttarget\tcredit\n${body}`))).toMatchObject({ targets: ["Assis !"] });
});

test.each([
  ["p.tsv", "\t"],
  ["p.csv", ","],
])("a first row of %s that could be a title or a header is refused until a header tells", async (name, separator) => {
  const read = (...rows: string[]) => readSentencePairs(scratch(name, rows.join("\n").replaceAll("|", separator)));
  await expect(read("|", "My pairs|", "a|b")).rejects.toThrow(`${name}:2: only the first cell is filled`);
  await expect(read("premise|Hypothesis", "a|b")).rejects.toThrow('"Hypothesis" could be data, or part of a header');
  expect(await read("My pairs|", "sentence1|sentence2", "a|b")).toEqual([["a", "b"]]);
  expect(await read("sentence1|sentence2", "a|")).toEqual([["a", ""]]);
  expect((await read("a|b", "c|")).flat()).toEqual(["a", "b", "c", ""]);
});

test("pairs come from CSV too", async () => {
  expect(await loadPairs(scratch("p.csv", '"Yes, sir",Oui\n'))).toMatchObject({ sources: ["Yes, sir"] });
});
