import { expect, test } from "vitest";
import { matchOf } from "../../../src/reader/span/scoring.js";

test.each<[string | null, string[], number, number]>([
  ["The  U.S. Navy!", ["us navy"], 1, 1],
  ["red red boat", ["a blue car", "red boat shed"], 0, 2 / 3],
  ["año", ["ño"], 0, 0],
  ["1914–18", ["191418"], 0, 0],
  [null, [], 1, 1],
  [null, ["Oslo"], 0, 0],
  ["Oslo", [], 0, 0],
  [null, ["the", "Oslo"], 0, 0],
  ["東京都", ["東京"], 0, 0.8],
  ["1928年", ["1929年"], 0, 0.5],
])("scores %j against %j", (prediction, answers, exact, f1) => {
  expect(matchOf(prediction, answers)).toEqual({ exact, f1: expect.closeTo(f1) });
});
