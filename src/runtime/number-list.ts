/** Doubles that are added one at a time. Unlike an array, it keeps its memory when it is emptied. */
export class NumberList {
  /** Only the first `length` count. */
  values = new Float64Array(8);
  length = 0;

  push(value: number): void {
    const at = this.extend(1);
    this.values[at] = value;
  }

  /** Makes room for these many more, and returns where they start. It may replace `values`. */
  extend(count: number): number {
    this.length += count;
    if (this.length > this.values.length) {
      const before = this.values;
      this.values = new Float64Array(2 * this.length);
      this.values.set(before);
    }
    return this.length - count;
  }
}
