import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { dynctx, failure, scriptOf } from "../support/commands.js";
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
  const { stdout } = dynctx(...args, "--method", "chrf", "--baseline", systems[1]);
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
  expect(
    dynctx("score", "--reference", reference, ...systems, "--fail-if-worse-than", "bad", "--significance", "1").status,
  ).toBe(0);
});

test("compares two sentences or a file of pairs", () => {
  expect(dynctx("similarity", "007", "--", "007").stdout).toBe("1.0000\n");
  const withBlank = dynctx("similarity", "--pairs", scratch("pairs.tsv", "\na\tA\n\n"), "--json");
  expect(withBlank.stderr).toContain("blank sentence keep their place, on 1 line (1)");
  expect(withBlank.stdout).toBe('{"similarity":0}\n{"similarity":1}\n');
  expect(dynctx("similarity", "alone")).toEqual(failure(2, "two sentences"));
});

test("several methods give one table, ranked and gated by the first", () => {
  const { reference, systems } = testSet();
  const args = [
    "score",
    "--reference",
    reference,
    "--method",
    "ter",
    "--method",
    "chrf++",
    "--resamples",
    "0",
    ...systems,
  ];
  expect(dynctx(...args, "--fail-over", "50")).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(
      /^System +ter +chrf\+\+\ngood +0\.00 +100\.00\nfair +40\.00 .*\nbad .*\n(Signature: .*\n){2}$/,
    ),
    stderr: "Failed: bad scores 100, over 50.\n",
  });
  expect(JSON.parse(dynctx(...args, "--json").stdout).scores).toMatchObject([{ method: "ter" }, { method: "chrf++" }]);
  expect(dynctx(...args, "--fail-if-worse-than", "good", "--resamples", "99")).toEqual(failure(2, "--significance 1"));
});

test("takes a system from standard input, and shows its faults and worst lines as inert text", () => {
  const { reference, systems } = testSet();
  const piped = (input: string, ...args: string[]) =>
    spawnSync(process.execPath, [scriptOf("dynctx"), "score", "--reference", reference, ...args], {
      input,
      encoding: "utf8",
    });
  const { status, stdout } = piped(
    "\u001b[2J 9 cats\nit rains\n",
    systems[0],
    "-",
    "--baseline",
    "good",
    "--worst",
    "5",
    "--fail-on",
    "numbers",
    "--fail-on",
    "tags",
  );
  expect(status).toBe(3);
  expect(stdout).toMatch(/^System +empty +numbers +placeholders +tags +urls\ngood( +0){5}\nstdin +0 +1( +0){3}$/m);
  expect(stdout).toMatch(
    /against good:\nLine 1: .*, from 1\.0000\n(.*the cat sat\n){2} +system +\\u001b\[2J 9 cats\n$/,
  );
  expect(piped("the cat sat\nit rains\n").stdout).toMatch(/^stdin +1\.0000/m);
  expect(piped("")).toMatchObject(failure(2, "Name at least one system"));
});

test("notes name options as flags", () => {
  const path = scratch("ja.txt", "彼は毎朝公園を走ります。\n");
  expect(dynctx("score", "--reference", path, path, "--method", "bleu").stderr).toContain("--tokenizer char");
  expect(dynctx("similarity", "公園を走る", "公園で走る", "--method", "ter").stderr).toContain("--ter-asian");
});
