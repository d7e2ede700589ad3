import type { HostTensor, Weights } from "../io/weights.js";
import type { Random } from "../random.js";
import { type Axis, unpad } from "../runtime/padding.js";
import type { Tensor } from "../runtime/tensor.js";
import { compact, contiguous } from "./columns.js";
import { type Parameters, partOf } from "./parameters.js";
import { Tape } from "./tape.js";
import type { Variable } from "./variable.js";

export interface Gradients {
  readonly loss: number;
  /** Of every weight that learns, by name. */
  readonly weights: Weights;
  /** Of each `tape.variable`, in the order of their making. */
  readonly inputs: readonly HostTensor[];
}

/** A gradient to read back, and how it becomes a tensor on the host. */
interface Wanted {
  readonly name?: string;
  readonly tensor: Tensor;
  finish(floats: Float32Array): HostTensor;
}

/** @internal */
export async function gradientsOf(
  model: Parameters,
  record: (tape: Tape) => Variable,
  random: Random,
): Promise<Gradients> {
  let wanted: Wanted[] = [];
  const [[loss], ...read] = await model.device.run((step) => {
    const tape = new Tape(step, random);
    const loss = tape.checkOwn("gradients", tape.record("gradients", record));
    const { value } = compact(loss);
    tape.backward(loss);
    wanted = [...ofEmbeddings(model, tape), ...ofDense(model, tape), ...tape.inputs.map(ofInput)];
    return [value, ...wanted.map(({ tensor }) => contiguous(step, tensor))];
  });
  const [weights, inputs] = [new Map<string, HostTensor>(), [] as HostTensor[]];
  for (const [at, { name, finish }] of wanted.entries()) {
    if (name === undefined) inputs.push(finish(read[at]));
    else weights.set(name, finish(read[at]));
  }
  return { loss, weights, inputs };
}

function ofInput({ gradient, rows, columns }: Variable): Wanted {
  return { tensor: gradient, finish: (data) => ({ shape: [rows, columns], data }) };
}

function ofDense(model: Parameters, tape: Tape): Wanted[] {
  if (!model.trainable) return [];
  const { gradient } = model.on(tape);
  return model.dense.map((weight) => ({
    name: weight.name,
    tensor: partOf(gradient, weight),
    finish: (floats) => ({ shape: [...weight.shape], data: realRows(unpad(floats, weight.columns), weight.rows) }),
  }));
}

function ofEmbeddings(model: Parameters, tape: Tape): Wanted[] {
  return model.embeddings
    .filter(({ learns }) => learns)
    .map((embedding) => {
      const { name, shape, axis } = embedding;
      const { rows = [], gradient = tape.step.zeros(0, axis.padded) } = embedding.gradientOn(tape) ?? {};
      const finish = (floats: Float32Array): HostTensor => {
        const data = new Float32Array(shape[0] * axis.size);
        const used = unpad(floats, axis);
        rows.forEach((row, at) => void data.set(used.subarray(at * axis.size, (at + 1) * axis.size), row * axis.size));
        return { shape: [...shape], data };
      };
      return { name, tensor: gradient, finish };
    });
}

function realRows(floats: Float32Array, rows: Axis): Float32Array {
  const width = floats.length / rows.padded;
  const real = new Float32Array(rows.size * width);
  for (const { start, paddedStart, count } of rows.runs) {
    real.set(floats.subarray(paddedStart * width, (paddedStart + count) * width), start * width);
  }
  return real;
}
