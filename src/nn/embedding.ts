import type { Device } from "../runtime/device.js";
import { countUp } from "../runtime/groups.js";
import { type Axis, unpaddedAxis } from "../runtime/padding.js";
import type { Step } from "../runtime/step.js";
import type { Tensor } from "../runtime/tensor.js";
import { download, type Padded, upload } from "../runtime/transfer.js";
import type { Tape, Variable } from "./tape.js";

/** Movement that an optimiser owes to rows that it has not visited: `moves[row]`, `travel(rows)` times over. */
export interface Drift {
  readonly moves: Tensor;
  travel(rows: Int32Array): Float32Array;
}

/** A table of vectors of which a step reads, and an optimiser updates, only a few rows. */
export class Embedding {
  readonly table: Tensor;
  drift?: Drift;
  private readonly lookups = new WeakMap<Tape, { rows: Int32Array; gradient: Tensor }>();

  constructor(
    private readonly device: Device,
    readonly name: string,
    rows: number,
    readonly width: Axis,
    /** It learns at this many times the optimiser's rate. */
    readonly rateFactor: number,
  ) {
    this.table = device.allocate(rows, width.padded);
  }

  /** The given distinct rows. A tape looks a table up once. */
  lookup(tape: Tape, rows: Int32Array): Variable {
    const vectors = tape.track(this.current(tape.step, rows));
    this.lookups.set(tape, { rows, gradient: vectors.gradient });
    return vectors;
  }

  gradientOn(tape: Tape): { rows: Int32Array; gradient: Tensor } | undefined {
    return this.lookups.get(tape);
  }

  write(data: Float32Array): Promise<void> {
    return upload(this.device, this.padded, data);
  }

  read(): Promise<Float32Array> {
    return download(this.device, this.padded, (step, { start, count }) => this.current(step, countUp(count, start)));
  }

  private get padded(): Padded {
    return { tensor: this.table, rows: unpaddedAxis(this.table.rows), columns: this.width };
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
