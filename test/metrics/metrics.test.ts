import fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { type ScoreOptions, score, similarities, similarity, trainTranslator } from "../../src/index.js";
import { scratch } from "../support/files.js";

const SEEDED = { seed: 1, numRuns: 150 };
const sentence = fc.string({ unit: fc.constantFrom("a", "b", "c", " ", "😀"), maxLength: 25, size: "max" });

async function scoreOne(lines: string[], references: string[][], options: Partial<ScoreOptions> = {}) {
  return (await score({ references, systems: { one: lines }, resamples: 0, ...options })).systems[0];
}

describe("aligned", () => {
  const aligned = { method: "aligned" } as const;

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
      aligned,
    );
    expect(lines).toEqual(
      pairs.map(([one, other]) => (other.trim() ? expect.closeTo(plainAligned(one, other), 12) : null)),
    );
  });

  test("ignores case, width and spacing, but not order, repetition or a missing space", async () => {
    expect(await similarity("ＴＨＥ\u2028 Cafe\u0301 ", "the café", aligned)).toBe(1);
    expect(await similarity("猫 が 3 匹", "猫が３匹", aligned)).toBe(1);
    for (const changed of ["man bites dog", "dog bites man dog bites man", "dogbitesman"]) {
      expect(await similarity(changed, "dog bites man", aligned)).toBeLessThan(0.96);
    }
  });

  test("is symmetric as a similarity", async () => {
    const pairs = fc.sample(fc.tuple(sentence, sentence), SEEDED);
    const back = await similarities(
      pairs.map(([one, other]) => [other, one]),
      aligned,
    );
    expect(await similarities(pairs, aligned)).toEqual(back.map((value) => expect.closeTo(value, 12)));
  });
});

describe.each(["meaning", "aligned", "chrf"] as const)("%s", (method) => {
  test("scores a line by itself, by its best reference, and 0 if it is empty", async () => {
    const [first, second] = [
      ["a big dog", "it rains", "so long"],
      ["a hound", "rain falls", ""],
    ];
    const lines = ["a big hound", "rain falls", " "];
    const together = await score({ method, references: [first, second], systems: { first, lines } });
    const alone = (line: number, reference: string[]) => scoreOne([lines[line]], [[reference[line]]], { method });
    for (const line of [0, 1]) {
      const best = Math.max((await alone(line, first)).score, (await alone(line, second)).score);
      expect(together.systems[1].lines[line]).toBe(best);
    }
    expect(together.systems[1].lines[2]).toBe(0);
  });
});

describe("blank references", () => {
  const reference = ["We left at dawn.", "", "It was cold.", " "];
  const options = { references: [reference], systems: { same: reference, chatty: reference.with(1, "Well") } };

  test("the project's own score leaves them out, in intervals too, and they keep their places", async () => {
    const { systems, notes } = await score({ ...options, baseline: "same" });
    expect(systems[1]).toMatchObject({ score: 1, interval: [1, 1], p: 1, lines: [1, null, 1, null] });
    expect(notes).toEqual(["The reference is blank on 2 lines (2, 4), which meaning leaves out."]);
    await expect(score({ references: [["", " "]], systems: { a: ["a", ""] } })).rejects.toThrow("Every line");
  });

  test("sacreBLEU's scores count them as it does", async () => {
    const { systems, notes } = await score({ ...options, method: "ter" });
    expect(systems[1]).toMatchObject({ score: expect.closeTo(100 / 7, 12), lines: [0, 100, 0, 0] });
    expect(notes).toEqual([expect.stringContaining("2 lines (2, 4), which ter counts")]);
  });

  test("a segment that one translator of WMT's XML lacks is no blank reference", async () => {
    const by = (name: string, text: string) => `<ref translator="${name}"><seg id="1">${text}</seg></ref>`;
    const xml = `<dataset><doc id="x">${by("A", "a b")}${by("B", "a c")}</doc><doc id="y">${by("A", "d e")}</doc></dataset>`;
    const options = { references: [scratch("all.xml", xml)], systems: { one: ["a c", "d f"] }, method: "ter" } as const;
    expect(await score(options)).toMatchObject({
      signature: expect.stringContaining("nrefs:var"),
      systems: [{ score: 25 }],
    });
    expect((await score({ ...options, referenceName: "B" })).systems[0].lines).toEqual([0, null]);
  });
});

