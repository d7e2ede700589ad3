import { expect, test } from "vitest";
import { bleu } from "../../src/text/overlap/bleu.js";
import { tokenizerFor } from "../../src/text/overlap/choose-tokenizer.js";
import { chrf } from "../../src/text/overlap/chrf.js";
import { corpusScore } from "../../src/text/overlap/overlap.js";
import { ter } from "../../src/text/overlap/ter.js";

const reference = [
  "The cat's owner paid $1,200.50 (in cash) on 3-4 May.",
  "猫が 座った、窓の前に 😀😀",
  "ab",
  "a\x85b\u001cc d\ufeffe",
  "",
  "the the cat sat on the mat",
  "“R&amp;D” costs €5 — a..5 up 2.",
];
const other = [
  "On May 3-4, the owner of the cat paid $1,200.50.",
  "犬が窓の前に座った。",
  "abcdefg",
  "d",
  "",
  "on the mat the cat sat down quietly today",
  "",
];
const lines = [
  "On 3-4 May the cat's owner paid $1,200.50 in cash.",
  "猫が窓の前に座る😀",
  "abcdefgh",
  "a b c d\ufeffe ",
  "x",
  "the mat the the the cat sat on",
  "“R&D” cost €5—a..5 <skipped>up 2.",
];

// From sacreBLEU 2.6.0: the score with one reference, that with both, and the sum of the lines' scores with both.
test.each([
  ["case:mixed|eff:no|tok:13a|smooth:exp", bleu("13a"), 49.5805809, 55.9530848, 257.7676561],
  ["case:mixed|eff:no|tok:intl|smooth:exp", bleu("intl"), 47.9115727, 53.6093068, 315.6510967],
  ["case:mixed|eff:no|tok:zh|smooth:exp", bleu("zh"), 48.3453372, 55.6689998, 325.4771622],
  ["case:mixed|eff:no|tok:char|smooth:exp", bleu("char"), 67.8604714, 77.0224046, 468.2710993],
  ["case:mixed|eff:no|tok:none|smooth:exp", bleu("none"), 37.7897011, 44.4546113, 205.273906],
  ["case:mixed|eff:yes|nc:6|nw:0|space:no", chrf(), 65.1628686, 68.8280888, 443.257847],
  ["case:mixed|eff:yes|nc:6|nw:2|space:no", chrf(2), 63.0730628, 66.5109982, 414.9495025],
  ["case:lc|tok:tercom|norm:no|punct:yes|asian:no", ter(), 56.25, 55.5555556, 467.8571429],
  ["case:lc|tok:tercom|norm:yes|punct:yes|asian:yes", ter(true), 34.6153846, 39.0804598, 383.0212551],
])("gives sacreBLEU's figures for %s", (signature, overlap, ...expected) => {
  const statistics = lines.map((line, at) => overlap.against([reference[at], other[at]])(line));
  const sums = Array.from({ length: overlap.width }, (_, at) => statistics.reduce((sum, line) => sum + line[at], 0));
  expect([
    corpusScore(overlap, lines, reference),
    overlap.corpusValue(sums),
    statistics.reduce((sum, line) => sum + overlap.lineValue(line), 0),
  ]).toEqual(expected.map((value) => expect.closeTo(value, 6)));
  expect(Object.entries(overlap.signature).map((field) => field.join(":"))).toEqual(signature.split("|"));
});

test("BLEU judges a short line by the orders that it has, but not a corpus", () => {
  const { against, lineValue, corpusValue } = bleu("13a");
  expect([lineValue, corpusValue].map((value) => value(against(["so long"])("so long")))).toEqual([100, 0]);
});

test.each([
  [[30, 3, 11], [28, 5, 11], 24],
  [[90, 1, 97], [60, 1, 97], 30],
  [[60, 1, 3], [60, 2, 5], 40],
  [[2, 1, 7], [140, 3, 7], 138],
  [[120, 7, 13], [4, 1, 13], 117],
  [[45, 2, 23], [50, 3, 23], 45],
])("TER counts sacreBLEU's edits on long and lopsided lines: %j and %j", (given, wanted, edits) => {
  const words = ([length, step, kinds]: number[]) =>
    Array.from({ length }, (_, at) => `w${(at * at * step + at) % kinds}`).join(" ");
  expect(ter().against([words(wanted)])(words(given))[0]).toBe(edits);
});

test.each([
  ["13a", ["The mayor of Beijing (北京) spoke at length on Monday.", ""]],
  ["13a", ["彼 は 毎朝 公園 を 走 る 。"]],
  ["13a", ["시장은 월요일에 말했다."]],
  ["13a", []],
  ["zh", ["保存", "用 Visual Studio 打开文件", null]],
  ["char", ["彼は毎朝公園を走る。"]],
  ["char", ["เขาวิ่งในสวนทุกเช้า และกลับบ้านตอนสาย"]],
])("%s suits %j", (tokenizer, text) => {
  expect(tokenizerFor(text)).toBe(tokenizer);
});
