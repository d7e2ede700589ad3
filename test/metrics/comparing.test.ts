import { describe, expect, test } from "vitest";
import { score } from "../../src/index.js";
import { percentileInterval } from "../../src/metrics/resampling.js";
import { reweighted } from "../../src/metrics/reweighting.js";
import { Random } from "../../src/random.js";

describe("comparing systems", () => {
  const random = new Random(3);
  const reference = Array.from({ length: 400 }, () => "yes");
  const rightIn = (share: number) => reference.map((line) => (random.uniform() < share ? line : "no"));
  const [base, worse] = [rightIn(0.5), rightIn(0.2)];
  const slightlyWorse = base.with(base.indexOf("yes"), "no");
  // By aligned, each line scores 0 or 1.
  const systems = { base, twin: [...base], worse, slightlyWorse };
  const options = { references: [reference], systems, method: "aligned" as const };

  test("the interval is as wide as the standard error says, and ignores the other systems", async () => {
    const [{ score: mean, interval }] = (await score(options)).systems;
    const margin = 1.96 * Math.sqrt((mean * (1 - mean)) / reference.length);
    expect(interval).toEqual([expect.closeTo(mean - margin, 2), expect.closeTo(mean + margin, 2)]);
    expect((await score({ ...options, systems: { base } })).systems[0].interval).toEqual(interval);
    expect(percentileInterval(Float64Array.from({ length: 1000 }, (_, at) => 999 - at))).toEqual([25, 974]);
  });

  test("identical systems tie, and only a real drop fails the gate", async () => {
    const { systems, failures } = await score({ ...options, failIfWorseThan: "base" });
    expect(systems.map(({ p }) => p)).toEqual([null, 1, 1 / 1001, 1]);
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

  test("for TER, higher is worse", async () => {
    const failures = async (gate: object) => (await score({ ...options, method: "ter", ...gate })).failures;
    expect(await failures({ failIfWorseThan: "base" })).toEqual([
      expect.stringMatching(/^worse is worse than base by \d/),
    ]);
    expect(await failures({ failIfWorseThan: "worse" })).toEqual([]);
    expect(await failures({ failOver: 60 })).toEqual([expect.stringMatching(/^worse scores .*, over 60/)]);
  });

  test.each([
    [{ baseline: "best" }, "no system is named best. There are base, twin"],
    [{ failIfWorseThan: "base", resamples: 10 }, "can never show"],
    [{ failIfWorseThan: "base", baseline: "twin" }, "sets the baseline"],
    [{ failIfWorseThan: "base", systems: { base } }, "the only system"],
    [{ failUnder: Number.NaN }, "expected number"],
    [{ method: "chrf", failUnder: 0.9 }, "chrf runs from 0 to 100, not from 0 to 1"],
    [{ method: "ter", failOver: 0.5 }, "give 50"],
    [{ failUnder: 70 }, "aligned runs from 0 to 1"],
    [{ method: ["ter", "bleu"], failUnder: 30 }, "Give failOver"],
    [{ method: "bleu", failOver: 30 }, "Give failUnder"],
  ] as const)("refuses a gate that could not work: %#", async (wrong, message) => {
    await expect(score({ ...options, ...wrong })).rejects.toThrow(message);
  });
});

describe("the paired test", () => {
  const random = new Random(5);
  const draw = (lines: number) =>
    Array.from({ length: lines }, () =>
      Array.from({ length: 4 + random.below(5) }, () => "abcde"[random.below(5)]).join(" "),
    );

  test.each(["aligned", "bleu", "ter"] as const)("of %s counts every way to swap a few lines", async (method) => {
    const [reference, one, other] = [draw(6), draw(6), draw(6)];
    const gap = async (swaps: number) => {
      const [a, b] = [0, 1].map((side) => one.map((line, at) => (((swaps >> at) & 1) === side ? line : other[at])));
      const { systems } = await score({ method, references: [reference], systems: { a, b }, resamples: 0 });
      return Math.abs(systems[0].score - systems[1].score);
    };
    const gaps = await Promise.all(Array.from({ length: 64 }, (_, swaps) => gap(swaps)));
    const { systems } = await score({ method, references: [reference], systems: { one, other }, baseline: "one" });
    expect(systems[1].p).toBe(gaps.filter((drawn) => drawn > gaps[0] - 1e-9).length / 64);
  });

  test.each([1, 2, 5, 20])("seldom tells equal systems apart on %d lines", async (lines) => {
    let significant = 0;
    for (let seed = 0; seed < 300; seed++) {
      const texts = { references: [draw(lines)], systems: { one: draw(lines), other: draw(lines) } };
      const { systems } = await score({ ...texts, baseline: "one", resamples: 199, seed });
      significant += Number((systems[1].p as number) <= 0.05);
    }
    expect(significant).toBeLessThanOrEqual(lines <= 5 ? 0 : 24);
  });

  test("a gate needs six lines, or a significance of 1", async () => {
    const gate = (lines: number, more = {}) => {
      const good = [...draw(lines), ""];
      return score({
        references: [good],
        systems: { good, bad: good.map(() => "z") },
        failIfWorseThan: "good",
        ...more,
      });
    };
    await expect(gate(5)).rejects.toMatchObject({
      code: "INVALID_OPTION",
      message: expect.stringContaining("significance: 1"),
    });
    expect((await gate(6)).failures).toEqual([expect.stringContaining("(p = 0.031)")]);
    expect((await gate(1, { significance: 1 })).failures).toHaveLength(1);
  });
});

test.each([
  ["small counts", (random: Random) => random.below(2001) - 1000],
  ["counts at the limit of packing", () => 2 ** 25 / 8 - 1],
  ["large counts", (random: Random) => random.below(2 ** 30)],
  ["fractions", (random: Random) => random.below(64) / 8],
])("weighted sums of %s are exact", async (_, next) => {
  const random = new Random(1);
  const series = Array.from({ length: 5 }, () => Float64Array.from({ length: 8 }, () => next(random)));
  const sums: number[][] = [];
  const keep = (drawn: ArrayLike<number>) => sums.push(Array.from(drawn));
  await reweighted(keep, [series], 6, (weights, draw) => weights.fill(0).set([draw, 8 - draw], draw));
  expect(sums).toEqual(
    Array.from({ length: 6 }, (_, draw) => series.map((column) => draw * column[draw] + (8 - draw) * column[draw + 1])),
  );
});
