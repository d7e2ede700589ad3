import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { dynctx, failure } from "../support/commands.js";
import { scratch } from "../support/files.js";

function testSet() {
  const files = {
    reference: "the cat sat\nit rains\n",
    good: "the cat sat\nit rains\n",
    fair: "a cat sat\nit pours\n",
    bad: "no\n\n",
  };
  const [reference, ...systems] = Object.entries(files).map(([name, text]) => scratch(`${name}.txt`, text));
  return { reference, systems, out: scratch("scores.tsv") };
}

test("scores, then correlates and plots what it wrote", () => {
  const { reference, systems, out } = testSet();
  const args = ["score", "--reference", reference, "--reference", systems[2], ...systems, "--out", out];
  const { stdout } = dynctx(...args, "--method", "mean", "--method", "chrf", "--baseline", systems[1]);
  expect(stdout).toMatch(/^good +100\.00 +100\.00 to 100\.00 +\+\d/m);
  expect(stdout).toMatch(/^Signature: method:chrf\|nrefs:2\|/m);
  expect(readFileSync(out, "utf8")).toMatch(/^system\tline\tscore\tsystem_score\ngood\t1\t100\t100\n/);
  expect(dynctx(...args)).toEqual(failure(1, "--force"));

  const [bySystem, bySegment] = [
    "system,score\ngood,3\nfair,2\nbad,1\nlost,0",
    "system,line,score\ngood,2,90\nfair,2,40",
  ].map((text) => scratch("human.csv", text));
  const plot = scratch("plot.svg");
  const correlation = dynctx(
    "correlate",
    "--human-system",
    bySystem,
    "--human-segment",
    bySegment,
    out,
    "--plot",
    plot,
    "--json",
  );
  expect(correlation).toMatchObject({ status: 0, stderr: expect.stringContaining("lost") });
  expect(JSON.parse(correlation.stdout)).toMatchObject({ pearson: expect.any(Number), kendall: 1, pairs: 1 });
  expect(readFileSync(plot, "utf8")).toContain(">fair<");
});

test("a failed gate has its own status, and the results are still written", () => {
  const { reference, systems, out } = testSet();
  const failed = dynctx("score", "--reference", reference, ...systems, "--fail-under", "0.3", "--out", out);
  expect(failed).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("good"),
    stderr: expect.stringMatching(/^Failed: bad scores/),
  });
  expect(readFileSync(out, "utf8")).toContain("bad\t2\t0\t");
  expect(dynctx("score", "--reference", reference, ...systems, "--fail-if-worse-than", "bad").status).toBe(0);
});

test("compares two sentences or a file of pairs", () => {
  expect(dynctx("similarity", "007", "--", "007").stdout).toBe("1.0000\n");
  expect(dynctx("similarity", "--pairs", scratch("pairs.tsv", "\na\tA\n\n"), "--json").stdout).toBe(
    '{"similarity":0}\n{"similarity":1}\n',
  );
  expect(dynctx("similarity", "alone")).toEqual(failure(2, "two sentences"));
});
