// Runs a torch.nn.LSTM that was saved with safetensors.torch.save_file(lstm.state_dict(), WEIGHTS).
//   node pytorch-lstm.js WEIGHTS INPUT
// INPUT is JSON: a list of sequences, each a list of vectors. It prints each sequence's outputs in the same form.

import { readFile } from "node:fs/promises";
import * as nn from "dynctx/nn";

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function matrix(rows: number, columns: number, entry: (row: number, column: number) => number): nn.HostTensor {
  const data = Float32Array.from({ length: rows * columns }, (_, at) => entry(Math.floor(at / columns), at % columns));
  return { shape: [rows, columns], data };
}

function product({ shape: [rows, inner], data }: nn.HostTensor, right: nn.HostTensor): nn.HostTensor {
  const columns = right.shape[1];
  return matrix(rows, columns, (row, column) => {
    let sum = 0;
    for (let at = 0; at < inner; at++) sum += data[row * inner + at] * right.data[at * columns + column];
    return sum;
  });
}

/** From matrices of one shape, the one that applies each to its own share of the columns. */
function blockDiagonal(blocks: nn.HostTensor[]): nn.HostTensor {
  const [rows, columns] = blocks[0].shape;
  return matrix(blocks.length * rows, blocks.length * columns, (row, column) => {
    const block = Math.floor(row / rows);
    return block === Math.floor(column / columns) ? blocks[block].data[(row % rows) * columns + (column % columns)] : 0;
  });
}

const [weightsPath, inputPath] = process.argv.slice(2);
if (!inputPath) fail("usage: node pytorch-lstm.js WEIGHTS INPUT");
const stored = await nn.readWeights(weightsPath).catch((error: Error) => fail(error.message));

// In a larger module's state_dict, the LSTM's names have a prefix.
const prefixes = [...stored.keys()].flatMap((name) => name.match(/^.*(?=weight_ih_l0$)/) ?? []);
if (prefixes.length !== 1) fail(`${weightsPath}: expected one tensor "weight_ih_l0", found ${prefixes.length}`);
const has = (name: string): boolean => stored.has(prefixes[0] + name);
const tensor = (name: string): nn.HostTensor =>
  stored.get(prefixes[0] + name) ?? fail(`${weightsPath}: expected a tensor "${name}"`);

const [bidirectional, bias, projected] = ["weight_ih_l0_reverse", "bias_ih_l0", "weight_hr_l0"].map(has);
const sides = bidirectional ? ["", "_reverse"] : [""];
const [gates, inputSize] = tensor("weight_ih_l0").shape;
const size = gates / 4;

await using device = await nn.openDevice();
const model = new nn.Model(device, { frozen: true });
const weights = new Map<string, nn.HostTensor>();
const layers: { lstm: nn.Lstm; projection?: nn.Linear }[] = [];

// An `Lstm` has PyTorch's names, so one with `layers` would load the file as it is, but for proj_size. With that, the
// state that recurs is W_hr h: W_hh W_hr serves as the recurrent weight, and a linear layer projects the outputs.
for (let at = 0; has(`weight_ih_l${at}`); at++) {
  const own = (part: string, side: string): nn.HostTensor => tensor(`${part}_l${at}${side}`);
  const lstm = new nn.Lstm(model, `${at}`, own("weight_ih", "").shape[1], size, { bidirectional, bias });
  for (const side of sides) {
    for (const part of ["weight_ih", "weight_hh", ...(bias ? ["bias_ih", "bias_hh"] : [])]) {
      const folds = projected && part === "weight_hh";
      weights.set(
        `${at}.${part}_l0${side}`,
        folds ? product(own(part, side), own("weight_hr", side)) : own(part, side),
      );
    }
  }
  const weight = projected ? blockDiagonal(sides.map((side) => own("weight_hr", side))) : undefined;
  if (weight) weights.set(`${at}.weight`, weight);
  const projection = weight && new nn.Linear(model, `${at}`, weight.shape[1], weight.shape[0], { bias: false });
  layers.push({ lstm, projection });
}
await model.load(weights).catch((error: Error) => fail(`${weightsPath}: ${error.message}`));

const input: number[][][] = await readFile(inputPath)
  .then((bytes) => JSON.parse(new TextDecoder().decode(bytes)))
  .catch((error: Error) => fail(`${inputPath}: ${error.message}`));
const isVector = (item: unknown): boolean =>
  Array.isArray(item) && item.length === inputSize && item.every(Number.isFinite);
if (!Array.isArray(input) || !input.every((sequence) => Array.isArray(sequence) && sequence.every(isVector))) {
  fail(`${inputPath}: expected a list of sequences, each a list of vectors of ${inputSize} numbers`);
}

const sequences = new nn.Sequences(input.map(({ length }) => length));
const { shape, data } = await model.run((tape) => {
  let values = tape.constant(Float32Array.from(input.flat(2)), inputSize);
  for (const { lstm, projection } of layers) {
    const { states } = lstm.apply(values, sequences);
    values = projection?.apply(states) ?? states;
  }
  return values;
});
const row = (at: number): number[] => [...data.subarray(at * shape[1], (at + 1) * shape[1])];
console.log(JSON.stringify(input.map((sequence, at) => sequence.map((_, time) => row(sequences.startOf(at) + time)))));