describe("sacreBLEU's scores", () => {
  const [japanese, chinese] = [["彼は毎朝公園を走ります。"], ["他每天早上在公园跑步。"]];
  const of = (text: readonly string[], options: Partial<ScoreOptions>) =>
    score({ references: [text], systems: { one: [text[0].slice(1)] }, method: "bleu", ...options });

  test("several methods give what each gives alone, and the first stands for all", async () => {
    const options = {
      references: [
        ["a b c d e", "f g"],
        ["a c d e", "g"],
      ],
      systems: { one: ["a b c d", "g f"] },
    };
    const method = ["ter", "bleu", "chrf++", "aligned"] as const;
    const alone = await Promise.all(method.map((one) => score({ ...options, method: one })));
    expect(await score({ ...options, method: [...method, "ter"] })).toEqual({ ...alone[0], scores: alone });
    expect(alone[1].signature).toMatch(/^method:bleu\|nrefs:2\|case:mixed\|eff:no\|tok:13a\|smooth:exp\|resamples:/);
  });

  test.each([
    [japanese, "char"],
    [chinese, "zh"],
  ] as const)("BLEU of %j takes %s, and says so", async (text, tokenizer) => {
    const [chosen, asked] = [await of(text, {}), await of(text, { tokenizer })];
    expect(chosen).toEqual({ ...asked, notes: [expect.stringContaining(`takes tokenizer: "${tokenizer}"`)] });
    expect(asked).toMatchObject({ notes: [], systems: [{ score: expect.toSatisfy((value) => value > 80) }] });
  });

  test.each([
    [chinese, { tokenizer: "13a" }, 'Give tokenizer: "zh"'],
    [japanese, { tokenizer: "zh" }, 'Give tokenizer: "char"'],
    [["彼 は 走る 。"], { systems: { raw: japanese } }, "the words of raw"],
    [japanese, { method: "ter" }, "give terAsian"],
  ] as const)("words that are not parted get a note: %#", async (text, options, note) => {
    expect((await of(text, options)).notes).toEqual([expect.stringContaining(note)]);
  });

  test("accents that only one side decomposes get a note", async () => {
    const [composed, decomposed] = [["caf\u00e9"], ["cafe\u0301"]];
    const notesOn = async (reference: string[]) => (await of(reference, { systems: { decomposed } })).notes;
    expect(await notesOn(composed)).toEqual([expect.stringContaining("The accents of decomposed")]);
    expect(await notesOn(decomposed)).toEqual([]);
  });

  test("refuses a tokenizer that no method uses, and a whole book as one line of TER", async () => {
    await expect(of(chinese, { method: "ter", tokenizer: "zh" })).rejects.toThrow('for method: "bleu" only');
    await expect(of(["word ".repeat(30_000)], { method: "ter" })).rejects.toThrow("Line 1 of the reference: more than");
  });
});

test("a system scores the same among hundreds", async () => {
  const systems = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`s${at}`, [`${at} cats`, "a dog"]]));
  const references = [["170 cats", "the dog"]];
  const alone = await score({ references, systems: { s171: systems.s171 } });
  expect((await score({ references, systems })).systems[171]).toEqual(alone.systems[0]);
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
      aligned:
        ((2 * precision * recall) / (precision + recall) +
          3 * (await similarity(lines[0], reference[0], { method: "aligned" }))) /
        4,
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

  test("several methods share one training, and each scores as it does alone", async () => {
    const options = { references: [reference], systems: { lines }, source, dim: 8, epochs: 1 };
    const [method, onStart] = [["context", "aligned", "mean"] as const, vi.fn()];
    const { scores } = await score({ ...options, method, onStart });
    expect(onStart).toHaveBeenCalledOnce();
    expect(scores).toEqual(await Promise.all(method.map((one) => score({ ...options, method: one }))));
  });

  test("with a source or model the default is aligned, which trains nothing, and the others say what they need", async () => {
    const options = { references: [reference], systems: { lines } };
    expect((await score({ ...options, source })).signature).toMatch(/^method:aligned.*model:none/);
    expect((await score({ ...options, model })).method).toBe("aligned");
    await expect(score({ ...options, method: "mean" })).rejects.toThrow("mean needs model, or source");
    await expect(similarity("a ".repeat(6000), "a", { model })).rejects.toThrow("Line 1 of the pairs: more than");
  });
});
