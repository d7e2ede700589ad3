import { type Axis, paddedLengthOf } from "../runtime/padding.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import type { Matrix, Parameter, Parameters } from "./parameters.js";
import type { Tape, Variable } from "./tape.js";

export interface LinearOptions {
  /** The weight's name in a model file. Several are stacked, and so are their outputs. */
  readonly weights: readonly string[];
  readonly biases?: readonly string[];
  readonly inputs: Axis;
  readonly outputs: Axis;
  readonly tanh?: boolean;
}

/** x ↦ W x + b, and perhaps its tanh. */
export class Linear {
  readonly outputs: number;
  private readonly weight: Matrix;
  private readonly bias?: Parameter;
  private readonly tanh?: boolean;

  constructor(
    private readonly parameters: Parameters,
    { weights, biases, inputs, outputs, tanh }: LinearOptions,
  ) {
    this.outputs = weights.length * paddedLengthOf(outputs);
    this.weight = parameters.matrix(weights, outputs, inputs);
    this.bias = biases && parameters.vector(biases, outputs, "zeros");
    this.tanh = tanh;
  }

  apply(tape: Tape, input: Variable): Variable {
    const out = tape.variable(input.rows, this.outputs);
    this.over(tape, input, out)({ start: 0, count: input.rows });
    return out;
  }

  /**
   * Returns a function that computes a range of rows, for an input that is filled in waves. Each row must be
   * computed once. The weights' gradient is one product over all of them.
   */
  over(tape: Tape, input: Variable, out: Variable): (rows: Range) => void {
    const { step } = tape;
    const { parameters, weight, tanh } = this;
    const bias = this.bias && parameters.on(tape, this.bias);
    tape.onBackward(() => {
      const { gradient } = parameters.on(tape, weight);
      step.run("weightGradient", { outputGradient: out.gradient, input: input.value, out: gradient });
      if (bias) step.run("sumRows", { values: out.gradient, out: bias.gradient });
    });
    return (rows) => {
      const [x, y] = [input.sliceRows(rows), out.sliceRows(rows)];
      step.run("linear", { input: x.value, packed: weight.packed, bias: bias?.value, out: y.value, tanh });
      tape.onBackward(() => {
        if (tanh) step.run("tanhBackward", { output: y.value, gradient: y.gradient });
        const packed = weight.packedTransposed as Tensor;
        step.run("linear", { input: y.gradient, packed, out: x.gradient, accumulate: true });
      });
    };
  }
}
