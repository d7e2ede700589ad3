import { DynctxError } from "../errors.js";
import type { Program, Signature } from "./addon.js";
import { Buffers, paddedSize } from "./buffers.js";
import type { Device } from "./device.js";
import { misuse } from "./misuse.js";
import type { NativeOps } from "./native-ops.js";
import { NumberList } from "./number-list.js";
import { Scratch } from "./scratch.js";
import { Tensor } from "./tensor.js";

/** A result of fewer floats is copied in no time. */
const WORTH_MOVING = 1 << 14;
const ABSENT = new Tensor({}, -1, 0, 0, 0);

// A few buffers for inputs serve step after step. New ones would keep the garbage collector busy.
const spareStaging: Int32Array[] = [];
const spareOps: NumberList[] = [];
const MOST_SPARE = 4;
const LARGEST_SPARE = 1 << 22;

/** Passes a program's input memory on to a later step. The device must have finished with it. */
export function recycle({ input }: Program): void {
  const staging = new Int32Array(input.buffer);
  if (spareStaging.length < MOST_SPARE && staging.length <= LARGEST_SPARE) spareStaging.push(staging);
}

interface Encoding {
  readonly code: number;
  readonly fields: readonly { readonly name: string; readonly kind: Signature["kinds"][number] }[];
}

export type Encodings = ReadonlyMap<string, Encoding>;

export function encodingsOf(signatures: readonly Signature[]): Encodings {
  return new Map(
    signatures.map(({ name, fields, kinds }, code) => {
      const names = fields.split(",").map((path) => path.replace(/.*\./, "").trim());
      return [name, { code, fields: kinds.map((kind, at) => ({ name: names[at], kind })) }];
    }),
  );
}

/** It is not zeroed, since the device fills all of it. */
function outputFor(results: readonly Tensor[], room?: Float32Array): Float32Array {
  const floats = results.reduce((sum, { size }) => sum + size, 0);
  if (room) return room.subarray(0, floats);
  const bytes = Float32Array.BYTES_PER_ELEMENT * floats;
  try {
    return new Float32Array(Buffer.allocUnsafeSlow(bytes).buffer);
  } catch {
    throw new DynctxError(
      "OUT_OF_MEMORY",
      `Out of memory: a step's results take ${bytes} bytes. Ask for fewer at once.`,
    );
  }
}

/** Records ops to run as one program. The tensors that it hands out last until that program ends. */
export class Step {
  private readonly used = { zeroed: 0, constants: 0, indices: 0 };
  private readonly blocks = new Scratch(this);
  /** What `encode` will copy, and where to. */
  private readonly constants = new Map<Float32Array, number>();
  private readonly indices = new Map<Int32Array, number>();
  private readonly writes = new NumberList();
  private readonly ops = spareOps.pop() ?? new NumberList();
  private opCount = 0;
  private readonly forks: number[] = [];
  private forked = false;
  private staging = spareStaging.pop() ?? new Int32Array(0);
  /** Where the last filled constant in `staging` ends. */
  private staged = 0;

  /**
   * Lets a CPU run the step on one thread, beside others that say so. It must change no tensor of the device. That is
   * the fastest way through a backlog of small steps, though each takes longer.
   */
  inLane = false;

  /** Set once it has been recorded. */
  finished = false;

  constructor(
    readonly device: Device,
    private readonly encodings: Encodings,
  ) {}

  /** A tensor with arbitrary contents. */
  scratch(rows: number, columns: number): Tensor {
    return this.blocks.add(rows, columns);
  }

  /** The same, but in bf16 if the device `takesHalves`. */
  halfScratch(rows: number, columns: number): Tensor {
    return this.device.takesHalves ? this.scratch(rows, columns / 2).asHalves() : this.scratch(rows, columns);
  }

  zeros(rows: number, columns: number): Tensor {
    return new Tensor(this, Buffers.zeroed, this.take("zeroed", rows * columns), rows, columns);
  }

  /** It reads the values once the whole step is recorded. */
  constant(values: Float32Array, columns = 1): Tensor {
    const offset = this.constants.get(values) ?? this.take("constants", values.length);
    this.constants.set(values, offset);
    return new Tensor(this, Buffers.constants, offset, values.length / columns, columns);
  }

  /** Constants that `fill` writes at once, over whatever an earlier step left there. It saves lists and their copies. */
  filled(shapes: readonly [rows: number, columns: number][], fill: (...tables: Float32Array[]) => void): Tensor[] {
    const tensors = shapes.map(
      ([rows, columns]) => new Tensor(this, Buffers.constants, this.take("constants", rows * columns), rows, columns),
    );
    const { buffer } = this.stagedInput();
    this.staged = this.used.constants;
    fill(...tensors.map(({ offset, size }) => new Float32Array(buffer, offset * Float32Array.BYTES_PER_ELEMENT, size)));
    return tensors;
  }

  /** Fills a contiguous tensor of the device before any op of this step runs. */
  write(to: Tensor, values: Float32Array): void {
    if (to.owner === this) throw misuse("write", "a tensor of the device", "one of the step");
    this.pushTensor("write", this.writes, this.constant(values));
    this.pushTensor("write", this.writes, to);
  }

