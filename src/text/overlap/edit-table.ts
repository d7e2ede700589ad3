// The edit distance of TER, which looks only at a band around the table's diagonal.

const BEAM = 25;
const FAR = 2 ** 29;

/** What the cheapest edits do to each word. */
export interface Alignment {
  /** For each word of the reference, the place in the hypothesis after its partner, or else where it is missing. */
  readonly after: number[];
  readonly wrongInHypothesis: boolean[];
  readonly wrongInReference: boolean[];
}

/**
 * Distances between one reference and hypotheses of one length. It holds the cost from the start to each cell and from
 * each cell to the end, so a hypothesis that differs in a few words needs only those words' rows.
 */
export class EditTable {
  /** Row i, for i words of the hypothesis, has the columns from `first[i]` to before `end[i]`. */
  private readonly first = [0];
  private readonly end: number[];
  /** Where each row's column 0 would lie. Rows are padded with FAR as far as their neighbours read. */
  private readonly origin: number[] = [];
  /** The reference's word for each column, with one that matches nothing at either end. */
  private readonly wanted: number[];
  private readonly forward: number[];
  private backward: number[] = [];
  private trial: number[] = [];

  constructor(
    reference: readonly number[],
    private readonly rows: number,
  ) {
    const { first, origin } = this;
    const [columns, slope] = [reference.length + 1, reference.length / rows];
    const beam = slope / 2 > BEAM ? Math.ceil(slope / 2 + BEAM) : BEAM;
    this.end = [columns];
    for (let row = 1; row <= rows; row++) {
      first.push(Math.max(Math.floor(row * slope) - beam, 0));
      this.end.push(Math.min(Math.floor(row * slope) + beam, columns));
    }
    let size = 0;
    for (let row = 0; row <= rows; row++) {
      origin.push(size - first[Math.max(row - 1, 0)] + 1);
      size = origin[row] + Math.max(this.end[row], this.end[Math.min(row + 1, rows)]) + 1;
    }
    this.wanted = [-1, ...reference, -1];
    this.forward = Array(size).fill(FAR);
    for (let column = 0; column < columns; column++) this.forward[origin[0] + column] = column;
  }

  /** Makes this the hypothesis that others are variants of. */
  distance(words: readonly number[]): number {
    const { forward, origin, rows, end } = this;
    for (let row = 1; row <= rows; row++) this.fillRow(forward, forward, row, words[row - 1]);
    this.backward = [];
    return forward[origin[rows] + end[rows] - 1];
  }

  /** Of equally cheap edits it prefers a match or substitution, and then to drop a word of the hypothesis. */
  align(words: readonly number[]): Alignment {
    const { forward, origin, wanted } = this;
    const length = wanted.length - 2;
    const after: number[] = Array(length).fill(0);
    const [wrongInHypothesis, wrongInReference] = [Array(words.length).fill(true), Array(length).fill(true)];
    for (let row = words.length, column = length; row > 0 && column > 0; ) {
      const [cost, above] = [forward[origin[row] + column], origin[row - 1] + column];
      const differ = words[row - 1] !== wanted[column];
      if (cost === forward[above - 1] + Number(differ)) {
        after[--column] = row--;
        wrongInHypothesis[row] = wrongInReference[column] = differ;
      } else if (cost === forward[above] + 1) row--;
      else after[--column] = row;
    }
    return { after, wrongInHypothesis, wrongInReference };
  }

  /** The distance of `words` if those from `start` on gave way to as many others. */
  distanceWith(words: readonly number[], start: number, others: readonly number[]): number {
    if (this.backward.length === 0) this.fillBackward(words);
    const { forward, backward, trial, origin, first, end } = this;
    for (let at = 0; at < others.length; at++) this.fillRow(at ? trial : forward, trial, start + at + 1, others[at]);
    const row = start + others.length;
    let least = FAR;
    for (let cell = origin[row] + first[row]; cell < origin[row] + end[row]; cell++) {
      least = Math.min(least, trial[cell] + backward[cell]);
    }
    return least;
  }

  private fillRow(from: readonly number[], into: number[], row: number, word: number): void {
    const { wanted } = this;
    const [above, here, end] = [this.origin[row - 1], this.origin[row], this.end[row]];
    let cost = FAR;
    for (let column = this.first[row]; column < end; column++) {
      const paired = from[above + column - 1] + (word === wanted[column] ? 0 : 1);
      cost = Math.min(paired, from[above + column] + 1, cost + 1);
      into[here + column] = cost;
    }
  }

  private fillBackward(words: readonly number[]): void {
    const { origin, first, end, wanted, rows } = this;
    const backward: number[] = Array(this.forward.length).fill(FAR);
    if (this.trial.length === 0) this.trial = backward.slice();
    for (let column = first[rows]; column < end[rows]; column++)
      backward[origin[rows] + column] = end[rows] - 1 - column;
    for (let row = rows - 1; row > 0; row--) {
      const [below, word] = [origin[row + 1], words[row]];
      for (let column = end[row] - 1, cost = FAR; column >= first[row]; column--) {
        const paired = backward[below + column + 1] + (word === wanted[column + 1] ? 0 : 1);
        cost = Math.min(paired, backward[below + column] + 1, cost + 1);
        backward[origin[row] + column] = cost;
      }
    }
    this.backward = backward;
  }
}
