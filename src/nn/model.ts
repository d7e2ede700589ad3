import { z } from "zod";
import { DynctxError } from "../errors.js";
import { firstNonFinite, type HostTensor, type Weights } from "../io/weights.js";
import { isPath } from "../options.js";
import { Random } from "../random.js";
import { misuse } from "../runtime/misuse.js";
import { kindOf, optionsOf } from "./checks.js";
import { compact } from "./columns.js";
import { Device } from "./device.js";
import { readWeights, writeWeights } from "./files.js";
import { type Gradients, gradientsOf } from "./gradients.js";
import { Parameters } from "./parameters.js";
import { Tape } from "./tape.js";
import type { Variable } from "./variable.js";

const OPTIONS = { frozen: z.boolean().optional() };
const SEED_OPTION = { seed: z.uint32().default(1) };

/** The weights of some layers, on one device. Declare the layers, then `initialize` or `load`, then run. */
export class Model extends Parameters {
  /** @internal A device that nothing refers to frees its memory. */
  readonly owner: Device;

  /** A `frozen` model does not learn and takes less memory. Gradients still pass through it. */
  constructor(device: Device, options: { readonly frozen?: boolean } = {}) {
    if (!(device instanceof Device)) throw misuse("Model", "a Device from openDevice", kindOf(device));
    super(device.queue, { trainable: !optionsOf("Model", OPTIONS, options).frozen });
    this.owner = device;
  }

  /** Draws every weight as its layer says. The model's optimisers start afresh, here and in `load`. */
  async initialize(options: { readonly seed?: number } = {}): Promise<void> {
    this.checkDevice("initialize");
    await this.take(await this.randomWeights(new Random(optionsOf("initialize", SEED_OPTION, options).seed)));
  }

  /** Sets every weight, from a safetensors file or from tensors by name. Names and shapes must be exactly the model's. */
  async load(source: string | URL | Weights): Promise<void> {
    this.checkDevice("load");
    const isFile = isPath(source);
    if (!isFile && !(source instanceof Map)) throw misuse("load", "a path, or a Map of tensors", kindOf(source));
    const weights = isFile ? await readWeights(source as string | URL) : (source as Weights);
    const problem = this.mismatch(weights);
    if (problem) throw new DynctxError("INVALID_MODEL", `${isFile ? source : "load"}: ${problem}.`);
    await this.write(weights, isFile);
  }

  /** A copy of every weight by name, after the steps that are queued and before any that follow. */
  override async read(): Promise<Weights> {
    this.checkDevice("read");
    return super.read(true);
  }

  /** Writes what `read` gives to a safetensors file, atomically. It replaces an existing file only with `force`. */
  async save(path: string, options: { readonly force?: boolean } = {}): Promise<void> {
    const weights = await this.read();
    const name = await firstNonFinite(weights);
    if (name) throw new DynctxError("DIVERGED", `save: expected finite weights, got NaN or an infinity in "${name}".`);
    await writeWeights(path, weights, options);
  }

  /** Records `record`'s ops and queues them at once, without dropout. It resolves to the variables that are returned. */
  run(record: (tape: Tape) => Variable): Promise<HostTensor>;
  run(record: (tape: Tape) => readonly Variable[]): Promise<HostTensor[]>;
  async run(record: (tape: Tape) => Variable | readonly Variable[]): Promise<HostTensor | HostTensor[]> {
    this.checkDevice("run");
    let returned: Variable | readonly Variable[] = [];
    const read = await this.device.run((step) => {
      const tape = new Tape(step);
      returned = tape.record("run", record);
      return [returned].flat().map((result) => compact(tape.checkOwn("run", result)).value);
    });
    const tensors = [returned]
      .flat()
      .map(({ rows, columns }: Variable, at) => ({ shape: [rows, columns], data: read[at] }));
    return Array.isArray(returned) ? tensors : tensors[0];
  }

  /** A loss and its gradients, without an update. `seed` draws dropout's masks. */
  async gradients(record: (tape: Tape) => Variable, options: { readonly seed?: number } = {}): Promise<Gradients> {
    this.checkDevice("gradients");
    return gradientsOf(this, record, new Random(optionsOf("gradients", SEED_OPTION, options).seed));
  }
}
