import { allFinite } from "../io/weights.js";
import { type NativeOps, Rule } from "../runtime/native-ops.js";
import type { Step } from "../runtime/step.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import type { Embedding } from "./embedding.js";
import type { Parameters } from "./parameters.js";
import type { Tape } from "./tape.js";

export type OptimizerName = keyof typeof Rule;

export interface OptimizerOptions {
  readonly optimizer: OptimizerName;
  /** The largest norm of the whole gradient; 0 is off. */
  readonly clip: number;
  /** Examples a batch. RMSProp's epsilon belongs to the summed loss, and the loss here is the mean. */
  readonly batch: number;
}

const ADAM = { meanDecay: 0.9, squareDecay: 0.999, epsilon: 1e-8 };
const RMSPROP = { decay: 0.95, momentum: 0.9, epsilon: 1e-8 };

/** How many partial sums of squares each gradient is reduced to: enough to fill a GPU. */
const PARTIALS = 256;

/** After this many idle steps, nothing of a row's RMSProp state is left in float32. */
const FORGOTTEN = 2048;

/** By number of idle steps, the three factors of `Idle` in native/core/update_rule.h. */
const IDLE = Float32Array.from({ length: 3 * (FORGOTTEN + 1) }, (_, at) => {
  const { decay, momentum } = RMSPROP;
  const steps = Math.floor(at / 3);
  return [decay ** steps, momentum ** steps, (momentum * (1 - momentum ** steps)) / (1 - momentum)][at % 3];
});

type State = Pick<NativeOps["update"], "weights" | "mean" | "square" | "move">;

/** Weights that one op updates, at `factor` times the rate. */
type Part = Omit<NativeOps["update"], "rule"> & { readonly factor?: number };

/** How many steps have run: in all, and for each table when each of its rows was last updated. */
export interface Clock {
  readonly steps: number;
  readonly updatedAt: readonly (readonly number[])[];
}

interface Table {
  readonly embedding: Embedding;
  readonly state: State;
  /** For RMSProp, how many steps had run when each row was last updated. */
  readonly updatedAt?: Int32Array;
}

/**
 * SGD, Adam or Graves's RMSProp. Only the embedding rows in a batch are updated. RMSProp then equals its
 * dense form, because a row is caught up in closed form when it is next read; Adam leaves idle rows alone.
 */
export class Optimizer {
  private readonly dense: State;
  private readonly tables: readonly Table[];
  private steps = 0;

  constructor(
    private readonly parameters: Parameters,
    private readonly options: OptimizerOptions,
  ) {
    this.dense = this.stateFor(parameters.values);
    this.tables = parameters.embeddings.map((embedding) => {
      const state = this.stateFor(embedding.table);
      if (!state.move) return { embedding, state };
      const updatedAt = new Int32Array(embedding.table.rows);
      embedding.drift = { moves: state.move, travel: (rows) => this.idleFactors(updatedAt, rows, 2) };
      return { embedding, state, updatedAt };
    });
  }

  /** Adds the backward pass and one update to the tape's step. */
  update(tape: Tape, rate: number): void {
    const { step } = tape;
    tape.backward();
    const { gradient } = this.parameters.on(tape);
    const parts = this.parameters.rateGroups.map(
      ({ range, factor }): Part => ({ ...sliceState(this.dense, range), gradient: gradient.sliceRows(range), factor }),
    );
    for (const { embedding, state, updatedAt } of this.tables) {
      const used = embedding.gradientOn(tape);
      if (!used) continue;
      const idle = updatedAt && step.constant(this.idleFactors(updatedAt, used.rows, 0), 3);
      parts.push({ ...state, ...used, idle, factor: embedding.rateFactor });
      if (updatedAt) for (const row of used.rows) updatedAt[row] = this.steps + 1;
    }
    this.steps++;
    const { optimizer, clip } = this.options;
    const partials = clip > 0 ? squaredNorm(step, parts) : undefined;
    for (const { factor = 1, ...part } of parts)
      step.run("update", { ...part, ...this.constants(factor * rate), rule: Rule[optimizer], partials, clip });
    this.parameters.repack(step);
  }

  /** Every tensor that an update changes, as the device holds it. With `clock`, they are all of the state. */
  tensors(): Map<string, Tensor> {
    const owners = [{ name: "dense", state: this.dense }];
    for (const { embedding, state } of this.tables) owners.push({ name: embedding.name, state });
    return new Map(
      owners.flatMap(({ name, state }) =>
        Object.entries(state).flatMap(([part, tensor]) => (tensor ? [[`${name}.${part}`, tensor] as const] : [])),
      ),
    );
  }

  /** Whether the squares of `tensors` have a finite sum, which leaves every weight far from overflow. */
  async isBounded(): Promise<boolean> {
    const parts = [...this.tensors().values()].map((gradient) => ({ gradient }));
    const [partials] = await this.parameters.device.run((step) => [squaredNorm(step, parts)]);
    return allFinite(partials);
  }

  get clock(): Clock {
    return { steps: this.steps, updatedAt: this.tables.map(({ updatedAt = [] }) => [...updatedAt]) };
  }

  set clock({ steps, updatedAt }: Clock) {
    this.steps = steps;
    for (const [at, table] of this.tables.entries()) {
      table.updatedAt?.forEach((_, row, rows) => {
        rows[row] = Math.min(updatedAt[at]?.[row] ?? 0, steps);
      });
    }
  }

  private stateFor(weights: Tensor): State {
    const zeros = (): Tensor => this.parameters.device.allocate(weights.rows, weights.columns);
    const { optimizer } = this.options;
    if (optimizer === "sgd") return { weights };
    return { weights, mean: zeros(), square: zeros(), move: optimizer === "rmsprop" ? zeros() : undefined };
  }

  private constants(rate: number): Partial<NativeOps["update"]> {
    const { optimizer, batch } = this.options;
    if (optimizer === "sgd") return { rate };
    if (optimizer === "rmsprop") {
      const { decay, momentum, epsilon } = RMSPROP;
      return { rate, meanDecay: decay, squareDecay: decay, momentum, epsilon: epsilon / batch ** 2 };
    }
    const warmth = Math.sqrt(1 - ADAM.squareDecay ** this.steps);
    return { ...ADAM, rate: (rate * warmth) / (1 - ADAM.meanDecay ** this.steps), epsilon: ADAM.epsilon * warmth };
  }

  /** Each row's factors in IDLE, from the `first` on. */
  private idleFactors(updatedAt: Int32Array, rows: Int32Array, first: number): Float32Array {
    const factors = new Float32Array(rows.length * (3 - first));
    for (let at = 0, to = 0; at < rows.length; at++) {
      const idle = Math.min(this.steps - updatedAt[rows[at]], FORGOTTEN);
      for (let factor = first; factor < 3; factor++) factors[to++] = IDLE[3 * idle + factor];
    }
    return factors;
  }
}

function sliceState({ weights, mean, square, move }: State, range: Range): State {
  const slice = (tensor?: Tensor): Tensor | undefined => tensor?.sliceRows(range);
  return { weights: weights.sliceRows(range), mean: slice(mean), square: slice(square), move: slice(move) };
}

function squaredNorm(step: Step, parts: readonly { gradient: Tensor }[]): Tensor {
  const partials = step.scratch(parts.length * PARTIALS, 1);
  parts.forEach(({ gradient }, at) => {
    step.run("squaredNorm", {
      values: gradient,
      partials: partials.sliceRows({ start: at * PARTIALS, count: PARTIALS }),
    });
  });
  return partials;
}
