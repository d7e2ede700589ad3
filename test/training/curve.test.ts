import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { learningCurve } from "../../src/training/curve.js";

/** Each panel's points, and the marks of the kept epoch. */
function drawn(losses: number[], scores?: number[]) {
  const results = losses.map((loss, at) => ({
    ...{ epoch: at + 1, loss, examples: 1, seconds: 1 },
    ...{ score: scores?.[at], kept: at < 2 },
  }));
  const [points, marks]: { x: number; y: number }[][] = [[], []];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes: { cx, cy, r } }) => {
    if (name === "circle") (r === "3" ? points : marks).push({ x: Number(cx), y: Number(cy) });
  });
  const svg = learningCurve(results, { title: "Validation loss", factor: -1 });
  expect(svg).not.toMatch(/NaN|Infinity/);
  parser.write(svg).close();
  return { points, marks };
}

test("draws losses to scale, the lower the lower, and marks the kept epoch in both panels", () => {
  const { points, marks } = drawn([4, 2, 1], [-3, -2, -2.5]);
  const [first, second, third] = points.map(({ y }) => y);
  expect((second - first) / (third - second)).toBeCloseTo(2, 1);
  expect(points.slice(3).toSorted((a, b) => b.y - a.y)[0]).toEqual(points[4]);
  expect(marks).toEqual([points[1], points[4]]);
});

test.each([[[]], [[0]], [[1.5, 1.5]]])("copes with the losses %j", (losses) => {
  expect(drawn(losses).points).toHaveLength(losses.length);
});
