import { DynctxError } from "../errors.js";
import { DAMAGED } from "../io/safetensors.js";
import { type HostTensor, piecesOf, shrinkableFloats, type Weights } from "../io/weights.js";
import type { Random } from "../random.js";
import type { Device } from "../runtime/device.js";
import { Layout } from "../runtime/native-ops.js";
import { type Axis, lengthOf, paddedLengthOf, SINGLE } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import { type Range, roundUp, Tensor } from "../runtime/tensor.js";
import { download, type Padded, upload } from "../runtime/transfer.js";
import { Embedding } from "./embedding.js";
import { type Tape, Variable } from "./tape.js";

const DRAWS_A_PIECE = 1 << 14;

/** "normal" has variance 2 / (rows + columns), and "uniform" lies within ±0.05. */
export type Initial = "zeros" | "normal" | "uniform";

/** One or more of a model file's tensors, end to end, as one matrix or one row on the device. */
export interface Parameter {
  /** Its rows of the flat tensor that holds all dense weights. It need not fill the last. */
  readonly range: Range;
  readonly rows: number;
  readonly columns: number;
}

/** A matrix as products take it: as it is, and transposed for the backward pass. */
export interface Matrix extends Parameter {
  readonly packed: Tensor;
  readonly packedTransposed?: Tensor;
}

interface Stored {
  readonly name: string;
  readonly shape: readonly number[];
  readonly initial: Initial;
}

interface Dense extends Stored {
  readonly rows: Axis;
  readonly columns: Axis;
  readonly range: Range;
}

/**
 * A model's weights on a device. Layers declare theirs, and then `load` fills them. The dense ones share
 * one tensor, so that an optimiser updates them all in one op.
 */
export class Parameters {
  /** The axis of a vector of size d. */
  readonly unit: Axis;
  readonly embeddings: Embedding[] = [];
  private readonly dense: Dense[] = [];
  private readonly packs: { of: Parameter; packed: Tensor; layout: Layout }[] = [];
  private readonly gradients = new WeakMap<Tape, Variable>();
  private readonly rateChanges = [{ start: 0, factor: 1 }];
  private flatRows = 0;
  private flat?: Tensor;

  constructor(
    readonly device: Device,
    dim: number,
    private readonly trainable: boolean,
  ) {
    this.unit = { blocks: 1, size: dim, padded: roundUp(dim, device.hardware.alignment) };
  }

  embedding(name: string, rows: number, rateFactor = 1): Embedding {
    const embedding = new Embedding(this.device, name, rows, this.unit, rateFactor);
    this.embeddings.push(embedding);
    return embedding;
  }

  vector(names: readonly string[], axis: Axis, initial: Initial): Parameter {
    const range = this.declare(names, SINGLE, axis, [lengthOf(axis)], initial);
    return { range, rows: 1, columns: names.length * paddedLengthOf(axis) };
  }

  matrix(names: readonly string[], rows: Axis, columns: Axis, use: "linear" | "recurrent" = "linear"): Matrix {
    const range = this.declare(names, rows, columns, [lengthOf(rows), lengthOf(columns)], "normal");
    const [outputs, inputs] = [names.length * paddedLengthOf(rows), paddedLengthOf(columns)];
    const of = { range, rows: outputs, columns: inputs };
    const pack = (packed: Tensor, layout: Layout): Tensor => {
      this.packs.push({ of, packed, layout });
      return packed;
    };
    const [plain, transposed] =
      use === "linear" ? [Layout.plain, Layout.transposed] : [Layout.recurrent, Layout.recurrentTransposed];
    return {
      ...of,
      packed: pack(this.device.allocate(outputs, inputs), plain),
      packedTransposed: this.trainable ? pack(this.device.allocate(inputs, outputs), transposed) : undefined,
    };
  }

  /** The dense weights that are declared from now on learn at this many times the optimiser's rate. */
  scaleRate(factor: number): void {
    this.rateChanges.push({ start: this.flatRows, factor });
  }

  /** The rows of `values`, in runs that learn at one rate. */
  get rateGroups(): { range: Range; factor: number }[] {
    return this.rateChanges
      .map(({ start, factor }, at, all) => ({
        range: { start, count: (all[at + 1]?.start ?? this.flatRows) - start },
        factor,
      }))
      .filter(({ range }) => range.count > 0);
  }

