/** Word vectors that never learn, a byte an element. They stay on the host, and a batch takes the rows that it needs. */
export class VectorTable {
  constructor(
    readonly size: number,
    readonly levels: Int8Array,
    /** What one level is worth, for each row. It is zero for a word without a vector. */
    readonly scales: Float32Array,
  ) {}

  static empty(rows: number, size: number): VectorTable {
    return new VectorTable(size, new Int8Array(rows * size), new Float32Array(rows));
  }

  /** Fewer than 127 levels on each side of zero make a file that compresses better. */
  set(row: number, vector: Float32Array, mostLevels = 127): void {
    const scale = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / mostLevels;
    this.scales[row] = scale;
    for (let at = 0; at < this.size; at++) this.levels[row * this.size + at] = Math.round(vector[at] / scale);
  }

  has(row: number): boolean {
    return this.scales[row] > 0;
  }

  copy(row: number, out: Float32Array, start: number): void {
    const { levels, size } = this;
    const scale = this.scales[row];
    for (let at = 0, from = row * size; at < size; at++) out[start + at] = scale * levels[from + at];
  }
}
