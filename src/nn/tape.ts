import type { Step } from "../runtime/step.js";
import type { Range, Tensor } from "../runtime/tensor.js";

/** A tensor and its gradient, which backward passes add to. Outside training the gradient is never touched. */
export class Variable {
  constructor(
    readonly value: Tensor,
    readonly gradient: Tensor,
  ) {}

  get rows(): number {
    return this.value.rows;
  }

  get columns(): number {
    return this.value.columns;
  }

  sliceRows(range: Range): Variable {
    return new Variable(this.value.sliceRows(range), this.gradient.sliceRows(range));
  }

  sliceColumns(range: Range): Variable {
    return new Variable(this.value.sliceColumns(range), this.gradient.sliceColumns(range));
  }

  reshape(columns: number): Variable {
    return new Variable(this.value.reshape(columns), this.gradient.reshape(columns));
  }
}

/** A step that remembers, in training, how to take its ops' gradients. */
export class Tape {
  private readonly entries: (() => void)[] = [];

  constructor(
    readonly step: Step,
    readonly training: boolean,
  ) {}

  variable(rows: number, columns: number): Variable {
    return this.track(this.step.scratch(rows, columns));
  }

  /** Gives a tensor a gradient of zeros. */
  track(value: Tensor): Variable {
    return new Variable(value, this.training ? this.step.zeros(value.rows, value.columns) : value);
  }

  /** Entries run in reverse, so one made before a layer's uses runs after the gradients of them all. */
  onBackward(entry: () => void): void {
    if (this.training) this.entries.push(entry);
  }

  backward(): void {
    for (const entry of this.entries.toReversed()) entry();
  }
}
