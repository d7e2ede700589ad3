import { z } from "zod";
import { countUp, distinct, joined } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { Axis } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";
import { download, type Padded, upload } from "../runtime/transfer.js";
import { checkSize, indicesOf, optionsOf } from "./checks.js";
import { type Initial, WEIGHT_OPTIONS, type WeightOptions } from "./initial.js";
import { checkModel, type Parameters, within } from "./parameters.js";
import { select } from "./rows.js";
import { checkSequences, type Sequences } from "./sequences.js";
import type { Tape } from "./tape.js";
import { Variable } from "./variable.js";

export interface EmbeddingOptions extends WeightOptions {
  /** It keeps the values that it is given. */
  readonly frozen?: boolean;
  /** @internal The name in a file, in place of `NAME.weight`. */
  readonly tensor?: string;
}

const OPTIONS = { ...WEIGHT_OPTIONS, frozen: z.boolean().optional(), tensor: z.string().optional() };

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
  /** @internal One for each optimiser that leaves any. */
  readonly drifts: Drift[] = [];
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
    const { initial = { uniform: 0.05 }, rateFactor = 1, frozen, tensor } = optionsOf(this.label, OPTIONS, options);
    this.name = tensor ?? within(name, "weight");
    this.axis = model.axisOf(this.label, size);
    this.shape = [checkSize(this.label, "the count", count), this.axis.size];
    this.initial = initial;
    this.rateFactor = rateFactor;
    this.learns = model.trainable && !frozen;
    model.declareEmbedding(this);
    this.table = model.device.allocate(count, this.axis.padded);
  }

  /** A row for each id. With `bags`, a row for each sequence of ids: the sum of their vectors. */
  apply(tape: Tape, ids: ArrayLike<number>, bags?: Sequences): Variable {
    this.model.checkUsable(this.label, tape);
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
  isUsedOn(tape: Tape): boolean {
    return this.lookups.has(tape);
  }

  /** @internal */
  write(data: Float32Array, useUp: boolean): Promise<void> {
    return upload(this.model.device, this.padded, data, useUp);
  }

  /** @internal */
  read(atOnce = false): Promise<Float32Array> {
    return download(this.model.device, this.padded, atOnce, (step, { start, count }) =>
      this.current(step, countUp(count, start)),
    );
  }

  private get padded(): Padded {
    return { tensor: this.table, rows: Axis.of(this.table.rows), columns: this.axis };
  }

  // Reading adds the drift to a copy, so that validating and saving never change a run.
  private current(step: Step, members: Int32Array): Tensor {
    const out = step.scratch(members.length, this.table.columns);
    step.run("gather", { source: this.table, members, out });
    for (const { moves, travel } of this.drifts) {
      step.run("gather", { source: moves, members, weights: step.constant(travel(members)), out, accumulate: true });
    }
    return out;
  }
}
