import { DynctxError } from "../errors.js";
import { DAMAGED } from "../io/safetensors.js";
import type { HostTensor, Weights } from "../io/weights.js";
import type { Random } from "../random.js";
import type { Device } from "../runtime/device.js";
import { misuse } from "../runtime/misuse.js";
import type { Layout } from "../runtime/native-ops.js";
import { Axis } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import { type Range, Tensor } from "../runtime/tensor.js";
import { download, type Padded, upload } from "../runtime/transfer.js";
import { checkOpen, checkSize, kindOf } from "./checks.js";
import type { Embedding } from "./embedding.js";
import { drawn, type Initial } from "./initial.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";

/** A number of columns. As a list, it says that they are these parts side by side, which can save a copy. */
export type Width = number | readonly number[];

/** @internal One of a file's tensors. */
export interface Stored {
  readonly name: string;
  readonly shape: readonly number[];
  readonly initial: Initial;
  /** It learns at this many times the optimiser's rate. */
  readonly rateFactor: number;
}

/** @internal Where one weight, or several end to end, lie in the flat tensor that holds all dense weights. */
export interface Place {
  /** Rows of the flat tensor. It need not fill the last. */
  readonly range: Range;
  readonly rows: Axis;
  readonly columns: Axis;
}

/** @internal */
export interface Dense extends Stored, Place {
  /** Whether Muon may take it. */
  readonly hidden: boolean;
}

/** @internal */
export interface ParameterOptions {
  /** False saves the memory that only gradients need. */
  readonly trainable: boolean;
  /** The flat tensor's width, which checkpoints keep. Four gates of any padded size fill whole rows of the default. */
  readonly width?: number;
}

/**
 * A model's weights on a device. Layers declare theirs, and then all are filled at once. The dense ones share one tensor,
 * so that an optimiser updates many in one op.
 */
export class Parameters {
  /** @internal */
  readonly trainable: boolean;
  /** @internal */
  readonly embeddings: Embedding[] = [];
  /** @internal */
  readonly dense: Dense[] = [];
  /** @internal They start afresh when the weights are set again. */
  readonly optimizers: { restart(step: Step): void }[] = [];
  private readonly width: number;
  private readonly packs: (Place & { packed: Tensor; layout: Layout })[] = [];
  private readonly variables = new WeakMap<Tape, Variable>();
  private flatRows = 0;
  private flat?: Tensor;
  private filled = false;

  /** @internal */
  constructor(
    /** @internal */
    readonly device: Device,
    { trainable, width = 64 }: ParameterOptions,
  ) {
    this.trainable = trainable;
    this.width = this.axisOf("Parameters", width).padded;
  }

  /** @internal */
  axisOf(layer: string, width: Width | Axis): Axis {
    if (width instanceof Axis) return width;
    const sizes = Array.isArray(width) && width.length > 0 ? width : [width];
    return Axis.join(sizes.map((size) => Axis.of(checkSize(layer, "a size", size), this.device.hardware.alignment)));
  }

  /** @internal Tensors of one shape, which lie end to end as the rows of one matrix. */
  declare(names: readonly string[], about: Omit<Dense, "name" | "range">): Place {
    const start = this.flatRows;
    const count = Math.ceil((about.rows.padded * about.columns.padded) / this.width);
    for (const name of names) {
      this.checkNew(name, about.shape);
      this.dense.push({ ...about, name, range: { start: this.flatRows, count } });
      this.flatRows += count;
    }
    return {
      range: { start, count: this.flatRows - start },
      rows: about.rows.times(names.length),
      columns: about.columns,
    };
  }

  /** @internal */
  declareEmbedding(embedding: Embedding): void {
    this.checkNew(embedding.name, embedding.shape);
    this.embeddings.push(embedding);
  }

  /** @internal A copy of a weight in the arrangement that products take, which `repack` keeps current. */
  keepPacked(of: Place, layout: Layout, packed: Tensor): Tensor {
    this.packs.push({ ...of, packed, layout });
    return packed;
  }

  /** @internal All dense weights. Nothing can be declared after its first use. */
  get values(): Tensor {
    this.flat ??= this.device.allocate(this.flatRows, this.width);
    return this.flat;
  }

  /** @internal */
  checkDevice(op: string): void {
    if (this.device.closed) throw new DynctxError("DISPOSED", `${op}: expected a device in use, got a disposed one`);
  }

  /** @internal */
  isUsedOn(tape: Tape): boolean {
    return this.variables.has(tape) || this.embeddings.some((embedding) => embedding.isUsedOn(tape));
  }

  /** @internal Fails unless a layer of this model can be used on the tape. */
  checkUsable(layer: string, tape: Tape): void {
    checkOpen(layer, tape);
    this.checkDevice(layer);
    if (tape.step.device !== this.device)
      throw misuse(layer, "an input on the layer's device", "one of another device");
    if (!this.filled) throw misuse(layer, "weights that have been initialised or loaded", "none yet");
  }

  /** @internal All dense weights, with their gradient on this tape. */
  on(tape: Tape): Variable {
    const all =
      this.variables.get(tape) ?? new Variable(tape, this.values, Axis.of(this.width), tape.training && this.trainable);
    this.variables.set(tape, all);
    return all;
  }

  /** @internal One weight's view of them. */
  partOn(tape: Tape, place: Place): Variable {
    const all = this.on(tape);
    const gradient = all.tracked ? partOf(all.gradient, place) : undefined;
    return new Variable(tape, partOf(all.value, place), place.columns, all.tracked, gradient);
  }

