// Prints the table of docs/translator.md: how well spans that training never saw come through a translation.
// The Tanaka corpus becomes raw text, in which a word and its translation give way to a span, or get tags or an emoji.

import { join } from "node:path";
import { type Pair, trainTranslator } from "dynctx";
import yargs from "yargs";
import { linesOf } from "./inputs.js";
import { printHeader, printRow } from "./table.js";

const args = yargs(process.argv.slice(2))
  .scriptName("node out/bench/spans.js")
  .options({
    tanaka: { type: "string", demandOption: true, describe: "A folder with train, dev and test, as .en and .ja" },
    pairs: { type: "number", default: 50_000, describe: "How many pairs to train on" },
    epochs: { type: "number" },
    plain: { type: "boolean", describe: "Train without adding any span" },
    out: { type: "string", describe: "Where the model is kept, and reused from" },
    threads: { type: "number" },
  })
  .strict()
  .parseSync();

type Words = readonly [english: string[], japanese: string[]];

/** What a kind makes of a word, in training and in the test. `n` tells the spans of a sentence apart. */
const KINDS: Record<string, Record<"seen" | "unseen", (word: string, n: number) => string>> = {
  Placeholders: { seen: (_, n) => `{arg${n}}`, unseen: (_, n) => [`{{ user${n} }}`, `\${total_${n}}`][n % 2] },
  "printf codes": { seen: (_, n) => `%${1 + (n % 2)}$d`, unseen: (_, n) => `%(item${n})s` },
  Numbers: { seen: (_, n) => `${n % 50}`, unseen: (_, n) => `${4000 + 37 * n}.5` },
  URLs: { seen: (_, n) => `www.example.com/${n}`, unseen: (_, n) => `https://example.org/a?id=${n}` },
  Emoji: { seen: (word) => `${word}😀`, unseen: (word, n) => word + ["🎉", "👍🏽", "🇯🇵"][n % 3] },
  Tags: {
    seen: (word, n) => (n % 4 ? `<b>${word}</b>` : `<i><b>${word}</b></i>`),
    unseen: (word, n) => (n % 4 ? `<a href="/${n}">${word}</a>` : `<em id="${n}"><u>${word}</u></em>`),
  },
};
const NAMES = Object.keys(KINDS);

function read(split: string): Words[] {
  const [english, japanese] = ["en", "ja"].map((language) => linesOf(join(args.tanaka, `${split}.${language}`)));
  return english.map((line, at) => [line.split(" "), japanese[at].split(" ")]);
}

/** Nouns, known by the article before them, with the Japanese word that they mostly come with. */
function nounsOf(pairs: readonly Words[]): Map<string, string> {
  const counts = new Map<string, number>();
  const count = (key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const [english, japanese] of pairs) {
    for (const word of [...english, ...japanese]) count(word);
    const nouns = english.filter((_, at) => /^(?:the|a|my|his|her|your|this)$/.test(english[at - 1]));
    for (const noun of nouns) for (const word of new Set(japanese)) count(`${noun} ${word}`);
  }
  const dice = ([noun, word]: string[], both: number): number =>
    (2 * both) / ((counts.get(noun) as number) + (counts.get(word) as number));
  const likely = [...counts].filter(
    ([key, both]) => key.includes(" ") && both >= 5 && dice(key.split(" "), both) > 0.4,
  );
  return new Map(likely.sort((a, b) => a[1] - b[1]).map(([key]) => key.split(" ") as [string, string]));
}

