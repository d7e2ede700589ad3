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
  ) {}

  get size(): number {
    return this.rows * this.columns;
  }

  sliceRows({ start, count }: Range): Tensor {
    return new Tensor(this.owner, this.buffer, this.offset + start * this.stride, count, this.columns, this.stride);
  }

  sliceColumns({ start, count }: Range): Tensor {
    return new Tensor(this.owner, this.buffer, this.offset + start, this.rows, count, this.stride);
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
