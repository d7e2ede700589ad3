import { z } from "zod";
import { DynctxError } from "../errors.js";
import type { HostTensor, Weights } from "../io/weights.js";
import { checkOptions } from "../options.js";
import { Random } from "../random.js";
import { misuse } from "../runtime/misuse.js";
import { kindOf, tapeOf } from "./checks.js";
import { compact } from "./columns.js";
import { Device } from "./device.js";
import { readWeights, writeWeights } from "./files.js";
import { type Gradients, gradientsOf } from "./gradients.js";
import { Parameters } from "./parameters.js";
import { Tape } from "./tape.js";
import type { Variable } from "./variable.js";

const modelSchema = z.object({ frozen: z.boolean().default(false) });
const seedSchema = z.object({ seed: z.uint32().default(1) });

/** The weights of some layers, on one device. Declare the layers, then `initialize` or `load`, then run. */
export class Model extends Parameters {
  /** A `frozen` model does not learn and takes less memory. Gradients still pass through it. */
  constructor(
    readonly owner: Device,
    options: { readonly frozen?: boolean } = {},
  ) {
    if (!(owner instanceof Device)) throw misuse("Model", "a Device from openDevice", kindOf(owner));
    super(owner.queue, { trainable: !checkOptions(modelSchema, options).frozen });
  }

  /** Draws every weight as its layer says. */
  async initialize(options: { readonly seed?: number } = {}): Promise<void> {
    await this.take(await this.randomWeights(new Random(checkOptions(seedSchema, options).seed)));
  }

  /** Sets every weight, from a safetensors file or from tensors by name. Names and shapes must be exactly the model's. */
  async load(source: string | URL | Weights): Promise<void> {
    const weights = source instanceof Map ? source : await readWeights(source as string | URL);
    const problem = this.mismatch(weights);
    if (problem) throw new DynctxError("INVALID_MODEL", `${weights === source ? "load" : source}: ${problem}.`);
    await this.write(weights, weights !== source);
  }

  /** Writes a safetensors file atomically. It replaces an existing file only with `force`. */
  async save(path: string, options: { readonly force?: boolean } = {}): Promise<void> {
    await writeWeights(path, await this.read(), options);
  }

  /** Records `record`'s ops and queues them at once, without dropout. It resolves to the variables that are returned. */
  run(record: (tape: Tape) => Variable): Promise<HostTensor>;
  run(record: (tape: Tape) => readonly Variable[]): Promise<HostTensor[]>;
  async run(record: (tape: Tape) => Variable | readonly Variable[]): Promise<HostTensor | HostTensor[]> {
    let [results, several]: [readonly Variable[], boolean] = [[], false];
    const read = await this.device.run((step) => {
      const returned = record(new Tape(step));
      several = Array.isArray(returned);
      results = [returned].flat();
      for (const result of results) tapeOf("run", result);
      return results.map((result) => compact(result).value);
    });
    const tensors = results.map(({ rows, columns }, at) => ({ shape: [rows, columns], data: read[at] }));
    return several ? tensors : tensors[0];
  }

  /** A loss and its gradients, without an update. `seed` draws dropout's masks. */
  async gradients(record: (tape: Tape) => Variable, options: { readonly seed?: number } = {}): Promise<Gradients> {
    return gradientsOf(this, record, new Random(checkOptions(seedSchema, options).seed));
  }
}
