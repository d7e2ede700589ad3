import { PIECE_FLOATS } from "../io/weights.js";

export interface Range {
  readonly start: number;
  readonly count: number;
}

/** A view of row-major floats in one of a device's buffers. It holds no data. */
export class Tensor {
  constructor(
    /** The device whose memory this is, or the step with which it ends. */
    readonly owner: object,
    readonly buffer: number,
    readonly offset: number,
    readonly rows: number,
    readonly columns: number,
    readonly stride: number = columns,
    /** Its elements are bf16, two to a float. The offset and the stride still count floats. */
    readonly half: boolean = false,
  ) {}

  get size(): number {
    return this.rows * this.columns;
  }

  sliceRows({ start, count }: Range): Tensor {
    const { owner, buffer, offset, columns, stride, half } = this;
    return new Tensor(owner, buffer, offset + start * stride, count, columns, stride, half);
  }

  sliceColumns({ start, count }: Range): Tensor {
    const { owner, buffer, offset, rows, stride, half } = this;
    return new Tensor(owner, buffer, offset + (half ? start / 2 : start), rows, count, stride, half);
  }

  /** The same memory as twice as many columns of bf16. */
  asHalves(): Tensor {
    return new Tensor(this.owner, this.buffer, this.offset, this.rows, 2 * this.columns, this.stride, true);
  }

  /** Its rows, a few at a time. */
  *pieces(): Generator<Range> {
    const most = Math.ceil(PIECE_FLOATS / this.columns);
    for (let start = 0; start < this.rows; start += most) yield { start, count: Math.min(most, this.rows - start) };
  }

  /** The same floats in rows of another width. The tensor must be contiguous. */
  reshape(columns: number): Tensor {
    return new Tensor(this.owner, this.buffer, this.offset, this.size / columns, columns);
  }
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
