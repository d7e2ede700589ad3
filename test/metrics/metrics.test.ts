import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { type ScoreOptions, score, similarities, similarity, trainTranslator } from "../../src/index.js";
import { percentileInterval } from "../../src/metrics/bootstrap.js";
import { Random } from "../../src/random.js";
import { scratch } from "../support/files.js";

const SEEDED = { seed: 1, numRuns: 150 };
const sentence = fc.string({ unit: fc.constantFrom("a", "b", "c", " ", "😀"), maxLength: 25, size: "max" });

async function scoreOne(lines: string[], references: string[][], options: Partial<ScoreOptions> = {}) {
  return (await score({ references, systems: { one: lines }, resamples: 0, ...options })).systems[0];
}

describe("chrF", () => {
  const reference = ["The cat sat on the mat.", "猫が 座った 😀😀", "ab", "a\x85b\x1cc d", "", "aaaa aaaa"];
  const other = ["A cat is on a mat.", "犬", "abcdefg", "d", "", "b"];
  const lines = ["the cat sits on a mat", "猫が座る😀", "abcdefgh", "abcd", "x", "aaa"];

  test("gives the figures of sacreBLEU 2.6.0 for lines, pooled, and with two references", async () => {
    const expected = [35.9032637338299, 23.624272651704068, 55, 100, 0, 32.250580046403705];
    expect(await scoreOne(lines, [reference], { method: "chrf" })).toMatchObject({
      lines: expected.map((value) => expect.closeTo(value, 9)),
      score: expect.closeTo(32.043046499484404, 9),
    });
    expect((await scoreOne(lines, [reference, other], { method: "chrf" })).score).toBeCloseTo(48.16252843902291, 9);
  });
});

describe("aligned", () => {
  /** Every character's vector written out, and every cosine taken. */
  function plainAligned(hypothesis: string, reference: string): number {
    const spans = [
      [0, 1, 0.4],
      [-1, 1, 0.2],
      [0, 2, 0.2],
      [-2, 1, 0.1],
      [0, 3, 0.1],
    ];
    const [given, wanted] = [hypothesis, reference].map((text) => {
      const letters = [...`  ${text.trim().replace(/ +/g, " ")}  `];
      return letters.flatMap((letter, at) =>
        letter === " " ? [] : [spans.map(([from, to]) => letters.slice(at + from, at + to).join(""))],
      );
    });
    const cosine = (one: string[], other: string[]) =>
      spans.reduce((sum, [, , weight], at) => sum + (one[at] === other[at] ? weight : 0), 0);
    const share = (side: string[][], rest: string[][]) => {
      const sum = side.reduce((total, one) => total + Math.max(0, ...rest.map((other) => cosine(one, other))), 0);
      return Math.min(sum, rest.length) / side.length;
    };
    const [precision, recall] = [share(given, wanted), share(wanted, given)];
    return (5 * precision * recall) / (4 * precision + recall) || 0;
  }

  test("is the F-score of each character's best cosine", async () => {
    const pairs = fc.sample(fc.tuple(sentence, sentence), SEEDED);
    const { lines } = await scoreOne(
      pairs.map(([one]) => one),
      [pairs.map(([, other]) => other)],
    );
    expect(lines).toEqual(pairs.map(([one, other]) => expect.closeTo(plainAligned(one, other), 12)));
  });

  test("ignores case, width and spacing, but not order, repetition or a missing space", async () => {
    expect(await similarity("ＴＨＥ\u2028 Cafe\u0301 ", "the café")).toBe(1);
    expect(await similarity("猫 が 3 匹", "猫が３匹")).toBe(1);
    for (const changed of ["man bites dog", "dog bites man dog bites man", "dogbitesman"]) {
      expect(await similarity(changed, "dog bites man")).toBeLessThan(0.96);
    }
  });

  test("is symmetric as a similarity", async () => {
    const pairs = fc.sample(fc.tuple(sentence, sentence), SEEDED);
    const back = await similarities(pairs.map(([one, other]) => [other, one]));
    expect(await similarities(pairs)).toEqual(back.map((value) => expect.closeTo(value, 12)));
  });
});

describe.each(["aligned", "chrf"] as const)("%s", (method) => {
  test("scores a line by itself, by its best reference, and 0 if it is empty", async () => {
    const [first, second] = [
      ["a big dog", "it rains", "", "so long"],
      ["a hound", "rain falls", "", ""],
    ];
    const lines = ["a big hound", "rain falls", "", " "];
    const together = await score({ method, references: [first, second], systems: { first, lines } });
    const alone = (line: number, reference: string[]) => scoreOne([lines[line]], [[reference[line]]], { method });
    for (const line of [0, 1]) {
      const best = Math.max((await alone(line, first)).score, (await alone(line, second)).score);
      expect(together.systems[1].lines[line]).toBe(best);
    }
    expect(together.systems[1].lines.slice(2)).toEqual([0, 0]);
  });
});