const train = read("train");
const nouns = nounsOf(train);
const raw = ([english, japanese]: Words): Pair => [
  english.join(" ").replace(/ (?=[.,?!']|n't)/g, ""),
  japanese.join(""),
];

/** Changes every noun that both sides have once. Each change comes with the Japanese words around it. */
function withSpans([english, japanese]: Words, set: "seen" | "unseen", seed: number) {
  const words: Words = [[...english], [...japanese]];
  const changes = english.flatMap((noun, from) => {
    const word = nouns.get(noun) as string;
    const to = words[1].indexOf(word);
    if (
      to < 0 ||
      to !== japanese.lastIndexOf(word) ||
      from !== english.indexOf(noun) ||
      from !== english.lastIndexOf(noun)
    )
      return [];
    const kind = NAMES[(seed + from) % NAMES.length];
    const change = (text: string): string => KINDS[kind][set](text, Math.floor(seed / NAMES.length) + 101 * from);
    [words[0][from], words[1][to]] = [change(noun), change(word)];
    return { kind, to, parts: change("\0").split("\0") };
  });
  const around = changes.map(({ kind, to, parts }) => ({
    kind,
    parts,
    word: japanese[to],
    before: words[1][to - 1],
    after: words[1][to + 1],
  }));
  return { source: raw([english, japanese])[0], pair: raw(words), changes: around };
}

/** Tags and an emoji must touch their word. Any other span must have one of its neighbours in the reference. */
function isInPlace(
  text: string,
  { parts, word, before, after }: ReturnType<typeof withSpans>["changes"][number],
): boolean {
  if (parts.length > 1) return text.includes(parts.join(word));
  return (before ? text.includes(before + parts[0]) : text.startsWith(parts[0])) || text.includes(parts[0] + after);
}

function isNested(text: string): boolean {
  const open: string[] = [];
  const tags = [...text.matchAll(/<(\/?)(\w+)[^<>]*>/g)];
  return tags.every(([, slash, name]) => (slash ? open.pop() === name : open.push(name))) && open.length === 0;
}

const { translator } = await trainTranslator({
  train: train
    .slice(0, args.pairs)
    .map((words, at) => (args.plain || at % 5 > 1 ? raw(words) : withSpans(words, "seen", at).pair)),
  epochs: args.epochs,
  threads: args.threads,
  out: args.out,
  resume: args.out !== undefined,
});
const cases = [...read("dev"), ...read("test")]
  .flatMap((words) => NAMES.map((_, at) => withSpans(words, "unseen", 7 * at)))
  .filter(({ changes }) => changes.length > 0);
const results = await translator.translate(
  cases.map(({ pair }) => pair[0]),
  { details: true, nBest: 1 },
);
const untouched = await translator.translate(cases.map(({ source }) => source));
await translator.dispose();

const outcomes = cases.flatMap(({ changes }, at) => {
  const { translation, guessed } = results[at];
  return changes.map((change) => ({
    kind: change.kind,
    isWhole: change.parts.every((part) => translation.includes(part)) && isNested(translation),
    isGuessed: guessed.some((span) => change.parts.some((part) => part.includes(span))),
    // Where the model chose a synonym, the reference cannot tell whether tags or an emoji are right.
    isJudged: change.parts.length === 1 || translation.includes(change.word),
    isInPlace: isInPlace(translation, change),
    // The control: the model's own wording often differs from the reference's, whatever stands there.
    isNounThere: untouched[at].includes(change.word),
    isNounInPlace: isInPlace(untouched[at], { ...change, parts: [change.word] }),
  }));
});
const share = (some: typeof outcomes, test: (outcome: (typeof outcomes)[number]) => boolean): string =>
  `${((100 * some.filter(test).length) / some.length).toFixed(1)}%`;
printHeader([
  "Kind",
  "Spans",
  "Unchanged and nested",
  "Guessed",
  "Beside the reference's word",
  "The same, less synonyms",
]);
for (const name of [...NAMES, "All"]) {
  const own = outcomes.filter(({ kind }) => name === "All" || kind === name);
  const judged = own.filter(({ isJudged }) => isJudged);
  printRow([
    name,
    `${own.length}`,
    share(own, ({ isWhole }) => isWhole),
    share(own, ({ isGuessed }) => isGuessed),
    ...[own, judged].map((some) => share(some, ({ isInPlace }) => isInPlace)),
  ]);
}
const plain = outcomes.filter(({ isNounThere }) => isNounThere);
printRow([
  "The nouns themselves",
  `${outcomes.length}`,
  "",
  "",
  ...[outcomes, plain].map((some) => share(some, ({ isNounInPlace }) => isNounInPlace)),
]);
