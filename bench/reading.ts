// Measures how well a span reader answers through `ask`: on paragraphs, articles and a folder, and when it should not.
import yargs from "yargs";
import { loadReader, type PreparedText, prepareText } from "../src/index.js";
import { matchOf } from "../src/reader/span/scoring.js";
import { type Case, COMMON_OPTIONS, casesIn, inCrowds } from "./reading-cases.js";
import { printHeader, printRow } from "./table.js";

const CONFIDENT = 0.9;

const args = yargs(process.argv.slice(2))
  .scriptName("npm run bench:reading --")
  .options({
    dev: { type: "string", demandOption: true, describe: "SQuAD 1.1's development set" },
    others: { type: "string", array: true, default: [], describe: "More sets, such as SQuAD 2.0 and other domains" },
    "long-sample": { type: "number", describe: "As --sample, for the rows that read many passages a question" },
    precision: { choices: ["auto", "fp32", "bf16", "int8"], default: "auto" },
    ...COMMON_OPTIONS,
  })
  .strict()
  .parseSync();

const reader = await loadReader(args.model, { threads: args.threads, precision: args.precision as "auto" });

type Outcome = Awaited<ReturnType<typeof outcomeOf>>;

async function outcomeOf(text: string | PreparedText, { question, answers }: Pick<Case, "question" | "answers">) {
  const { answer, candidates } = await reader.ask(text, question, { top: 1 });
  const [{ name, probability }] = candidates;
  return { best: matchOf(name, answers), given: matchOf(answer, answers), abstained: answer === null, probability };
}

function report(name: string, outcomes: readonly Outcome[]): void {
  const mean = (some: readonly Outcome[], value: (one: Outcome) => number | boolean): string =>
    some.length > 0 ? ((100 * some.reduce((sum, one) => sum + Number(value(one)), 0)) / some.length).toFixed(1) : "";
  const answered = outcomes.filter(({ abstained }) => !abstained);
  const confident = answered.filter(({ probability }) => probability >= CONFIDENT);
  printRow([
    name,
    `${outcomes.length}`,
    ...(["best", "given"] as const).map(
      (of) => `${mean(outcomes, (one) => one[of].exact)} / ${mean(outcomes, (one) => one[of].f1)}`,
    ),
    mean(outcomes, ({ abstained }) => abstained),
    mean(answered, ({ probability }) => probability >= CONFIDENT),
    mean(confident, ({ given }) => given.exact),
    `${mean(answered, ({ probability }) => probability)} / ${mean(answered, ({ given }) => given.exact)}`,
  ]);
}

const onParagraphs = (cases: readonly Case[]): Promise<Outcome[]> =>
  inCrowds(cases, (one) => outcomeOf(one.paragraph, one));

console.log(`In percent, in ${reader.device.precision}. Scores are exact match / F1.\n`);
printHeader([
  "Text",
  "Questions",
  "Best candidate",
  "With abstentions",
  "Abstains",
  "Answers at 90% or more",
  "Of those, exact",
  "Answers' mean probability / exact",
]);
const dev = await casesIn(args.dev, args.sample);
report("Its paragraph", await onParagraphs(dev.cases));
const strays = dev.cases.flatMap(({ stray, ...one }) => (stray ? { ...one, paragraph: stray, answers: [] } : []));
report("Another paragraph of its article", await onParagraphs(strays));
for (const path of args.others)
  report(path.replace(/.*[\\/]/, ""), await onParagraphs((await casesIn(path, args.sample)).cases));

const { cases, articles } = await casesIn(args.dev, args.longSample ?? args.sample);
const texts = articles.map((paragraphs) => paragraphs.join("\n\n"));
const prepared = await Promise.all(texts.map((text) => prepareText(text)));
const placeOf = ({ article }: Case): number => articles.indexOf(article);
report("Its whole article", await inCrowds(cases, (one) => outcomeOf(prepared[placeOf(one)], one)));
const folder = await prepareText(texts);
report(`All ${articles.length} articles`, await inCrowds(cases, (one) => outcomeOf(folder, one)));
const elsewhere = (one: Case): Promise<Outcome> =>
  outcomeOf(prepared[(placeOf(one) + 1) % prepared.length], { ...one, answers: [] });
report(
  "Another whole article",
  await inCrowds(
    cases.filter((_, at) => at % 4 === 0),
    elsewhere,
  ),
);
