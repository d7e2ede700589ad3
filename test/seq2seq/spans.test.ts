import fc from "fast-check";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { loadTranslator, type Pair, type TranslatorTrainOptions, trainTranslator } from "../../src/index.js";
import { Random } from "../../src/random.js";
import { Draft } from "../../src/seq2seq/spans/draft.js";
import { checkSpans } from "../../src/seq2seq/spans/report.js";
import { slotCountsOf } from "../../src/seq2seq/spans/slots.js";
import { sourceOf } from "../../src/seq2seq/spans/source.js";
import { written } from "../../src/seq2seq/spans/writing.js";
import { Tokenizer } from "../../src/text/tokenizer.js";
import { scratch } from "../support/files.js";

const SETTINGS = { dim: 32, epochs: 5, batch: 16, dropout: 0, device: "cpu", precision: "fp32", threads: 1 } as const;

async function trained(train: Pair[], options: Partial<TranslatorTrainOptions> = {}) {
  return (await trainTranslator({ ...SETTINGS, train, ...options })).translator;
}

const NOUNS = [
  ["the map", "la carte"],
  ["the list", "la liste"],
  ["the note", "le billet"],
];

/** The second frame turns its two objects around. */
function messages(length: number, objects: (random: Random) => string[]): Pair[] {
  const random = new Random(1);
  return Array.from({ length }, (_, at): Pair => {
    const [[a, x], [b, y]] = [objects(random), objects(random)];
    if (at % 3 === 0) return [`Print ${a}.`, `Imprimez ${x}.`];
    return at % 3 === 1 ? [`Send ${a} ${b}!`, `Envoyez ${y} à ${x}\u202f!`] : [`Keep ${a}?`, `Garder ${x}\u00a0?`];
  });
}

describe.each(["subword", "word"] as const)("a model that has learnt slots, with %s tokens", async (tokenizer) => {
  const objects = (random: Random): string[] => {
    const [noun, count] = [NOUNS[random.below(3)], random.below(9)];
    const kinds = [
      noun,
      noun.map((text) => `<b>${text}</b>`),
      [`{n${count}}`, `{n${count}}`],
      [`${count},000 maps`, `${count}\u00a0000 cartes`],
    ];
    return kinds[random.below(4)];
  };
  const translator = await trained(messages(1500, objects), { tokenizer });
  afterAll(() => translator.dispose());

  test.each([
    ["Print {userName}.", "Imprimez {userName}."],
    ["Print https://example.org/a?b=1.", "Imprimez https://example.org/a?b=1."],
    ["Keep 4731 maps?", "Garder 4731 cartes\u00a0?"],
    ["Send %1$s {{ total }}!", "Envoyez {{ total }} à %1$s\u202f!"],
    ['Send <a  href="x">the map</a> <i>the note</i>!', 'Envoyez <i>le billet</i> à <a  href="x">la carte</a>\u202f!'],
    ["<p>Print the list. Keep v2.4?</p>", "<p>Imprimez la liste. Garder v2.4\u00a0?</p>"],
    ["{a}: <b>10:30</b> 🎉", "{a}: <b>10:30</b> 🎉"],
  ])("translates %s", async (source, translation) => {
    expect(await translator.translate(source, { details: true })).toMatchObject({ translation, lost: [], guessed: [] });
  });

  test("keeps its slots in its file", async () => {
    const path = scratch("model.safetensors");
    await translator.save(path);
    const loaded = await loadTranslator(path, { device: "cpu" });
    onTestFinished(() => loaded.dispose());
    expect(await loaded.translate("Keep {it}?")).toBe("Garder {it}\u00a0?");
  });

  test("places a kind that it never saw, and says so", async () => {
    const reports: object[] = [];
    const lines = ["Print the map.", "Print the list. 👩‍🔬"];
    expect(await translator.translate(lines, { onSpans: (report) => reports.push(report) })).toEqual([
      "Imprimez la carte.",
      "Imprimez la liste. 👩‍🔬",
    ]);
    expect(reports).toEqual([{ line: 2, lost: [], guessed: ["👩‍🔬"], reordered: [] }]);
  });

  test("shows spans among the tokens, and tells their vectors apart", async () => {
    const { sentences, reordered } = await translator.translate("Send %s %d!", { details: true });
    expect(sentences[0].tokens).toEqual([" Send", "%s", "%d", "!"]);
    expect(sentences[0].hypotheses[0].tokens).toEqual(expect.arrayContaining(["%s", "%d"]));
    expect(reordered).toEqual(["%s", "%d"]);
    const [one, other] = await translator.embed(["Print 12 maps.", "Print 4,731 maps."]);
    expect(one).not.toEqual(other);
  });
});

