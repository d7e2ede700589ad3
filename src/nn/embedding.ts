import { countUp, distinct, joined } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { Axis } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";
import { download, type Padded, upload } from "../runtime/transfer.js";
import { checkSize, indicesOf } from "./checks.js";
import type { Initial } from "./initial.js";
import { checkModel, type Parameters, within } from "./parameters.js";
import { select } from "./rows.js";
import { checkSequences, type Sequences } from "./sequences.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";
import { checkWeightOptions, type WeightOptions } from "./vector.js";

export interface EmbeddingOptions extends WeightOptions {
  /** It keeps the values that it is given. */
  readonly frozen?: boolean;
  /** @internal The name in a file, in place of `NAME.weight`. */
  readonly tensor?: string;
}

/** Movement that an optimiser owes to rows that it has not visited: `moves[row]`, `travel(rows)` times over. */
interface Drift {
  readonly moves: Tensor;
  travel(rows: Int32Array): Float32Array;
}

interface Lookup {
  readonly rows: Int32Array;
  readonly vectors: Variable;
}

/** A table of vectors, `NAME.weight`, of which a step reads and an optimiser updates only a few rows. */
export class Embedding {
  /** @internal */
  readonly name: string;
  /** @internal */
  readonly shape: readonly number[];
  /** @internal */
  readonly initial: Initial;
  /** @internal */
  readonly rateFactor: number;
  /** @internal */
  readonly learns: boolean;
  /** @internal */
  readonly table: Tensor;
  /** @internal */
  readonly axis: Axis;
  /** @internal */
  drift?: Drift;
  private readonly label: string;
  private readonly lookups = new WeakMap<Tape, Lookup[]>();

  constructor(
    private readonly model: Parameters,
    name: string,
    count: number,
    size: number,
    options: EmbeddingOptions = {},
  ) {
    this.label = checkModel("Embedding", model, name);
    this.name = options.tensor ?? within(name, "weight");
    this.axis = model.axisOf(this.label, size);
    this.shape = [checkSize(this.label, "the count", count), this.axis.size];
    ({ initial: this.initial, rateFactor: this.rateFactor } = checkWeightOptions(this.label, options, {
      uniform: 0.05,
    }));
    this.learns = model.trainable && !options.frozen;
    model.declareEmbedding(this);
    this.table = model.device.allocate(count, this.axis.padded);
  }

  /** A row for each id. With `bags`, a row for each sequence of ids: the sum of their vectors. */
  apply(tape: Tape, ids: ArrayLike<number>, bags?: Sequences): Variable {
    const { values, ranks } = distinct(indicesOf(this.label, "ids", ids, this.table.rows));
    if (bags !== undefined) checkSequences(this.label, bags);
    if (bags && bags.rows !== ranks.length) throw misuse(this.label, `${bags.rows} ids, as in the bags`, ranks.length);
    return select(this.lookup(tape, values), { members: ranks, offsets: bags?.offsets });
  }

  /** @internal The same for ids that are distinct and in range. */
  lookup(tape: Tape, rows: Int32Array): Variable {
    this.model.checkUsable(this.label, tape);
    const vectors = new Variable(tape, this.current(tape.step, rows), this.axis, tape.training && this.learns);
    if (!this.lookups.get(tape)?.push({ rows, vectors })) this.lookups.set(tape, [{ rows, vectors }]);
    return vectors;
  }

  /** @internal After the backward pass, the distinct rows of all lookups with their summed gradient. */
  gradientOn(tape: Tape): { rows: Int32Array; gradient: Tensor } | undefined {
    const used = this.lookups.get(tape)?.filter(({ vectors }) => vectors.tracked && vectors.hasGradient) ?? [];
    if (used.length <= 1) return used[0] && { rows: used[0].rows, gradient: used[0].vectors.gradient };
    const { values: rows, ranks } = distinct(joined(used.map((lookup) => lookup.rows)));
    const gradient = tape.step.zeros(rows.length, this.axis.padded);
    let end = 0;
    for (const { vectors } of used) {
      end += vectors.rows;
      const places = { members: countUp(vectors.rows), targets: ranks.subarray(end - vectors.rows, end) };
      tape.step.run("gather", { ...places, source: vectors.gradient, out: gradient, accumulate: true });
    }
    return { rows, gradient };
  }

  /** @internal */
  async write(data: Float32Array, useUp: boolean): Promise<void> {
    await this.settle();
    await upload(this.model.device, this.padded, data, useUp);
  }

  /** @internal */
  read(): Promise<Float32Array> {
    return download(this.model.device, this.padded, (step, { start, count }) =>
      this.current(step, countUp(count, start)),
    );
  }

  /** @internal Moves the rows by what is owed to them, and forgets their momentum. */
  settleOn(step: Step): void {
    if (!this.drift) return;
    const { moves, travel } = this.drift;
    const members = countUp(this.table.rows);
    step.run("gather", {
      source: moves,
      members,
      weights: step.constant(travel(members)),
      out: this.table,
      accumulate: true,
    });
    step.run("multiplyAdd", { left: moves, scale: 0, out: moves });
  }

  private async settle(): Promise<void> {
    if (!this.drift) return;
    await this.model.device.run((step) => {
      this.settleOn(step);
      return [];
    });
  }

  private get padded(): Padded {
    return { tensor: this.table, rows: Axis.of(this.table.rows), columns: this.axis };
  }

  // Reading adds the drift to a copy, so that validating and saving never change a run.
  private current(step: Step, members: Int32Array): Tensor {
    const out = step.scratch(members.length, this.table.columns);
    step.run("gather", { source: this.table, members, out });
    if (this.drift) {
      const weights = step.constant(this.drift.travel(members));
      step.run("gather", { source: this.drift.moves, members, weights, out, accumulate: true });
    }
    return out;
  }
}