  /** All dense weights. Nothing can be declared after its first use. */
  get values(): Tensor {
    this.flat ??= this.device.allocate(this.flatRows, this.unit.padded);
    return this.flat;
  }

  /** All dense weights with their gradient on this tape, or one parameter's part of them. */
  on(tape: Tape, parameter?: Parameter): Variable {
    const all = this.gradients.get(tape) ?? tape.track(this.values);
    this.gradients.set(tape, all);
    return parameter ? new Variable(partOf(all.value, parameter), partOf(all.gradient, parameter)) : all;
  }

  /** Must follow every change to the dense weights, in the same step. */
  repack(step: Step): void {
    for (const { of, packed, layout } of this.packs)
      step.run("pack", { weight: partOf(this.values, of), packed, layout });
  }

  /** The same in a step of its own. */
  async refresh(): Promise<void> {
    await this.device.run((step) => {
      this.repack(step);
      return [];
    });
  }

  async randomWeights(random: Random): Promise<Weights> {
    const weights = new Map<string, HostTensor>();
    for (const tensor of this.stored()) weights.set(tensor.name, await drawn(tensor, random));
    return weights;
  }

  /** Checks every name and shape before the device allocates anything. It empties the weights that can shrink. */
  async load(weights: Weights, path = "the weights"): Promise<void> {
    const invalid = (problem: string) => new DynctxError("INVALID_MODEL", `${path}: ${problem}. ${DAMAGED}`);
    for (const { name, shape } of this.stored()) {
      const found = weights.get(name)?.shape;
      if (found?.join() === shape.join()) continue;
      const got = found ? `[${found.join(", ")}]` : "none";
      throw invalid(`expected a tensor "${name}" of shape [${shape.join(", ")}], got ${got}`);
    }
    const extra = [...weights.keys()].find((name) => !this.stored().some((tensor) => tensor.name === name));
    if (extra) throw invalid(`expected no tensor "${extra}" in a model with these options`);
    const dataOf = (name: string): Float32Array => (weights.get(name) as HostTensor).data;
    for (const tensor of this.dense) await upload(this.device, this.padded(tensor), dataOf(tensor.name));
    await this.refresh();
    for (const embedding of this.embeddings) await embedding.write(dataOf(embedding.name));
  }

  async read(): Promise<Weights> {
    const weights = new Map<string, HostTensor>();
    for (const embedding of this.embeddings) {
      weights.set(embedding.name, { shape: shapeOf(embedding), data: await embedding.read() });
    }
    for (const tensor of this.dense) {
      weights.set(tensor.name, { shape: tensor.shape, data: await download(this.device, this.padded(tensor)) });
    }
    return weights;
  }

  private padded({ range, rows, columns }: Dense): Padded {
    const shape = { rows: paddedLengthOf(rows), columns: paddedLengthOf(columns) };
    return { tensor: partOf(this.values, { range, ...shape }), rows, columns };
  }

  private declare(names: readonly string[], rows: Axis, columns: Axis, shape: number[], initial: Initial): Range {
    const start = this.flatRows;
    const count = Math.ceil((paddedLengthOf(rows) * paddedLengthOf(columns)) / this.unit.padded);
    for (const name of names) {
      this.dense.push({ name, shape, initial, rows, columns, range: { start: this.flatRows, count } });
      this.flatRows += count;
    }
    return { start, count: this.flatRows - start };
  }

  private stored(): Stored[] {
    const tables = this.embeddings.map(
      (table): Stored => ({ name: table.name, shape: shapeOf(table), initial: "uniform" }),
    );
    return [...tables, ...this.dense];
  }
}

function partOf(flat: Tensor, { range, rows, columns }: Parameter): Tensor {
  return new Tensor(flat.buffer, flat.sliceRows(range).offset, rows, columns);
}

function shapeOf({ table, width }: Embedding): number[] {
  return [table.rows, width.size];
}

async function drawn({ shape, initial }: Stored, random: Random): Promise<HostTensor> {
  const [rows, columns = 1] = shape;
  const data = shrinkableFloats(rows * columns);
  const deviation = Math.sqrt(2 / (rows + columns));
  for await (const piece of piecesOf(data, DRAWS_A_PIECE)) {
    if (initial === "normal") for (let at = 0; at < piece.length; at++) piece[at] = deviation * random.normal();
    if (initial === "uniform") for (let at = 0; at < piece.length; at++) piece[at] = 0.1 * random.uniform() - 0.05;
  }
  return { shape, data };
}
