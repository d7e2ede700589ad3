// A step's temporary tensors. Each is a buffer of its own, a block, until the step is encoded and they all get a place.

import { Arena } from "./arena.js";
import { Buffers, paddedSize } from "./buffers.js";
import { misuse } from "./misuse.js";
import { Tensor } from "./tensor.js";

/** The blocks' numbers as buffers go down from this. */
const FIRST_BLOCK = -2;
/** Where these stand among the numbers that encode a tensor. */
const [OFFSET, STRIDE] = [1, 4];

export class Scratch {
  private readonly arena = new Arena();
  private readonly blocks: Tensor[] = [];
  /** For a block that has moved, where it lies. */
  private readonly homes: (Tensor | undefined)[] = [];
  /** Where the step's ops name a block. */
  private readonly uses: number[] = [];

  constructor(private readonly owner: object) {}

  add(rows: number, columns: number): Tensor {
    const tensor = new Tensor(this.owner, FIRST_BLOCK - this.arena.add(paddedSize(rows * columns)), 0, rows, columns);
    this.blocks.push(tensor);
    this.homes.push(undefined);
    return tensor;
  }

  /** Notes that the ops have a tensor of this buffer at `at`, if it is a block. */
  use(buffer: number, at: number): void {
    if (buffer > FIRST_BLOCK) return;
    this.arena.use(FIRST_BLOCK - buffer);
    this.uses.push(at);
  }

  endOp(): void {
    this.arena.endOp();
  }

  /** Puts a whole block into a view of another, or into the output, for all its uses. It says whether it could. */
  move(tensor: Tensor, home: Tensor): boolean {
    const block = FIRST_BLOCK - tensor.buffer;
    const whole = block < 0 ? undefined : this.blocks[block];
    if (whole?.rows !== tensor.rows || whole.columns !== tensor.columns || this.homes[block]) return false;
    this.homes[block] = home;
    this.arena.merge(block, home.buffer > FIRST_BLOCK ? undefined : FIRST_BLOCK - home.buffer);
    return true;
  }

  /** Turns every use of a block into one of a real buffer, and returns the size of the scratch buffer. */
  place(ops: Float64Array): number {
    const { offsets, floats } = this.arena.plan();
    for (const at of this.uses) {
      for (let home = this.homeOf(ops[at]); home; home = this.homeOf(ops[at])) redirect(ops, at, home);
      if (ops[at] > FIRST_BLOCK) continue;
      ops[at + OFFSET] += offsets[FIRST_BLOCK - ops[at]];
      ops[at] = Buffers.scratch;
    }
    return floats;
  }

  private homeOf(buffer: number): Tensor | undefined {
    return buffer > FIRST_BLOCK ? undefined : this.homes[FIRST_BLOCK - buffer];
  }
}

function redirect(ops: Float64Array, at: number, { buffer, offset, columns, stride }: Tensor): void {
  ops[at] = buffer;
  if (stride > columns) {
    if (ops[at + STRIDE] !== columns) throw misuse("move", "a tensor that keeps its shape", "one that is reshaped");
    ops[at + OFFSET] += Math.floor(ops[at + OFFSET] / columns) * (stride - columns);
    ops[at + STRIDE] = stride;
  }
  ops[at + OFFSET] += offset;
}
