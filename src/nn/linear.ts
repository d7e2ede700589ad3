import { z } from "zod";
import type { Axis } from "../runtime/padding.js";
import type { Range } from "../runtime/tensor.js";
import { checkColumns, optionsOf, tapeOf } from "./checks.js";
import { WEIGHT_OPTIONS } from "./initial.js";
import { type Activation, type Epilogue, Matrix, type MatrixOptions } from "./matrix.js";
import { checkModel, type Parameters, type Width, within } from "./parameters.js";
import type { Variable } from "./variable.js";
import { Vector } from "./vector.js";

export interface LinearOptions extends MatrixOptions {
  /** True by default. */
  readonly bias?: boolean;
  /** Applied in the same kernel. */
  readonly activation?: Activation;
}

const OPTIONS = {
  ...WEIGHT_OPTIONS,
  hidden: z.boolean().optional(),
  bias: z.boolean().optional(),
  activation: z.enum(["tanh", "relu"]).optional(),
};

/** x ↦ activation(W x + b), with the tensors `NAME.weight` and `NAME.bias`. */
export class Linear {
  private readonly label: string;
  private readonly weight: Matrix;
  private readonly bias?: Vector;
  private readonly activation?: Activation;

  constructor(model: Parameters, name: string, inputs: Width, outputs: Width, options?: LinearOptions);
  /** @internal */
  constructor(model: Parameters, name: string, inputs: Width | Axis, outputs: Width | Axis, options?: LinearOptions);
  constructor(
    private readonly model: Parameters,
    name: string,
    inputs: Width | Axis,
    outputs: Width | Axis,
    options: LinearOptions = {},
  ) {
    this.label = checkModel("Linear", model, name);
    const { bias = true, activation, rateFactor } = optionsOf(this.label, OPTIONS, options);
    const [from, to] = [model.axisOf(this.label, inputs), model.axisOf(this.label, outputs)];
    this.weight = new Matrix(model, [within(name, "weight")], from, to, options);
    this.bias = bias ? new Vector(model, within(name, "bias"), to, { rateFactor }) : undefined;
    this.activation = activation;
  }

  apply(input: Variable): Variable {
    return this.weight.apply(input, this.epilogueFor(input));
  }

  /** @internal See `Matrix.over`. */
  over(input: Variable, out: Variable): (rows: Range) => void {
    return this.weight.over(input, out, this.epilogueFor(input));
  }

  private epilogueFor(input: Variable): Epilogue {
    this.model.checkUsable(this.label, tapeOf(this.label, input));
    checkColumns(this.label, "the input", input, this.weight.inputs.size);
    return { bias: this.bias?.on(input.tape), activation: this.activation };
  }
}
