import { Optimizer } from "../nn/optimizer.js";
import type { Parameters } from "../nn/parameters.js";
import { Tape } from "../nn/tape.js";
import type { Tensor } from "../runtime/tensor.js";

/**
 * For self-checks: one step of SGD on a tiny model. It returns the tensors that `forward` names, and then how the
 * weights moved. That is without their padding, which differs between backends.
 */
export async function trialStep(parameters: Parameters, forward: (tape: Tape) => Tensor[]): Promise<Float32Array[]> {
  const readAll = async (): Promise<Float32Array> =>
    Float32Array.from([...(await parameters.read()).values()].flatMap(({ data }) => [...data]));
  const optimizer = new Optimizer(parameters, { optimizer: "sgd", clip: 1, batch: 1 });
  const before = await readAll();
  const outputs = await parameters.device.run((step) => {
    const tape = new Tape(step, true);
    const results = forward(tape);
    optimizer.update(tape, 10);
    return results;
  });
  return [...outputs, (await readAll()).map((weight, at) => weight - before[at])];
}
