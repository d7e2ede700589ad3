import { allFinite } from "../io/weights.js";
import { pick } from "../runtime/groups.js";
import { type NativeOps, Rule } from "../runtime/native-ops.js";
import type { Step } from "../runtime/step.js";
import type { Range, Tensor } from "../runtime/tensor.js";
import type { Embedding } from "./embedding.js";
import { muonUpdate } from "./muon.js";
import { squaredNorm } from "./norm.js";
import { type Dense, forEachMatrix, type Parameters, partOf } from "./parameters.js";
import type { Variable } from "./variable.js";

export type OptimizerName = keyof typeof Rule | "muon";

export interface UpdateOptions {
  readonly rule: OptimizerName;
  /** The largest norm of the whole gradient; 0 is off, and the default. */
  readonly clip?: number;
  /** Each step shrinks the matrices of linear and LSTM layers by this share of the rate. */
  readonly weightDecay?: number;
  /** Adam's decays of its two averages: 0.9 and 0.999. */
  readonly betas?: readonly [mean: number, square: number];
  /** Keeps Adam and RMSProp from dividing by zero: 1e-8. */
  readonly epsilon?: number;
}

const RMSPROP = { decay: 0.95, momentum: 0.9 };

/** Muon leaves thinner matrices to Adam. They are more a few vectors than a map. */
const LEAST_MUON_SIDE = 16;

/** After this many idle steps, nothing of a row's RMSProp state is left in float32. */
const FORGOTTEN = 2048;

/** By number of idle steps, the three factors of `Idle` in native/core/update_rule.h. */
const IDLE = Float32Array.from({ length: 3 * (FORGOTTEN + 1) }, (_, at) => {
  const { decay, momentum } = RMSPROP;
  const steps = Math.floor(at / 3);
  return [decay ** steps, momentum ** steps, (momentum * (1 - momentum ** steps)) / (1 - momentum)][at % 3];
});

type State = Pick<NativeOps["update"], "weights" | "mean" | "square" | "move">;

/** Weights that one op updates. */
type Part = Omit<NativeOps["update"], "rule"> & { readonly rateFactor: number };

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
 * The state and the ops of SGD, Adam, Graves's RMSProp or Muon. Only the embedding rows in a batch are updated. RMSProp
 * then equals its dense form, because a row is caught up in closed form when it is next read; Adam leaves idle rows alone.
 */
export class Updater {
  /** For all that Muon does not take. */
  private readonly rule: keyof typeof Rule;
  private readonly dense: State;
  private readonly orthogonal: readonly Dense[];
  /** The other dense weights, in runs that learn at one rate. */
  private readonly runs: { range: Range; rateFactor: number }[] = [];
  private readonly tables: readonly Table[];
  private steps = 0;

  constructor(
    private readonly parameters: Parameters,
    private readonly options: UpdateOptions,
  ) {
    const muon = options.rule === "muon";
    this.rule = options.rule === "muon" ? "adam" : options.rule;
    this.dense = this.stateFor(parameters.values);
    this.orthogonal = parameters.dense.filter(
      ({ hidden, shape }) => muon && hidden && Math.min(...shape) >= LEAST_MUON_SIDE,
    );
    for (const weight of parameters.dense) if (!this.orthogonal.includes(weight)) this.addToRuns(weight);
    this.tables = parameters.embeddings.filter(({ learns }) => learns).map((embedding) => this.tableFor(embedding));
    parameters.optimizers.push(this);
  }