test.each([
  ["subword", 0],
  ["subword", 2],
  ["word", 1],
  ["space", 1],
] as const)(
  "every span comes through with tags nested, whatever a %s model writes after %i epochs",
  async (tokenizer, epochs) => {
    const objects = (random: Random): string[] =>
      [NOUNS[0], ["<i> {a} </i>", "<i> {a} </i>"], ["7", "7"]][random.below(3)];
    const translator = await trained(messages(200, objects), { tokenizer, epochs, dim: 8 });
    onTestFinished(() => translator.dispose());
    const { phrase } = fc.letrec<{ phrase: string; part: string }>((tie) => ({
      phrase: fc.array(tie("part"), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(" ")),
      part: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("Print", "the map.", "Keep", "{who}", "%2$d", "815", "🙂", "<br/>", "&amp;"),
        fc.tuple(fc.constantFrom("b", "em", "u"), tie("phrase")).map(([name, inner]) => `<${name}>${inner}</${name}>`),
      ),
    }));
    const sources = fc.sample(phrase, { seed: 1, numRuns: 150 });
    const spansOf = (text: string) => (text.match(/<\/?(?:b|em|u)>|<br\/>|\{who\}|%2\$d|815|🙂|&amp;/gu) ?? []).sort();
    for (const [at, translation] of (await translator.translate(sources, { beam: 2 })).entries()) {
      expect(spansOf(translation), sources[at]).toEqual(expect.arrayContaining(spansOf(sources[at])));
      const tags = translation.match(/<\/?(?:b|em|u)>/g) ?? [];
      expect(tags.length).toBe(sources[at].match(/<\/?(?:b|em|u)>/g)?.length ?? 0);
      const open: string[] = [];
      for (const tag of tags) {
        if (tag[1] === "/") expect(open.pop(), translation).toBe(tag.replace("/", ""));
        else open.push(tag);
      }
      expect(translation).not.toMatch(/<(?:word|number|open|close) \d/);
    }
  },
);

test("a model whose pairs had no spans keeps tags around what they held", async () => {
  const translator = await trained(messages(300, (random) => NOUNS[random.below(3)]));
  onTestFinished(() => translator.dispose());
  const { translation, guessed } = await translator.translate("Print the <b>4731</b> list.", { details: true });
  expect(translation).toContain("<b>4731</b>");
  expect(translation.replace(/ ?<b>4731<\/b>/, "").trim()).toBe("Imprimez la liste.");
  expect(guessed).toEqual(["<b>", "4731", "</b>"]);
});

describe("a model's mistakes", () => {
  const slots = ["<word 1>", "<word 2>", "<open 1>", "<close 1>", "<open 2>", "<close 2>"];
  const tokenizer = new Tokenizer("word", [
    "<unk>",
    "<bos>",
    "<eos>",
    " a",
    " b",
    " c",
    " <word 1>",
    " <word 2>",
    ...slots,
  ]);

  /** Each written token attends to the source's token that `looks` names. */
  function mended(text: string, tokens: string[], looks: number[] = []): string {
    const source = sourceOf(text, tokenizer, slotCountsOf(tokenizer));
    const draft = new Draft(
      source,
      tokens.map((token) => tokenizer.tokens.indexOf(token)),
      tokenizer,
    );
    const attention = looks.map((place) => Float32Array.from(source.rows, (_, at) => Number(at === place)));
    return written(draft.complete(attention), text, tokenizer);
  }

  test("a repeated slot stands for the missing one, and a surplus one is dropped", () => {
    expect(mended("a {x} {y}", [" <word 2>", " a", " <word 2>", " <word 1>", " <word 1>"])).toBe("{y} a {x}");
    expect(mended("a {x} {y}", [" <word 2>", " a", " <word 2>"], [2, 0, 1])).toBe("{y} a {x}");
  });

  test("crossed and reversed tags are nested", () => {
    const tokens = ["<close 1>", " a", "<open 2>", " b", "<open 1>", " c", "<close 2>"];
    expect(mended("<b>a</b> <i>b</i> c", tokens)).toBe("<b>a <i>b</i></b> c");
  });

  test("spans that share a slot go where attention points", () => {
    const tokens = [" <word 1>", " a", " <word 2>", " <word 1>"];
    expect(mended("a {x} {y} {z}", tokens, [3, 0, 2, 1])).toBe("{z} a {y} {x}");
    const tags = ["<open 1>", " c", "<close 1>", "<open 2>", " b", "<close 2>", "<open 1>", " a", "<close 1>"];
    expect(mended("<b>a</b> <i>b</i> <u>c</u>", tags, [0, 7, 0, 0, 4, 0, 0, 1, 0])).toBe("<u>c</u> <i>b</i> <b>a</b>");
  });

  test("what it left out goes where attention points", () => {
    expect(mended("a <b>b</b> c", [" b", " c", " a"], [2, 4, 0])).toBe("<b>b</b> c a");
    expect(mended("a {x} b c", [" c", " a", " b"], [3, 0, 2])).toBe("c a {x} b");
    expect(mended("a b 🙂 c", [" b", " c", " a"], [1, 2, 0])).toBe("b 🙂 c a");
    expect(mended("a <b>{x}</b> c", [" c", " <word 1>", " a"], [4, 0, 0])).toBe("c <b>{x}</b> a");
  });
});

test.each([
  ["It is -5 at 1,000 m", "１０００mで-5度", []],
  ["It is -5", "Il fait 5", ["-5"]],
  ["{a} and {a} and 12", "{a} et 120", ["{a}", "12"]],
  ["don&apos;t &amp;", "non", ["&amp;"]],
])("reports what %s lost in %s", (source, translation, lost) => {
  expect(checkSpans(source, translation).lost).toEqual(lost);
});
