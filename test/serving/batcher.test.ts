import { expect, test } from "vitest";
import { Batcher } from "../../src/serving/batcher.js";

/** Upper-cases words, at a token a letter, and fails on "bad". */
function shouting() {
  const batches: string[][] = [];
  const batcher = new Batcher<string, string>({
    backend: "cpu",
    capacity: { items: 3, tokens: 8 },
    tokensOf: ({ length }) => length,
    async run(words) {
      batches.push([...words]);
      if (words.includes("bad")) throw new Error("bad word");
      return words.map((word) => word.toUpperCase());
    },
  });
  const call = async (groups: string[][], signal?: AbortSignal): Promise<string> => {
    const results: string[] = [];
    for await (const group of batcher.results(groups, signal)) results.push(...group);
    return results.join(" ");
  };
  return { batches, call, batcher };
}

test("calls that arrive together share batches, within both bounds", async () => {
  const { batches, call } = shouting();
  const words = ["a", "b", "toolong", "c", "d", "muchtoolong"];
  expect(await Promise.all(words.map((word) => call([[word]])))).toEqual(words.map((word) => word.toUpperCase()));
  expect(batches).toEqual([["a", "b", "c"], ["toolong", "d"], ["muchtoolong"]]);
});

test("a call's own groups stay apart, and a long call lets a later one in", async () => {
  const { batches, call } = shouting();
  const long = call([..."abcdefgh"].map((letter) => [letter]));
  await new Promise(setImmediate);
  expect(await call([["x"]])).toBe("X");
  expect(batches.length).toBeLessThan(8);
  expect(await long).toBe("A B C D E F G H");
  expect(batches).toHaveLength(8);
});

test("a group of several batches' worth goes in even parts, and keeps its order", async () => {
  const { batches, batcher } = shouting();
  const words = ["aaaa", "bbbb", "cccc", "dddd", "eeeeeee", "f"];
  expect(await batcher.submitInParts(words)).toEqual(words.map((word) => word.toUpperCase()));
  expect(batches).toEqual([words.slice(0, 2), words.slice(2, 4), words.slice(4)]);
});

test("a bad or aborted call fails alone, and an aborted one is never run", async () => {
  const { batches, call } = shouting();
  const controller = new AbortController();
  const calls = [call([["a"]]), call([["bad"]]), call([["gone"]], controller.signal), call([["b"]])];
  controller.abort();
  expect(await Promise.allSettled(calls)).toMatchObject([
    { value: "A" },
    { reason: { message: "bad word" } },
    { reason: { code: "ABORTED" } },
    { value: "B" },
  ]);
  expect(batches.flat()).not.toContain("gone");
});

test.each([
  ["cpu", 2],
  ["cuda", 3],
] as const)("a long call keeps the %s supplied with %i batches", async (backend, expected) => {
  const running: (() => void)[] = [];
  const batcher = new Batcher<number, number>({
    backend,
    capacity: { items: 1, tokens: 1 },
    tokensOf: () => 1,
    run: (items) => new Promise((resolve) => running.push(() => resolve([...items]))),
  });
  const settle = async () => {
    for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate);
  };
  const results = batcher.results([[0], [1], [2], [3], [4], [5]]);
  for (const item of [0, 1, 2]) {
    const next = results.next();
    await settle();
    expect(running).toHaveLength(expected);
    running.shift()?.();
    expect((await next).value).toEqual([item]);
  }
});

test("batches go into lanes only while there is work for all of them", async () => {
  const inLanes = async (batches: number, tokens = 10) => {
    const flags: boolean[] = [];
    let [running, most] = [0, 0];
    const batcher = new Batcher<number, number>({
      backend: "cpu",
      lanes: 4,
      capacity: { items: 1, tokens: 10 },
      tokensOf: () => tokens,
      async run(items, inLane) {
        flags.push(inLane);
        most = Math.max(most, ++running);
        for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
        running--;
        return [...items];
      },
    });
    await Promise.all(Array.from({ length: batches }, (_, at) => batcher.submit([at])));
    return { inLane: flags.filter(Boolean).length, most };
  };
  expect(await inLanes(1, 100)).toEqual({ inLane: 0, most: 1 });
  expect(await inLanes(3)).toEqual({ inLane: 0, most: 2 });
  expect(await inLanes(12)).toEqual({ inLane: 12, most: 6 });
});