describe("comparing systems", () => {
  const random = new Random(3);
  const reference = Array.from({ length: 400 }, () => "yes");
  const rightIn = (share: number) => reference.map((line) => (random.uniform() < share ? line : "no"));
  const [base, worse] = [rightIn(0.5), rightIn(0.2)];
  const slightlyWorse = base.with(base.indexOf("yes"), "no");
  const options = { references: [reference], systems: { base, twin: [...base], worse, slightlyWorse } };

  test("the interval is as wide as the standard error says, and ignores the other systems", async () => {
    const [{ score: mean, interval }] = (await score(options)).systems;
    const margin = 1.96 * Math.sqrt((mean * (1 - mean)) / reference.length);
    expect(interval).toEqual([expect.closeTo(mean - margin, 2), expect.closeTo(mean + margin, 2)]);
    expect((await scoreOne(base, [reference], { resamples: 1000 })).interval).toEqual(interval);
    expect(percentileInterval(Float64Array.from({ length: 1000 }, (_, at) => 999 - at))).toEqual([25, 974]);
  });

  test("identical systems tie, and only a real drop fails the gate", async () => {
    const { systems, failures } = await score({ ...options, failIfWorseThan: "base" });
    expect(systems.map(({ p }) => p)).toEqual([null, 1, 1 / 1001, expect.toSatisfy((p) => p > 0.2)]);
    expect(systems[1]).toMatchObject({ difference: 0, interval: systems[0].interval });
    expect(failures).toEqual([expect.stringMatching(/^worse is worse than base/)]);
    expect((await score({ ...options, failIfWorseThan: "base", significance: 1 })).failures).toHaveLength(2);
  });

  test("the test is paired: a small drop shows, where the intervals overlap", async () => {
    const dropped = base.map((line, at) => (at % 20 === 0 ? "no" : line));
    const [one, other] = (await score({ references: [reference], systems: { base, dropped }, baseline: "base" }))
      .systems;
    expect(other.interval?.[1]).toBeGreaterThan(one.score);
    expect(other.p).toBeLessThan(0.05);
  });

  test.each([
    [{ baseline: "best" }, "no system is named best. There are base, twin"],
    [{ failIfWorseThan: "base", resamples: 10 }, "can never show"],
    [{ failIfWorseThan: "base", baseline: "twin" }, "sets the baseline"],
    [{ failIfWorseThan: "base", systems: { base } }, "the only system"],
    [{ failUnder: Number.NaN }, "failUnder"],
  ])("refuses a gate that could not work: %#", async (wrong, message) => {
    await expect(score({ ...options, ...wrong })).rejects.toThrow(message);
  });
});

describe("with an encoder", async () => {
  const reference = ["the cat sat on the mat", "a dog barks", "it rains", "so long"];
  const source = ["le chat est assis", "un chien aboie", "il pleut", "adieu"];
  const lines = ["a cat is on the mat", "the dog", "", "so long"];
  const train = reference.map((line, at) => [line, source[at]] as const);
  const { translator: model } = await trainTranslator({ train, dim: 20, epochs: 2, tokenizer: "word", minCount: 1 });
  afterAll(() => model.dispose());

  const dot = (one: number[], other: number[]) => one.reduce((sum, value, at) => sum + value * other[at], 0);
  const cosine = (one: number[], other: number[]) => dot(one, other) / Math.sqrt(dot(one, one) * dot(other, other));

  test("each method is what its definition gives on the encoder's states", async () => {
    const [given, wanted] = (await model.encode([lines[0], reference[0]])).map(({ tokens, states, context }) => {
      const rows = tokens.map((_, at) => [...states.subarray(20 * at, 20 * at + 20)]);
      return { rows, context: [...context], sum: rows.reduce((sum, row) => sum.map((value, at) => value + row[at])) };
    });
    const share = (side: number[][], rest: number[][]) =>
      side.reduce((sum, one) => sum + Math.max(0, ...rest.map((other) => cosine(one, other))), 0) / side.length;
    const [precision, recall] = [share(given.rows, wanted.rows), share(wanted.rows, given.rows)];
    const expected = {
      context: cosine(given.context, wanted.context),
      mean: cosine(given.sum, wanted.sum),
      aligned: ((2 * precision * recall) / (precision + recall) + 3 * (await similarity(lines[0], reference[0]))) / 4,
    };
    for (const method of ["context", "mean", "aligned"] as const) {
      expect(await similarity(lines[0], reference[0], { method, model })).toBeCloseTo(expected[method], 5);
    }
  });

  test.each(["context", "mean", "aligned"] as const)("%s scores a line the same in any company", async (method) => {
    const others = Object.fromEntries(
      [1, 5, 40].map((times) => [times, lines.map((line) => `${line} a `.repeat(times))]),
    );
    const { systems } = await score({ method, model, references: [reference], systems: { ...others, lines } });
    const alone = await scoreOne([lines[1]], [[reference[1]]], { method, model });
    expect(systems[3].lines.slice(1)).toEqual([alone.score, 0, 1]);
  });

  test("a model trained on the spot is seeded, and scores the same from its file", async () => {
    const options = { references: [reference], systems: { lines }, preset: "paper", dim: 8, epochs: 2 } as const;
    const saveModel = scratch("model.safetensors");
    const trained = await score({ ...options, source, saveModel });
    expect(trained.signature).toMatch(/^method:context\|nrefs:1\|model:[0-9a-f]{16}\|device:\w+\|precision:fp32\|/);
    expect(await score({ ...options, model: saveModel })).toEqual(trained);
    expect(await score({ ...options, source })).toEqual(trained);
    expect((await score({ ...options, source, epochs: 1 })).signature).not.toBe(trained.signature);
    await expect(score({ ...options, source, saveModel })).rejects.toThrow("force: true");
  });

  test("the default trains nothing, and the others say what they need", async () => {
    const options = { references: [reference], systems: { lines } };
    expect((await score({ ...options, source })).signature).toContain("model:none");
    await expect(score({ ...options, method: "mean" })).rejects.toThrow("mean needs --model, or --source");
    await expect(similarity("a ".repeat(6000), "a", { model })).rejects.toThrow("Line 1 of the pairs: more than");
  });
});