  /** @internal Must follow every change to the dense weights, in the same step. */
  repack(step: Step): void {
    forEachMatrix(step, this.packs, (pack) => {
      step.run("pack", { weight: partOf(this.values, pack), packed: pack.packed, layout: pack.layout });
    });
  }

  /** @internal The same in a step of its own, once all weights have been written. */
  async refresh(): Promise<void> {
    await this.device.run((step) => {
      this.repack(step);
      return [];
    });
    this.filled = true;
  }

  /** @internal */
  async randomWeights(random: Random): Promise<Weights> {
    const weights = new Map<string, HostTensor>();
    for (const { name, shape, initial } of this.stored) weights.set(name, await drawn(shape, initial, random));
    return weights;
  }

  /** @internal The first way in which the weights differ from those declared. */
  mismatch(weights: Weights): string | undefined {
    for (const { name, shape } of this.stored) {
      const found = weights.get(name);
      const expected = `expected a tensor "${name}" of shape [${shape.join(", ")}]`;
      if (!Array.isArray(found?.shape)) return `${expected}, got ${found ? kindOf(found) : "none"}`;
      if (found.shape.join() !== shape.join()) return `${expected}, got [${found.shape.join(", ")}]`;
      if (!(found.data instanceof Float32Array)) return `${expected} in a Float32Array, got ${kindOf(found.data)}`;
      if (found.data.length !== shape[0] * (shape[1] ?? 1)) return `${expected}, got ${found.data.length} floats`;
    }
    const names = new Set(this.stored.map(({ name }) => name));
    const extra = [...weights.keys()].find((name) => !names.has(name));
    return extra === undefined ? undefined : `expected no tensor "${extra}" in a model with these options`;
  }

  /** @internal Checks every name and shape before the device allocates anything. It empties the weights that can shrink. */
  async take(weights: Weights, path = "the weights"): Promise<void> {
    const problem = this.mismatch(weights);
    if (problem) throw new DynctxError("INVALID_MODEL", `${path}: ${problem}. ${DAMAGED}`);
    await this.write(weights, true);
  }

  /** @internal The weights must match. */
  async write(weights: Weights, useUp: boolean): Promise<void> {
    const used = this.filled;
    this.filled = false;
    if (used) await this.forget();
    const dataOf = (name: string): Float32Array => (weights.get(name) as HostTensor).data;
    for (const tensor of this.dense) await upload(this.device, this.padded(tensor), dataOf(tensor.name), useUp);
    for (const embedding of this.embeddings) await embedding.write(dataOf(embedding.name), useUp);
    await this.refresh();
  }

  /** @internal See `download` for `atOnce`. */
  async read(atOnce = false): Promise<Weights> {
    if (!this.filled) throw misuse("read", "weights that have been initialised or loaded", "none yet");
    const reads = [
      ...this.embeddings.map((embedding) => () => embedding.read(atOnce)),
      ...this.dense.map((weight) => () => download(this.device, this.padded(weight), atOnce)),
    ];
    const data = atOnce ? await Promise.all(reads.map((read) => read())) : [];
    for (const read of reads.slice(data.length)) data.push(await read());
    return new Map(this.stored.map(({ name, shape }, at) => [name, { shape: [...shape], data: data[at] }]));
  }

  /** The padding goes too, since a step that diverged leaves NaN even there. */
  private async forget(): Promise<void> {
    await this.device.run((step) => {
      step.clear(this.values);
      for (const optimizer of this.optimizers) optimizer.restart(step);
      return [];
    });
  }

  private get stored(): Stored[] {
    return [...this.embeddings, ...this.dense];
  }

  private checkNew(name: string, [rows, columns = 1]: readonly number[]): void {
    checkSize(name, "the number of its floats", rows * columns);
    if (this.flat || this.filled)
      throw misuse(name, "every layer before the model's weights are set or optimised", "one after");
    if (this.stored.some((other) => other.name === name)) throw misuse(name, "a name of its own", "one that is taken");
  }

  private padded(place: Place): Padded {
    return { tensor: partOf(this.values, place), rows: place.rows, columns: place.columns };
  }
}

/** @internal A weight's part of the flat tensor, or of one like it. */
export function partOf(flat: Tensor, { range, rows, columns }: Place): Tensor {
  return new Tensor(flat.owner, flat.buffer, flat.sliceRows(range).offset, rows.padded, columns.padded);
}

/** A matrix of more floats is worth dividing among threads. */
const MOST_ON_ONE_THREAD = 1 << 17;

/** @internal For work on each matrix that touches no other. The small ones go side by side. */
export function forEachMatrix<Item extends Place>(
  step: Step,
  matrices: readonly Item[],
  record: (matrix: Item) => void,
): void {
  const isSmall = ({ rows, columns }: Item): boolean => rows.padded * columns.padded <= MOST_ON_ONE_THREAD;
  for (const matrix of matrices) if (!isSmall(matrix)) record(matrix);
  step.fork(matrices.filter(isSmall), record);
}

/** @internal Returns how errors name the layer. */
export function checkModel(kind: string, model: Parameters, name: string): string {
  if (!(model instanceof Parameters)) throw misuse(kind, "a Model", kindOf(model));
  if (typeof name !== "string") throw misuse(kind, "a name", kindOf(name));
  model.checkDevice(kind);
  return name === "" ? kind : `${kind} "${name}"`;
}

/** @internal As PyTorch names a module's tensor. A layer without a name adds nothing to it. */
export function within(layer: string, tensor: string): string {
  return layer === "" ? tensor : `${layer}.${tensor}`;
}
