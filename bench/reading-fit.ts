// Fits src/reader/span/calibration.ts by maximum likelihood, on the articles that a model was not trained on.
import { readFileSync, writeFileSync } from "node:fs";
import yargs from "yargs";
import { packageFile } from "../src/io/package-files.js";
import { ReaderModel } from "../src/reader/model.js";
import { type PreparedText, prepareText } from "../src/reader/search/prepared-text.js";
import { CALIBRATION, type Calibration, weighPassages, weighSpans } from "../src/reader/span/calibration.js";
import { keyOf, MOST_PASSAGES, worthReading } from "../src/reader/span/finding.js";
import { PassageReader, type Reading, read } from "../src/reader/span/reading.js";
import { matchOf } from "../src/reader/span/scoring.js";
import { readReader } from "../src/reader/stored.js";
import { usableCores } from "../src/runtime/cores.js";
import { Device } from "../src/runtime/device.js";
import { type Case, COMMON_OPTIONS, casesIn, holdsAnswer, inCrowds } from "./reading-cases.js";

/** As in scripts/train-built-in.ts. */
const isSetAside = (article: number): boolean => article % 40 === 3;
/** The probabilities are right for someone whose text lacks the answer this often. */
const UNANSWERABLE = 0.2;
const SOURCE = "src/reader/span/calibration.ts";

const args = yargs(process.argv.slice(2))
  .scriptName("npm run bench:calibrate --")
  .options({
    train: { type: "string", demandOption: true, describe: "SQuAD 1.1's training set" },
    write: { type: "boolean", describe: `Puts the result into ${SOURCE}` },
    ...COMMON_OPTIONS,
  })
  .strict()
  .parseSync();

interface Trial {
  readonly answerable: boolean;
  readonly readings: readonly (Pick<Reading, "odds" | "score" | "spans"> & {
    /** Whether the passage has the answer. */
    readonly holds: boolean;
    /** Which spans say the same as its best, and how far that counts as right. */
    readonly agree: readonly boolean[];
    readonly right: number;
  })[];
}

const stored = await readReader(args.model ?? packageFile("models/reader.safetensors"));
const device = await Device.open({ backend: "cpu", precision: "fp32", threads: args.threads ?? usableCores() });
const model = await ReaderModel.on(device, stored.description, false);
await model.parameters.take(stored.weights, stored.path);
const reader = PassageReader.of(model);
if (!reader) throw new Error("Give a span model.");
const readers = [reader];

/** An unanswerable trial passes over the passages that have the answer's words. */
async function trialOf(
  text: PreparedText,
  { question, answers, paragraph }: Case,
  answerable: boolean,
): Promise<Trial> {
  const ranked = text
    .search(question, 2 * MOST_PASSAGES)
    .filter(({ passage }) => answerable || !holdsAnswer(passage.text, answers));
  const [all] = await read(readers, [{ question, passages: worthReading(ranked) }], (own) => own);
  const readings = all.map(({ passage, odds, score, spans }) => {
    const names = spans.map(({ start, end }) => passage.text.slice(start, end));
    const { exact, f1 } = matchOf(names[0], answers);
    // The training set has one wording where people accept several, so a near miss is partly right.
    const right = (exact + f1) / 2;
    const holds =
      exact === 1 ||
      passage.text.includes(paragraph) ||
      (paragraph.includes(passage.text) && holdsAnswer(passage.text, answers));
    return { odds, score, spans, holds, right, agree: names.map((name) => keyOf(name) === keyOf(names[0])) };
  });
  return { answerable, readings };
}

const { cases, articles } = await casesIn(args.train, args.sample, isSetAside);
const whole = await Promise.all(articles.map((paragraphs) => prepareText(paragraphs.join("\n\n"))));
const folder = await prepareText(articles.map((paragraphs) => paragraphs.join("\n\n")));

/** Its paragraph, and by turns a page of four, its article, or all of them. */
async function trialsOf([at, one]: [number, Case]): Promise<Trial[]> {
  const first = Math.max(one.article.indexOf(one.paragraph) - (at % 4), 0);
  const page = at % 3 === 0 && (await prepareText(one.article.slice(first, first + 4).join("\n\n")));
  const long = page || (at % 3 === 1 ? whole[articles.indexOf(one.article)] : folder);
  const [own, stray] = await Promise.all([one.paragraph, one.stray ?? one.paragraph].map((text) => prepareText(text)));
  return Promise.all([
    trialOf(own, one, true),
    trialOf(stray, one, false),
    trialOf(long, one, true),
    trialOf(long, one, false),
  ]);
}

const byCase = await inCrowds([...cases.entries()], trialsOf);
const trials = byCase.flat().filter(({ readings }) => readings.length > 0);
await device.close();

const surprise = (probability: number): number => -Math.log(Math.max(probability, 1e-6));
const sumWhere = (values: readonly number[], counts: (at: number) => boolean): number =>
  values.reduce((sum, value, at) => (counts(at) ? sum + value : sum), 0);

function spanLoss(by: Calibration): number {
  return byCase.reduce(
    (
      sum,
      [
        {
          readings: [reading],
        },
      ],
    ) => {
      const probability = sumWhere(weighSpans(reading, by), (at) => reading.agree[at]);
      return sum + reading.right * surprise(probability) + (1 - reading.right) * surprise(1 - probability);
    },
    0,
  );
}

function passageLoss(by: Calibration): number {
  return trials.reduce((sum, { answerable, readings }) => {
    const { noAnswer, shares } = weighPassages(readings, by);
    if (!answerable) return sum + UNANSWERABLE * surprise(noAnswer);
    const found = readings.some(({ holds }) => holds) ? sumWhere(shares, (at) => readings[at].holds) : 1;
    return sum + (1 - UNANSWERABLE) * surprise((1 - noAnswer) * found);
  }, 0);
}

/** A compass search, which halves its step when no constant gains by it. */
function fitted(
  start: Calibration,
  names: readonly (keyof Calibration)[],
  loss: (by: Calibration) => number,
): Calibration {
  let [best, least] = [start, loss(start)];
  for (let step = 0.16; step >= 0.01; ) {
    const before = least;
    for (const name of names) {
      for (const move of [step, -step]) {
        const tried = { ...best, [name]: Number((best[name] + move).toFixed(2)) };
        const found = loss(tried);
        if (found < least) [best, least] = [tried, found];
      }
    }
    if (least === before) step /= 2;
  }
  return best;
}

const ofPassages = (Object.keys(CALIBRATION) as (keyof Calibration)[]).filter((name) => name !== "sharpness");
const result = fitted(fitted(CALIBRATION, ["sharpness"], spanLoss), ofPassages, passageLoss);
console.log(JSON.stringify({ questions: cases.length, ...result }));
if (args.write) {
  const source = readFileSync(SOURCE, "utf8");
  writeFileSync(
    SOURCE,
    source.replace(/^ {2}(\w+): -?[\d.]+,$/gm, (_, name: keyof Calibration) => `  ${name}: ${result[name]},`),
  );
}
