// What the plain models are made of, in float64.

export type Vector = readonly number[];
/** Row-major. */
export type Tensors = ReadonlyMap<string, Vector>;

const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
export const tanh = (a: Vector): Vector => a.map(Math.tanh);
export const add = (a: Vector, b: Vector): Vector => a.map((x, at) => x + b[at]);
export const scale = (a: Vector, factor: number): Vector => a.map((x) => x * factor);
export const mean = (vectors: readonly Vector[]): Vector => scale(vectors.reduce(add), 1 / vectors.length);

export function dot(a: Vector, b: Vector, start = 0): number {
  let sum = 0;
  for (let at = 0; at < b.length; at++) sum += a[start + at] * b[at];
  return sum;
}

export function logSoftmax(scores: Vector): Vector {
  const top = Math.max(...scores);
  const total = top + Math.log(scores.reduce((sum, score) => sum + Math.exp(score - top), 0));
  return scores.map((score) => score - total);
}

export function weighted(vectors: readonly Vector[], scores: Vector): Vector {
  return logSoftmax(scores)
    .map((logWeight, at) => scale(vectors[at], Math.exp(logWeight)))
    .reduce(add);
}

export class PlainLayers {
  constructor(private readonly tensors: Tensors) {}

  protected lstmStep(name: string, input: Vector, [state, cell]: readonly Vector[]): Vector[] {
    const products = add(this.times(`${name}.weight_ih`, input), this.times(`${name}.weight_hh`, state));
    return this.gated(add(products, this.tensor(`${name}.bias`)), cell);
  }

  /** The next state and cell. */
  protected gated(gates: Vector, cell: Vector): Vector[] {
    const [i, f, g, o] = [0, 1, 2, 3].map((gate) => gates.slice(gate * cell.length, (gate + 1) * cell.length));
    const next = cell.map((old, at) => sigmoid(f[at]) * old + sigmoid(i[at]) * Math.tanh(g[at]));
    return [next.map((value, at) => sigmoid(o[at]) * Math.tanh(value)), next];
  }

  protected affine(name: string, input: Vector): Vector {
    return add(this.times(`${name}.weight`, input), this.tensor(`${name}.bias`));
  }

  protected times(name: string, input: Vector): Vector {
    const matrix = this.tensor(name);
    return Array.from({ length: matrix.length / input.length }, (_, row) => dot(matrix, input, row * input.length));
  }

  protected tensor(name: string): Vector {
    const tensor = this.tensors.get(name);
    if (!tensor) throw new Error(`no tensor ${name}`);
    return tensor;
  }
}
