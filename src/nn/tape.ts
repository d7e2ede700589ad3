import { optionError } from "../options.js";
import type { Random } from "../random.js";
import { misuse } from "../runtime/misuse.js";
import { Axis } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";
import { checkOpen, checkSize, kindOf, shapeOf, tapeOf } from "./checks.js";
import { Variable } from "./variable.js";

const ONE = Float32Array.of(1);

/** One step on a device. Ops are recorded on it, and run together when the function that was given it returns. */
export class Tape {
  /** @internal Those of `variable`. */
  readonly inputs: Variable[] = [];
  /** @internal What the backward pass started from. */
  loss?: Variable;
  private readonly entries: (() => void)[] = [];

  /** @internal */
  constructor(
    /** @internal */
    readonly step: Step,
    /** @internal Draws dropout's masks. A tape has it if and only if it takes gradients. */
    readonly random?: Random,
  ) {
    if (random && step.device.settings.precision === "int8") {
      throw optionError("precision", "int8 takes no gradients. Open a device in fp32 or bf16 for them.");
    }
  }

  /** Whether gradients are taken, and dropout is on. */
  get training(): boolean {
    return this.random !== undefined;
  }

  /** A copy of `data` on the device, in rows of `columns`. */
  constant(data: Float32Array, columns = 1): Variable {
    return this.fixed(this.upload("constant", data, columns));
  }

  /** The same for an input whose gradient is wanted. */
  variable(data: Float32Array, columns = 1): Variable {
    const input = new Variable(this, this.upload("variable", data, columns), Axis.of(columns), this.training);
    this.inputs.push(input);
    return input;
  }

  zeros(rows: number, columns: number): Variable {
    checkOpen("zeros", this);
    const axis = this.axisOf(checkSize("zeros", "columns", columns));
    return this.fixed(this.step.zeros(checkSize("zeros", "rows", rows, 0), axis.padded), axis);
  }

  /** @internal A tensor that needs no gradient. */
  fixed(value: Tensor, axis = Axis.of(value.columns)): Variable {
    return new Variable(this, value, axis, false);
  }

  /** @internal An op's result. `backward` is given its gradient, which it may use up, if the loss depends on it. */
  result(value: Tensor, axis: Axis, inputs: readonly Variable[], backward: (gradient: Tensor) => void): Variable {
    const out = new Variable(
      this,
      value,
      axis,
      inputs.some(({ tracked }) => tracked),
    );
    if (out.tracked) this.entries.push(() => out.hasGradient && backward(out.gradient));
    return out;
  }

  /** @internal Entries run in reverse, so one made before a layer's uses runs after the gradients of them all. */
  onBackward(entry: () => void): void {
    if (this.training) this.entries.push(entry);
  }

  /** @internal */
  axisOf(size: number): Axis {
    return Axis.of(size, this.step.device.hardware.alignment);
  }

  /** @internal Calls a user's function, which must return before the step is sent. */
  record<Result>(op: string, record: (tape: Tape) => Result): Result {
    if (typeof record !== "function") throw misuse(op, "a function that records a step", kindOf(record));
    const result = record(this);
    if (!(result instanceof Promise)) return result;
    result.catch(() => {}); // it will find the tape finished, which this error already tells
    throw misuse(op, "a function that returns its variables at once", "an async one");
  }

  /** @internal */
  checkOwn(op: string, variable: Variable): Variable {
    if (tapeOf(op, variable) === this) return variable;
    throw misuse(op, "a variable of this step", "one of another device's step");
  }

  /** @internal */
  backward(loss: Variable): void {
    this.checkOwn("backward", loss);
    if (loss.rows !== 1 || loss.columns !== 1)
      throw misuse("backward", "a loss of 1 × 1, such as a mean", shapeOf(loss));
    if (!loss.tracked) throw misuse("backward", "a loss that depends on something that learns", "a constant");
    this.loss = loss;
    const out = loss.gradient.sliceColumns({ start: 0, count: 1 });
    this.step.run("multiplyAdd", { left: this.step.constant(ONE), scale: 1, addend: out, out });
    for (let entry = this.entries.pop(); entry; entry = this.entries.pop()) entry();
  }

  private upload(op: string, data: Float32Array, columns: number): Tensor {
    checkOpen(op, this);
    if (!(data instanceof Float32Array)) throw misuse(op, "a Float32Array", kindOf(data));
    if (data.length % checkSize(op, "columns", columns) !== 0) {
      throw misuse(op, `whole rows of ${columns}`, `${data.length} floats`);
    }
    // A copy, since the caller may fill it again before the step is sent.
    return this.step.filled([[data.length / columns, columns]], (values) => values.set(data))[0];
  }
}
