import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { loadVectors } from "../../src/data/vectors/vectors.js";
import { trainReader } from "../../src/index.js";
import { readReader } from "../../src/reader/stored.js";
import { SAVED_AS, scratch } from "../support/files.js";

type Entries = [string, number[]][];

/** The first value's first byte is a newline, and the second's a space. */
const AWKWARD = [...new Float32Array(Uint8Array.of(10, 0, 128, 63, 32, 0, 0, 64).buffer)];
const ENTRIES: Entries = [
  ["The", AWKWARD],
  ["Paris", [3, 4]],
  ["the", [5, -6.5]],
  ["PARIS", [7, 8]],
  ["café", [9, 10]],
  ["東京", [11, 0.125]],
  ["<unk>", [13, 14]],
];
const TOKENS = ["<unk>", "@entity0", "the", "paris", "café", "東京", "at", "The"];
const EXPECTED = { 2: [5, -6.5], 3: [3, 4], 4: [9, 10], 5: [11, 0.125], 7: AWKWARD };

const header = (entries: Entries): string => `${entries.length} ${entries[0][1].length}\n`;
const glove = (entries: Entries, end = "\n"): string => entries.map((entry) => entry.flat().join(" ") + end).join("");
const binary = (entries: Entries, end = "\n"): Buffer =>
  Buffer.concat([
    Buffer.from(header(entries)),
    ...entries.flatMap(([word, values]) =>
      [`${word} `, new Uint8Array(Float32Array.from(values).buffer), end].map((part) => Buffer.from(part)),
    ),
  ]);

async function rowsOf(contents: string | Buffer, tokens = TOKENS, dim = 2) {
  const { rows } = await loadVectors(scratch("vectors", contents), tokens, dim);
  return Object.fromEntries([...rows].map(([row, values]) => [row, [...values]]));
}

describe.each([
  ["word2vec's text", header(ENTRIES) + glove(ENTRIES)],
  ["fastText's", header(ENTRIES) + glove(ENTRIES, " \n")],
  ["GloVe's", glove([...ENTRIES, ["at name@domain.com", [1, 1]]])],
])("reads %s", (_, text) => {
  test.each(SAVED_AS)("saved %s", async (_, save) => expect(await rowsOf(save(text))).toEqual(EXPECTED));
});

test.each([
  ["with newlines", binary(ENTRIES)],
  ["without newlines", binary(ENTRIES, "")],
  ["gzipped", gzipSync(binary(ENTRIES))],
])("reads word2vec's binary %s", async (_, bytes) => expect(await rowsOf(bytes)).toEqual(EXPECTED));

test("reads entries that straddle the stream's chunks", async () => {
  const entries: Entries = Array.from({ length: 3000 }, (_, at) => [`wörd${at}`, Array(50).fill(at / 4)]);
  const words = entries.map(([word]) => word);
  const expected = { ...entries.map(([, values]) => values) };
  for (const contents of [binary(entries), glove(entries)]) expect(await rowsOf(contents, words, 50)).toEqual(expected);
});

test("passes over words that are not UTF-8", async () => {
  expect(await rowsOf(Buffer.from("caf\xe9 1 2\nthe 3 4\n", "latin1"))).toEqual({ 2: [3, 4], 7: [3, 4] });
});

test.each<[string, string | Buffer, string]>([
  ["another size", "the 1 2 3\n", "vectors of size 3, but the model's is 2. Pass dim: 3"],
  ["a short line", "2 2\nthe 1 2\n\nparis 1\n", 'vectors:4: "paris" has 1 values'],
  ["a value that is no number", "the 1 2\nparis nan 1\n", 'vectors:2: "paris" has a value that is not a finite'],
  ["missing entries", "3 2\nthe 1 2\n", "promises 3 vectors, but there are 1"],
  ["text cut short", "the 1 2\nother 1", '"other" has 1 values'],
  ["binary cut short", binary(ENTRIES).subarray(0, -3), "ends inside vector 7"],
  ["a fastText model", Buffer.from(Int32Array.of(793_712_314, 12).buffer), "Give the .vec file"],
  ["carriage returns as line ends", "2 2\rthe 1 2\rparis 3 4\r", "Save it with LF or CRLF"],
  ["prose", "Once upon a time\n", "these are not word vectors"],
  ["another language", "le 1 2\n", "none of the vocabulary's words"],
])("refuses %s", (_, contents, message) => expect(rowsOf(contents)).rejects.toThrow(message));

test("training starts from the vectors, and reports their coverage", async () => {
  const out = scratch("reader.safetensors");
  const questions = [{ question: "@placeholder saw paris", answer: "@entity0" }];
  let coverage: unknown;
  const { reader } = await trainReader({
    ...{ train: [{ passage: "@entity0 saw the @entity1", questions }], vectors: scratch("v.txt", glove(ENTRIES)) },
    ...{ out, dim: 2, epochs: 1, rate: 1e-9, minCount: 1, device: "cpu", threads: 1 },
    onStart: (plan) => (coverage = plan.vectors),
  });
  await reader.dispose();
  expect(coverage).toEqual({ entries: 7, words: 3, found: 2, recased: 1 });
  const { description, weights } = await readReader(out);
  const row = description.vocabulary.tokens.indexOf("paris");
  expect([...(weights.get("embedding")?.data.subarray(2 * row, 2 * row + 2) ?? [])]).toEqual([3, 4]);
});
