import { expect, test } from "vitest";
import { loadPairs } from "../../src/data/parallel/pairs.js";
import { textOfCell, tsvCell } from "../../src/io/cells.js";
import { sentencesOf } from "../../src/io/lines.js";
import { scratch } from "../support/files.js";

test.each([
  ["a.xlf", '\uFEFF<?xml version="1.0"?>\r\n<xliff version="1.2">\r\n<source>Hi</source>', "XLIFF"],
  ["a.txt", '<tmx version="1.4">\n<seg>Hi</seg>', "TMX"],
  ["a.ts", '<!DOCTYPE TS>\n<TS version="2.1">', "XML"],
  ["strings", '<!-- ours -->\n<resources>\n<string name="a">Hi</string>', "XML"],
  ["a.de", '# German\nmsgid "Hi"\nmsgstr "Hallo"\n', "PO"],
  ["a.arb", '{\n\t"hi": "Hallo",\n\t"bye": "Tschau"\n}', "JSON"],
  ["a.txt", '{"text": "Hi"}\n{"text": "Bye"}', "JSON"],
  ["a.JSON", '["Hi", "Bye"]', "JSON"],
  ["a.strings", '/* a */\n"hi" = "Hallo";', "Apple"],
  ["a.yml", "de:\n  hi: Hallo", "keys and values"],
  ["a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi", "subtitle"],
])("%s is refused by its kind, as lines and as pairs (%#)", async (name, text, kind) => {
  const path = scratch(name, text);
  for (const data of [path, { source: path, target: path }]) {
    await expect(loadPairs(data)).rejects.toThrow(new RegExp(`this is [^,]*${kind}.*lists of strings`));
  }
});

test("a table is no file of sentences", async () => {
  await expect(sentencesOf(scratch("a.csv", "key,text\nhi,Hallo\n"))).rejects.toThrow("this is a table");
});

test.each([
  ["a.txt", "<b>Save</b> the file\n<a>Open</a>"],
  ["a.txt", "{count} files\n[Applause]"],
  ["a.txt", '["Hi"] he said\nmsgid is a keyword'],
  ["dev.arb", "مرحبا\nشكرا"],
  ["train.po", "Tak\nNie"],
  ["a.csv", "Yes, sir\nNo"],
])("sentences that only look like markup are read (%#)", async (name, text) => {
  expect(await sentencesOf(scratch(name, text))).toEqual(text.split("\n"));
});

test.each(["utf16le", "utf16be"])("%s without a BOM is refused", async (encoding) => {
  const bytes = Buffer.from("Good day\nBye\n", "utf16le");
  const path = scratch("a.txt", encoding === "utf16be" ? bytes.swap16() : bytes);
  await expect(sentencesOf(path)).rejects.toThrow("a.txt:1: this is not UTF-8");
});

test.each(["=a", "'=a", "-b", "@c", "'d", "-1"])("%s comes back from its cell", (text) => {
  expect(tsvCell(text)).not.toMatch(/^[-=@]\D/);
  expect(textOfCell(tsvCell(text))).toBe(text);
});
