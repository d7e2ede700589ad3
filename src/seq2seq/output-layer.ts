import type { Matrix, Parameter, Parameters } from "../nn/parameters.js";
import type { Tape, Variable } from "../nn/tape.js";
import { type Range, roundUp, type Tensor } from "../runtime/tensor.js";

/** The most logits that exist at once. Longer batches take turns in the same memory. */
const MOST_LOGITS = 1 << 23;

/** The softmax over the target words. Its logits never leave it: they become a loss, or the best few words. */
export class OutputLayer {
  private readonly weight: Matrix;
  private readonly bias: Parameter;

  constructor(
    private readonly parameters: Parameters,
    readonly words: number,
  ) {
    const { unit, device } = parameters;
    const axis = { blocks: 1, size: words, padded: roundUp(words, device.hardware.alignment) };
    this.weight = parameters.matrix(["output.weight"], axis, unit);
    this.bias = parameters.vector(["output.bias"], axis, "zeros");
  }

  /** Each row's cross-entropy. In training it takes the gradient of their mean at once, from the same memory. */
  loss(tape: Tape, input: Variable, answers: Int32Array, smoothing: number): Tensor {
    const { step } = tape;
    const losses = step.scratch(input.rows, 1);
    for (const { rows, logits } of this.logits(tape, input.value)) {
      step.run("wordLoss", {
        logits,
        words: this.words,
        answers: answers.subarray(rows.start, rows.start + rows.count),
        losses: losses.sliceRows(rows),
        smoothing,
        scale: 1 / input.rows,
      });
      if (!tape.training) continue;
      const { value, gradient } = input.sliceRows(rows);
      const weight = this.parameters.on(tape, this.weight);
      const packed = this.weight.packedTransposed as Tensor;
      step.run("sumRows", { values: logits, out: this.parameters.on(tape, this.bias).gradient });
      step.run("weightGradient", { outputGradient: logits, input: value, out: weight.gradient });
      step.run("linear", { input: logits, packed, out: gradient, accumulate: true });
    }
    return losses;
  }

  /** Each row's `count` likeliest words, the best first. */
  best(tape: Tape, input: Variable, count: number): { choices: Tensor; logProbabilities: Tensor } {
    const { step } = tape;
    const [choices, logProbabilities] = [step.scratch(input.rows, count), step.scratch(input.rows, count)];
    for (const { rows, logits } of this.logits(tape, input.value)) {
      const outputs = { choices: choices.sliceRows(rows), logProbabilities: logProbabilities.sliceRows(rows) };
      step.run("topWords", { logits, words: this.words, ...outputs });
    }
    return { choices, logProbabilities };
  }

  private *logits(tape: Tape, input: Tensor): Generator<{ rows: Range; logits: Tensor }> {
    const { packed } = this.weight;
    const bias = this.parameters.on(tape, this.bias).value;
    const size = Math.ceil(input.rows / Math.ceil((input.rows * packed.rows) / MOST_LOGITS));
    const buffer = tape.step.scratch(size, packed.rows);
    for (let start = 0; start < input.rows; start += size) {
      const rows = { start, count: Math.min(size, input.rows - start) };
      const logits = buffer.sliceRows({ start: 0, count: rows.count });
      tape.step.run("linear", { input: input.sliceRows(rows), packed, bias, out: logits });
      yield { rows, logits };
    }
  }
}
