import { scale } from "../nn/elementwise.js";
import { mean } from "../nn/losses.js";
import { Matrix } from "../nn/matrix.js";
import type { Parameters } from "../nn/parameters.js";
import { gather } from "../nn/rows.js";
import type { Tape } from "../nn/tape.js";
import type { Variable } from "../nn/variable.js";
import { Vector } from "../nn/vector.js";
import { misuse } from "../runtime/misuse.js";
import { SINGLE } from "../runtime/padding.js";
import type { Range, Tensor } from "../runtime/tensor.js";

/** The most logits that exist at once. Longer batches take turns in the same memory. */
const MOST_LOGITS = 1 << 23;

/** Brings a row of the matrix to about the size of a word's own embedding. */
const EMBEDDING_SCALE = 4;

/** The softmax over the target words. Its logits never leave it: they become a loss, or the best few words. */
export class OutputLayer {
  private readonly weight: Matrix;
  private readonly bias: Vector;

  constructor(
    model: Parameters,
    inputs: number,
    readonly words: number,
  ) {
    const [from, to] = [model.axisOf("output", inputs), model.axisOf("output", words)];
    this.weight = new Matrix(model, ["output.weight"], from, to, { hidden: false });
    this.bias = new Vector(model, "output.bias", words);
  }

  /** Its rows for these words, as their embedding. */
  apply(tape: Tape, words: Int32Array): Variable {
    return scale(gather(this.weight.on(tape), words), EMBEDDING_SCALE);
  }

  /** The mean cross-entropy. In training it takes its gradient at once, from the same memory, so it must be the whole loss. */
  loss(input: Variable, answers: Int32Array, smoothing: number): Variable {
    const { tape } = input;
    const { step } = tape;
    const losses = step.scratch(input.rows, 1);
    for (const { rows, logits } of this.logits(input)) {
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
      step.run("sumRows", { values: logits, out: this.bias.on(tape).gradient });
      step.run("weightGradient", { outputGradient: logits, input: value, out: this.weight.on(tape).gradient });
      step.run("linear", { input: logits, packed: this.weight.transposedOn(tape), out: gradient, accumulate: true });
    }
    const loss: Variable = tape.result(mean(tape.fixed(losses)).value, SINGLE, [input], () => {});
    tape.onBackward(() => {
      if (tape.loss !== loss) throw misuse("OutputLayer", "its loss to be the step's", "another");
    });
    return loss;
  }

  /** Each row's `count` likeliest words, the best first. */
  best(input: Variable, count: number): { choices: Tensor; logProbabilities: Tensor } {
    const { step } = input.tape;
    const [choices, logProbabilities] = [step.scratch(input.rows, count), step.scratch(input.rows, count)];
    for (const { rows, logits } of this.logits(input)) {
      const outputs = { choices: choices.sliceRows(rows), logProbabilities: logProbabilities.sliceRows(rows) };
      step.run("topWords", { logits, words: this.words, ...outputs });
    }
    return { choices, logProbabilities };
  }

  private *logits({ tape, value: input }: Variable): Generator<{ rows: Range; logits: Tensor }> {
    const { packed } = this.weight;
    const bias = this.bias.on(tape).value;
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
