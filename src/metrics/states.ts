// The scores that come from a translator's encoder.

import type { Device } from "../runtime/device.js";
import { countUp } from "../runtime/groups.js";
import { Layout } from "../runtime/native-ops.js";
import { Axis, pad } from "../runtime/padding.js";
import type { Pooling } from "../seq2seq/encoding.js";
import type { Translator } from "../seq2seq/translator.js";
import { alignedScore, type Comparer, type Side } from "./metric.js";

/** One vector a row, padded as products need them. */
interface Vectors {
  readonly values: Float32Array;
  readonly count: number;
  readonly columns: number;
}

export class StateScores {
  constructor(
    private readonly translator: Translator,
    private readonly device: Device,
  ) {}

  /** The cosine of one vector a sentence. */
  async pooled(sentences: readonly string[], pooling: Pooling): Promise<Comparer> {
    const vectors = await this.translator.embed(sentences, { pooling });
    return this.comparer(sentences, vectors, ([cosine]) => cosine);
  }

  /** Each state's best cosine on the other side, as an F-score. */
  async aligned(sentences: readonly string[], beta: number): Promise<Comparer> {
    const states = (await this.translator.encode(sentences)).map((encoded) => encoded.states);
    const side = (best: Float64Array): Side => ({
      matched: best.reduce((sum, cosine) => sum + Math.max(cosine, 0), 0),
      tokens: best.length,
    });
    return this.comparer(sentences, states, (given, wanted) => alignedScore(side(given), side(wanted), beta));
  }

  private comparer(
    sentences: readonly string[],
    matrices: readonly Float32Array[],
    score: (hypothesis: Float64Array, reference: Float64Array) => number,
  ): Comparer {
    const vectors = new Map(sentences.map((sentence, at) => [sentence, this.padded(matrices[at])]));
    return (reference) => async (hypothesis) => {
      const [given, wanted] = [vectors.get(hypothesis), vectors.get(reference)];
      if (!given?.count || !wanted?.count) return 0;
      // Rounding must not leave a sentence short of itself.
      return hypothesis === reference ? 1 : score(...(await this.bestCosines(given, wanted)));
    };
  }

  private padded(matrix: Float32Array): Vectors {
    const axis = (size: number): Axis => Axis.of(size, this.device.hardware.alignment);
    const { dim } = this.translator.settings;
    const [rows, columns] = [axis(matrix.length / dim), axis(dim)];
    return {
      values: pad(matrix, columns, new Float32Array(rows.padded * columns.padded)),
      count: rows.size,
      columns: columns.padded,
    };
  }

  /** For each vector of either side, its largest cosine with one of the other. */
  private async bestCosines(given: Vectors, wanted: Vectors): Promise<[Float64Array, Float64Array]> {
    const stride = wanted.values.length / wanted.columns;
    const [dots, givenSquares, wantedSquares] = await this.device.run((step) => {
      const input = step.constant(given.values.subarray(0, given.count * given.columns), given.columns);
      const weight = step.constant(wanted.values, wanted.columns);
      const [packed, out] = [step.scratch(weight.rows, weight.columns), step.scratch(input.rows, stride)];
      step.run("pack", { weight, packed, layout: Layout.plain });
      step.run("linear", { input, packed, out });
      const squares = [input, weight].map((rows) => {
        const sums = step.scratch(rows.rows, 1);
        step.run("rowDot", { left: rows, right: rows, partners: countUp(rows.rows), out: sums });
        return sums;
      });
      return [out, ...squares];
    });
    const scales = wantedSquares.map(inverseRoot);
    const [ofGiven, ofWanted] = [new Float64Array(given.count).fill(-1), new Float64Array(wanted.count).fill(-1)];
    for (let row = 0; row < given.count; row++) {
      const scale = inverseRoot(givenSquares[row]);
      for (let column = 0; column < wanted.count; column++) {
        const cosine = Math.min(dots[row * stride + column] * scale * scales[column], 1);
        if (cosine > ofGiven[row]) ofGiven[row] = cosine;
        if (cosine > ofWanted[column]) ofWanted[column] = cosine;
      }
    }
    return [ofGiven, ofWanted];
  }
}

function inverseRoot(square: number): number {
  return square > 0 ? 1 / Math.sqrt(square) : 0;
}
