import { Layout, Mapping } from "../runtime/native-ops.js";
import type { Axis } from "../runtime/padding.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import { conformed } from "./columns.js";
import type { WeightOptions } from "./initial.js";
import type { Parameters, Place } from "./parameters.js";
import type { Tape } from "./tape.js";
import type { Variable } from "./variable.js";

export type Activation = "tanh" | "relu";

export interface MatrixOptions extends WeightOptions {
  /** Whether Muon takes it. Its authors leave a model's output layer to Adam. */
  readonly hidden?: boolean;
}

/** What follows a product, in the same kernel. */
export interface Epilogue {
  readonly bias?: Variable;
  readonly activation?: Activation;
}

const LAYOUTS = {
  linear: [Layout.plain, Layout.transposed],
  recurrent: [Layout.recurrent, Layout.recurrentTransposed],
} as const;

/** A learnt matrix, kept as products take it. Several names are stacked, and so are their outputs. */
export class Matrix {
  readonly packed: Tensor;
  private readonly packedTransposed?: Tensor;
  private readonly place: Place;

  constructor(
    private readonly model: Parameters,
    names: readonly string[],
    inputs: Axis,
    outputs: Axis,
    options: MatrixOptions = {},
    private readonly use: keyof typeof LAYOUTS = "linear",
  ) {
    const { initial = "glorot", rateFactor = 1, hidden = true } = options;
    const shape = [outputs.size, inputs.size];
    this.place = model.declare(names, { rows: outputs, columns: inputs, shape, initial, rateFactor, hidden });
    const [rows, columns] = [this.outputs.padded, inputs.padded];
    const [plain, transposed] = LAYOUTS[use];
    this.packed = model.keepPacked(this.place, plain, model.device.allocatePacked(rows, columns));
    if (model.trainable)
      this.packedTransposed = model.keepPacked(this.place, transposed, model.device.allocatePacked(columns, rows));
  }

  get inputs(): Axis {
    return this.place.columns;
  }

  get outputs(): Axis {
    return this.place.rows;
  }

  on(tape: Tape): Variable {
    return this.model.partOn(tape, this.place);
  }

  /** For the backward pass. A model that does not learn still passes gradients on, but keeps no copy for that. */
  transposedOn(tape: Tape): Tensor {
    if (this.packedTransposed) return this.packedTransposed;
    const packed = tape.step.scratch(this.packed.columns, this.packed.rows);
    tape.step.run("pack", { weight: this.on(tape).value, packed, layout: LAYOUTS[this.use][1] });
    return packed;
  }

  /** x ↦ activation(W x + bias) */
  apply(given: Variable, epilogue: Epilogue = {}): Variable {
    const input = conformed(given, this.inputs);
    const { tape } = input;
    const out = tape.step.scratch(input.rows, this.outputs.padded);
    this.forward(input, out, epilogue);
    return tape.result(out, this.outputs, [input, this.on(tape)], (gradient) => {
      this.backwardToInput(input, out, gradient, epilogue);
      this.backwardToWeights(input, gradient, epilogue);
    });
  }

  /**
   * The same between two buffers, for an input that is filled in waves. It returns a function that computes a range
   * of rows, and each row must be computed once. The weights' gradient is one product over all of them.
   */
  over(input: Variable, out: Variable, epilogue: Epilogue = {}): (rows: Range) => void {
    const { tape } = input;
    tape.onBackward(() => this.backwardToWeights(input, out.gradient, epilogue));
    return (rows) => {
      const [x, y] = [rows.count === input.rows ? input : input.sliceRows(rows), out.sliceRows(rows)];
      this.forward(x, y.value, epilogue);
      tape.onBackward(() => this.backwardToInput(x, y.value, y.gradient, epilogue));
    };
  }

  private forward({ tape, value }: Variable, out: Tensor, { bias, activation }: Epilogue): void {
    const { packed } = this;
    tape.step.run("linear", {
      input: value,
      packed,
      bias: bias?.value,
      out,
      activation: activation && Mapping[activation],
    });
  }

  /** It leaves in `outGradient` the gradient before the activation. */
  private backwardToInput(input: Variable, out: Tensor, outGradient: Tensor, { activation }: Epilogue): void {
    const { tape } = input;
    if (activation)
      tape.step.run("mapBackward", { function: Mapping[activation], at: out, outGradient, gradient: outGradient });
    if (!input.tracked) return;
    const { gradient, accumulate } = input.claimGradient();
    tape.step.run("linear", { input: outGradient, packed: this.transposedOn(tape), out: gradient, accumulate });
  }

  private backwardToWeights({ tape, value }: Variable, outputGradient: Tensor, { bias }: Epilogue): void {
    const weight = this.on(tape);
    if (weight.tracked) tape.step.run("weightGradient", { outputGradient, input: value, out: weight.gradient });
    if (bias?.tracked) tape.step.run("sumRows", { values: outputGradient, out: bias.gradient });
  }
}
