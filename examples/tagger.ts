// Trains a BiLSTM tagger on a CoNLL file: a word and its tag first on each line, and an empty line after a sentence.
//   node tagger.js TRAIN [TEST]
// Without TEST, it holds out every tenth sentence.

import { readFile } from "node:fs/promises";
import * as nn from "dynctx/nn";

const [EPOCHS, BATCH, UNKNOWN] = [3, 32, 0];

type Sentence = { word: string; tag: string }[];

async function read(path: string): Promise<Sentence[]> {
  const sentences: Sentence[] = [[]];
  for (const [at, line] of (await readFile(path, "utf8")).split("\n").entries()) {
    const [word, tag] = line.trim().split(/\s+/);
    if (word === "" || word === "-DOCSTART-") sentences.push([]);
    else if (tag) sentences[sentences.length - 1].push({ word, tag });
    else throw new Error(`${path}:${at + 1}: expected a word and its tag`);
  }
  return sentences.filter(({ length }) => length > 0);
}

const [trainPath, testPath] = process.argv.slice(2);
if (!trainPath) throw new Error("usage: node tagger.js TRAIN [TEST]");
const all = await read(trainPath);
const train = testPath ? all : all.filter((_, at) => at % 10 > 0);
const test = testPath ? await read(testPath) : all.filter((_, at) => at % 10 === 0);
if (train.length === 0 || test.length === 0) throw new Error("expected sentences to train on, and to test on");

/** Numbers the values that a feature takes at least this often in training. */
function vocabulary(feature: (token: Sentence[number]) => string, least: number) {
  const counts = new Map<string, number>();
  for (const value of train.flat().map(feature)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const ids = new Map([...counts].filter(([, count]) => count >= least).map(([value], at) => [value, at + 1]));
  return {
    size: ids.size + 1,
    encode: (sentence: Sentence) => sentence.map((token) => ids.get(feature(token)) ?? UNKNOWN),
  };
}

const words = vocabulary(({ word }) => word.toLowerCase(), 2);
const endings = vocabulary(({ word }) => `${/^\p{Lu}/u.test(word)} ${word.slice(-3)}`, 2);
const tags = vocabulary(({ tag }) => tag, 1);
const encode = (sentence: Sentence): number[][] => [words, endings, tags].map((each) => each.encode(sentence));

/** A batch's sentences lie end to end, without padding. */
function* batches(sentences: number[][][]) {
  for (let start = 0; start < sentences.length; start += BATCH) {
    const batch = sentences.slice(start, start + BATCH);
    const [words, endings, tags] = [0, 1, 2].map((at) => ([] as number[]).concat(...batch.map((ids) => ids[at])));
    yield { words, endings, tags, sequences: new nn.Sequences(batch.map(([ids]) => ids.length)) };
  }
}

await using device = await nn.openDevice({ precision: "auto" });
const model = new nn.Model(device);
const wordVectors = new nn.Embedding(model, "words", words.size, 96);
const endingVectors = new nn.Embedding(model, "endings", endings.size, 32);
const lstm = new nn.Lstm(model, "lstm", [96, 32], 128, { bidirectional: true });
const output = new nn.Linear(model, "output", [128, 128], tags.size);
await model.initialize();

function scores(tape: nn.Tape, batch: { words: number[]; endings: number[]; sequences: nn.Sequences }): nn.Variable {
  const inputs = nn.concat([wordVectors.apply(tape, batch.words), endingVectors.apply(tape, batch.endings)]);
  return output.apply(lstm.apply(nn.dropout(inputs, 0.25), batch.sequences).states);
}

const optimizer = new nn.Optimizer(model, { rule: "adam", rate: 0.005 });
const [examples, began] = [train.map(encode), performance.now()];
for (let epoch = 1; epoch <= EPOCHS; epoch++) {
  const shuffled = examples.map((ids) => ({ ids, place: Math.random() })).sort((a, b) => a.place - b.place);
  const losses: Promise<number>[] = [];
  for (const batch of batches(shuffled.map(({ ids }) => ids))) {
    losses.push(optimizer.step((tape) => nn.crossEntropy(scores(tape, batch), batch.tags)));
    await losses.at(-2); // so the next step is recorded while this one runs
  }
  const total = (await Promise.all(losses)).reduce((sum, loss) => sum + loss, 0);
  console.error(`Epoch ${epoch}: loss ${(total / losses.length).toFixed(3)}`);
}
const seconds = (performance.now() - began) / 1000;

let right = 0;
for (const batch of batches(test.map(encode))) {
  const { data } = await model.run((tape) => scores(tape, batch));
  const rows = batch.tags.map((_, at) => data.subarray(at * tags.size, (at + 1) * tags.size));
  right += rows.filter((row, at) => row.indexOf(Math.max(...row)) === batch.tags[at]).length;
}
console.log(JSON.stringify({ accuracy: right / test.flat().length, seconds, precision: device.precision }));
