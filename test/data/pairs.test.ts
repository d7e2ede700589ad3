import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadPairs } from "../../src/data/parallel/pairs.js";
import { learnPieces } from "../../src/text/subwords.js";
import { Tokenizer, type TokenizerName, UNKNOWN_ROW } from "../../src/text/tokenizer.js";
import { scratch } from "../support/files.js";

const TEXTS = ["The lower, the slower.", "The lowest tower is slowest!", "猫が好きです。", "犬も好きです。"];
const learn = (tokenizer: TokenizerName, minCount = 2, texts = TEXTS) =>
  Tokenizer.learn(texts, { tokenizer, minCount, subwords: 100 });

describe("subwords", () => {
  test("restore any text, with no unknown token", async () => {
    const tokenizer = await learn("subword");
    const part = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(...TEXTS, " ", "<unk>", "<0x41>", "▁"));
    const restores = fc.property(fc.array(part), (parts) => {
      const text = parts.join("").replaceAll("\uFFFD", "");
      const rows = tokenizer.encode(text);
      expect(rows).not.toContain(UNKNOWN_ROW);
      expect(tokenizer.decode(rows)).toBe(text.normalize("NFC").replace(/\s+/g, " ").trim());
    });
    fc.assert(restores, { seed: 1, numRuns: 300 });
  });

  test("join what is frequent, and spell rare characters in bytes", async () => {
    const tokenizer = await learn("subword");
    expect(tokenizer.split("The 好きです。é")).toEqual([" The", " ", "好きです", "。", "<0xC3>", "<0xA9>"]);
  });

  test("leave out bytes that make no character, and never break a line", async () => {
    const tokenizer = await learn("subword");
    const rows = [" The", "<0xE7>", "<0x0A>", "<unk>", "<bos>", "e"].map((token) => tokenizer.tokens.indexOf(token));
    expect(tokenizer.decode(rows)).toBe("The e");
  });

  test("always merge a pair that a recount finds the most frequent", async () => {
    const word = fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength: 1, maxLength: 8 });
    const agrees = fc.asyncProperty(fc.array(fc.tuple(word, fc.integer({ min: 1, max: 9 }))), async (entries) => {
      const counts = new Map(entries);
      let words = [...counts].map(([text, count]) => ({ spelling: ` ${[...text].join("  ")} `, count }));
      for (const piece of (await learnPieces(counts, 4, 1)).filter(({ length }) => length > 1)) {
        const pairs = new Map<string, number>();
        for (const { spelling, count } of words) {
          for (const [, pair] of spelling.matchAll(/(?=( \w+ {2}\w+ ))/g))
            pairs.set(pair, (pairs.get(pair) ?? 0) + count);
        }
        const most = Math.max(...pairs.values());
        const [merged] = [...pairs].find(([pair, count]) => count === most && pair.replaceAll(" ", "") === piece) ?? [];
        expect(merged, piece).toBeDefined();
        words = words.map(({ spelling, count }) => ({
          spelling: spelling.replaceAll(`${merged}`, ` ${piece} `),
          count,
        }));
      }
    });
    await fc.assert(agrees, { seed: 1, numRuns: 200 });
  });
});

test("words are whole, but single characters in scripts without spaces", async () => {
  const tokenizer = await learn("word", 1);
  expect(tokenizer.split("The naïve猫です, 42")).toEqual([" The", " naïve", "猫", "で", "す", ",", " 42"]);
  for (const text of TEXTS) expect(tokenizer.decode(tokenizer.encode(text))).toBe(text);
  expect(tokenizer.decode(tokenizer.encode("The castle is lower."))).toBe("The <unk> is lower.");
});

test("tokenised text is split at spaces alone, and cannot name a special token", async () => {
  const tokenizer = await learn("space", 2, ["it's <eos> rare", "it's <eos>"]);
  expect(tokenizer.tokens).toEqual(["<unk>", "<bos>", "<eos>", "it's"]);
  expect(tokenizer.decode(tokenizer.encode(" it's\t<eos>  rare\r"))).toBe("it's <unk> <unk>");
});

describe("pairs", () => {
  const trimmed = async (data: Parameters<typeof loadPairs>[0]) => {
    const { sources, targets } = await loadPairs(data);
    return sources.map((source, at) => [source.trim(), targets[at].trim()]);
  };

  test("keep their lines through a BOM, CRLF, U+2028, empty lines and a missing final newline", async () => {
    const [source, target] = [scratch("a", "\uFEFFone\r\n\r\ntwo\u2028more\r\n"), scratch("b", "un\nrien\ndeux")];
    expect(await trimmed({ source, target })).toEqual([
      ["one", "un"],
      ["", "rien"],
      ["two\u2028more", "deux"],
    ]);
  });

  test("come from TSV, in which quotation marks are text", async () => {
    const table = scratch("pairs.tsv", 'Source\tTarget\r\n"Go\t« Va\t\r\n\t\r\n\tseul\r\nnow" then\t»');
    expect(await trimmed(table)).toEqual([
      ['"Go', "« Va"],
      ["", "seul"],
      ['now" then', "»"],
    ]);
  });

  test("take the columns that a header names, also where carriage returns end the lines", async () => {
    expect(await trimmed(scratch("pairs.tsv", "id\ttarget\tsource\r1\tun\tone\r"))).toEqual([["one", "un"]]);
  });

  test.each(["Corpus", "Corpus\t"])("keep their direction below the title %j", async (title) => {
    expect(await trimmed(scratch("pairs.tsv", `${title}\n\nTarget\tSource\nun\tone\n`))).toEqual([["one", "un"]]);
  });

  test.each([
    [() => ({ source: scratch("a", "1\n2\n3\n"), target: scratch("b", "1\n2\n") }), /a has 3 and .*b has 2/],
    [() => scratch("a.tsv", "a\tb\n\nc,d\n"), /a\.tsv:3: .* got 1\./],
    [() => scratch("a.tsv", "1\ta\tb\n"), /a\.tsv:1: .* got 3\./],
    [() => scratch("a.tsv", Buffer.from("a\tb\nc\t\xe9\n", "latin1")), /a\.tsv:2: this is not UTF-8/],
    [() => ["a.en", "a.ja"] as never, /Pair 1: expected two strings/],
    [() => undefined as never, /Give the pairs as/],
  ])("are refused with the place and the cause (%#)", async (data, message) => {
    await expect(loadPairs(data())).rejects.toMatchObject({
      code: "INVALID_DATA",
      message: expect.stringMatching(message),
    });
  });
});