  /**
   * Adds the backward pass and one update to the loss's step. It returns what turns the clock back if the device
   * refuses that step. Once a later update has read the clock, the refused one counts as a step.
   */
  update(loss: Variable, rate: number): () => void {
    const { tape } = loss;
    const { step } = tape;
    const { clip = 0, weightDecay = 0 } = this.options;
    tape.backward(loss);
    const { gradient, value } = this.parameters.on(tape);
    const denseParts = this.runs.map(
      ({ range, rateFactor }): Part => ({
        ...sliceState(this.dense, range),
        gradient: gradient.sliceRows(range),
        rateFactor,
      }),
    );
    const undo: (() => void)[] = [];
    const tableParts = this.tables.flatMap(({ embedding, state, updatedAt }): Part[] => {
      const used = embedding.gradientOn(tape);
      if (!used) return [];
      const idle = updatedAt && step.constant(this.idleFactors(updatedAt, used.rows, 0), 3);
      if (updatedAt) {
        const before = pick(updatedAt, used.rows);
        for (const row of used.rows) updatedAt[row] = this.steps + 1;
        undo.push(() => used.rows.forEach((row, at) => void updatedAt.fill(before[at], row, row + 1)));
      }
      return [{ ...state, ...used, idle, rateFactor: embedding.rateFactor }];
    });
    const count = ++this.steps;

    const partials = clip > 0 ? squaredNorm(step, [gradient, ...tableParts.map((part) => part.gradient)]) : undefined;
    if (weightDecay > 0) this.decay(step, rate * weightDecay);
    for (const { rateFactor, ...part } of [...denseParts, ...tableParts]) {
      step.run("update", { ...part, ...this.constants(rateFactor * rate), rule: Rule[this.rule], partials, clip });
    }
    forEachMatrix(step, this.orthogonal, (weight) => {
      const [weights, own, momentum] = [value, gradient, this.dense.mean as Tensor].map((flat) => partOf(flat, weight));
      const matrix = { weights, gradient: own, momentum, shape: weight.shape };
      muonUpdate(step, matrix, weight.rateFactor * rate, { partials, clip });
    });
    this.parameters.repack(step);
    return () => {
      if (this.steps !== count) return;
      this.steps--;
      for (const restore of undo) restore();
    };
  }

  restart(step: Step): void {
    if (this.steps === 0) return;
    for (const { mean, square, move } of [this.dense, ...this.tables.map(({ state }) => state)]) {
      for (const tensor of [mean, square, move]) if (tensor) step.clear(tensor);
    }
    this.clock = { steps: 0, updatedAt: [] };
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
    const [partials] = await this.parameters.device.run((step) => [squaredNorm(step, [...this.tensors().values()])]);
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

  private addToRuns({ range, rateFactor }: Dense): void {
    const last = this.runs.at(-1);
    if (last?.rateFactor === rateFactor && last.range.start + last.range.count === range.start) {
      last.range = { start: last.range.start, count: last.range.count + range.count };
    } else {
      this.runs.push({ range, rateFactor });
    }
  }

  private tableFor(embedding: Embedding): Table {
    const state = this.stateFor(embedding.table);
    if (!state.move) return { embedding, state };
    const updatedAt = new Int32Array(embedding.table.rows);
    embedding.drifts.push({ moves: state.move, travel: (rows) => this.idleFactors(updatedAt, rows, 2) });
    return { embedding, state, updatedAt };
  }

  private stateFor(weights: Tensor): State {
    const zeros = (): Tensor => this.parameters.device.allocate(weights.rows, weights.columns);
    if (this.rule === "sgd") return { weights };
    return { weights, mean: zeros(), square: zeros(), move: this.rule === "rmsprop" ? zeros() : undefined };
  }

  private decay(step: Step, share: number): void {
    const matrices = this.parameters.dense.filter(({ shape }) => shape.length === 2);
    forEachMatrix(step, matrices, (weight) => {
      const out = partOf(this.dense.weights, weight);
      step.run("multiplyAdd", { left: out, scale: 1 - share * weight.rateFactor, out });
    });
  }

  private constants(rate: number): Partial<NativeOps["update"]> {
    const { betas: [meanDecay, squareDecay] = [0.9, 0.999], epsilon = 1e-8 } = this.options;
    if (this.rule === "sgd") return { rate };
    if (this.rule === "rmsprop") {
      return { rate, meanDecay: RMSPROP.decay, squareDecay: RMSPROP.decay, momentum: RMSPROP.momentum, epsilon };
    }
    const warmth = Math.sqrt(1 - squareDecay ** this.steps);
    return { meanDecay, squareDecay, rate: (rate * warmth) / (1 - meanDecay ** this.steps), epsilon: epsilon * warmth };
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
