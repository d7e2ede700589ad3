import type { Axis } from "../runtime/padding.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import type { Tape } from "./tape.js";

/** A matrix of floats on a device, for the length of one step. No public op changes one. */
export class Variable {
  /** @internal */
  constructor(
    readonly tape: Tape,
    /** @internal */
    readonly value: Tensor,
    /** @internal Where its columns lie in `value`. */
    readonly axis: Axis,
    /** @internal Whether it depends on something that learns, in a step that takes gradients. */
    readonly tracked: boolean,
    private sum?: Tensor,
  ) {}

  get rows(): number {
    return this.value.rows;
  }

  get columns(): number {
    return this.axis.size;
  }

  /** @internal False in the backward pass if the loss does not depend on it. */
  get hasGradient(): boolean {
    return this.sum !== undefined;
  }

  /** @internal The sum so far, for an op to add to. */
  get gradient(): Tensor {
    this.sum ??= this.tape.step.zeros(this.rows, this.value.columns);
    return this.sum;
  }

  /** @internal For an op that fills a whole gradient. The first to come overwrites, which saves zeroing and reading. */
  claimGradient(): { gradient: Tensor; accumulate: boolean } {
    const accumulate = this.hasGradient;
    this.sum ??= this.tape.step.scratch(this.rows, this.value.columns);
    return { gradient: this.sum, accumulate };
  }

  /** @internal Adds `scale` times a tensor, or times the product of two, to the gradient. */
  addGradient(left: Tensor, scale = 1, right?: Tensor): void {
    if (!this.tracked) return;
    const { gradient: out, accumulate } = this.claimGradient();
    this.tape.step.run("multiplyAdd", { left, right, scale, addend: accumulate ? out : undefined, out });
  }

  /** @internal The same for a tensor that nothing else needs any more, which may become the gradient itself. */
  takeGradient(tensor: Tensor): void {
    if (this.tracked && !this.hasGradient) this.sum = tensor;
    else this.addGradient(tensor);
  }

  /** @internal A view, which shares its value and gradient. */
  sliceRows(range: Range): Variable {
    return this.view(this.axis, (tensor) => tensor.sliceRows(range));
  }

  /** @internal A view of the same floats in rows of another width. */
  reshape(axis: Axis): Variable {
    return this.view(axis, (tensor) => tensor.reshape(axis.padded));
  }

  private view(axis: Axis, cut: (tensor: Tensor) => Tensor): Variable {
    return new Variable(this.tape, cut(this.value), axis, this.tracked, this.tracked ? cut(this.gradient) : undefined);
  }
}