  /**
   * Copies a tensor into a view of a scratch tensor, or if it can, lets it lie there from the start. So no op may change
   * either afterwards, or need `from` to be contiguous.
   */
  move(from: Tensor, to: Tensor): void {
    if (!this.blocks.move(from, to)) this.run("multiplyAdd", { left: from, scale: 1, out: to });
  }

  /** Zeroes a matrix, whatever it holds: a product with 0 would leave NaN. A sum of no rows does not. */
  clear(out: Tensor): void {
    this.run("gather", { source: out, offsets: new Int32Array(out.rows + 1), members: new Int32Array(0), out });
  }

  run<Name extends keyof NativeOps>(name: Name, args: NativeOps[Name]): void {
    const { code, fields } = this.encodings.get(name) as Encoding;
    const { ops } = this;
    if (this.finished) throw misuse(name, "a step that is being recorded", "a finished one");
    ops.push(code);
    for (const field of fields) {
      const value = (args as Record<string, unknown>)[field.name];
      if (field.kind === "tensor") this.pushTensor(name, ops, (value ?? ABSENT) as Tensor);
      else if (field.kind === "number") ops.push(Number(value ?? 0));
      else this.pushIndices(value as Int32Array | undefined);
    }
    this.opCount++;
    if (!this.forked) this.blocks.endOp();
  }

  /**
   * Records a branch for each item. None may touch what another writes, since a CPU gives each to one thread. That
   * suits many small ops, which gain little from being divided.
   */
  fork<Item>(items: readonly Item[], record: (item: Item) => void): void {
    this.forks.push(items.length, this.opCount);
    this.forked = true;
    for (const item of items) {
      record(item);
      this.forks.push(this.opCount);
    }
    this.forked = false;
    this.blocks.endOp();
  }

  /** The next step overwrites the program's ops, so it must be submitted at once. */
  encode(allocations: readonly number[], results: readonly Tensor[], room?: Float32Array): Program {
    const { ops } = this;
    const firstRead = ops.length;
    for (const tensor of results) this.pushTensor("read", ops, tensor);
    this.moveToOutput(results);
    const scratchFloats = this.blocks.place(ops.values);
    const { zeroed: zeroedFloats, constants: constantFloats } = this.used;
    const input = this.stagedInput();
    const floats = new Float32Array(input.buffer);
    this.constants.forEach((offset, values) => void floats.set(values, offset));
    this.indices.forEach((offset, list) => void input.set(list, constantFloats + offset));
    const encoded = ops.values.subarray(0, ops.length);
    // Every tensor points to its step, and V8 may take some for long-lived. They must not keep all this alive.
    this.constants.clear();
    this.indices.clear();
    ops.length = 0;
    if (ops.values.length <= LARGEST_SPARE) spareOps.push(ops);
    return {
      inLane: this.inLane && allocations.length === 0,
      scratchFloats,
      zeroedFloats,
      constantFloats,
      input,
      allocations: new Float64Array(allocations),
      writes: this.writes.values.subarray(0, this.writes.length),
      ops: encoded.subarray(0, firstRead),
      forks: new Float64Array(this.forks),
      reads: encoded.subarray(firstRead),
      output: outputFor(results, room),
    };
  }

  private pushTensor(op: string, numbers: NumberList, tensor: Tensor): void {
    const { owner, buffer, offset, rows, columns, stride, half } = tensor;
    if (owner !== this && owner !== this.device && tensor !== ABSENT) {
      throw misuse(
        op,
        "a tensor of this step or its device",
        `one of another ${owner instanceof Step ? "step" : "device"}`,
      );
    }
    this.blocks.use(buffer, numbers.length);
    const at = numbers.extend(6);
    const { values } = numbers;
    values[at] = buffer;
    values[at + 1] = offset;
    values[at + 2] = rows;
    values[at + 3] = columns;
    values[at + 4] = stride;
    values[at + 5] = half ? 1 : 0;
  }

  private pushIndices(list?: Int32Array): void {
    this.ops.push(list ? this.upload(list) : -1);
    this.ops.push(list?.length ?? 0);
  }

  /** A CPU computes a large first result where the caller will find it. */
  private moveToOutput([first]: readonly Tensor[]): void {
    if (!first || first.size < WORTH_MOVING || this.device.settings.backend !== "cpu") return;
    this.blocks.move(first, new Tensor(this, Buffers.output, 0, first.rows, first.columns));
  }

  private stagedInput(): Int32Array {
    const floats = this.used.constants + this.used.indices + 1; // even an empty list needs an address
    if (floats > this.staging.length) {
      const filled = this.staging.subarray(0, this.staged);
      this.staging = new Int32Array(Math.ceil(1.25 * floats));
      this.staging.set(filled);
    }
    return this.staging.subarray(0, floats);
  }

  private take(buffer: keyof Step["used"], floats: number): number {
    const offset = this.used[buffer];
    this.used[buffer] += paddedSize(floats);
    return offset;
  }

  private upload(values: Int32Array): number {
    const offset = this.indices.get(values) ?? this.take("indices", values.length);
    this.indices.set(values, offset);
    return offset;
  }
}
