import { inOrder, owners } from "../runtime/groups.js";
import { misuse } from "../runtime/misuse.js";
import { integers } from "../runtime/pool.js";
import { checkRows, checkSize, groupsOf, indicesOf, kindOf, MOST_ITEMS } from "./checks.js";
import type { Variable } from "./variable.js";

/** How a matrix's rows divide into sequences, which lie end to end. Any lengths may come in any order, 0 too. */
export class Sequences {
  /** @internal Sequence s has the rows from `offsets[s]` to below `offsets[s + 1]`. */
  readonly offsets: Int32Array;
  private knownOwners?: Int32Array;

  constructor(lengths: ArrayLike<number>) {
    const checked = indicesOf("Sequences", "lengths", lengths, MOST_ITEMS);
    this.offsets = integers(checked.length + 1);
    let rows = 0;
    for (let at = 0; at < checked.length; at++) this.offsets[at + 1] = rows += checked[at];
    checkSize("Sequences", "the sum of the lengths", rows, 0);
  }

  /** @internal */
  static fromOffsets(offsets: Int32Array): Sequences {
    const lengths = integers(offsets.length - 1);
    for (let at = 0; at < lengths.length; at++) lengths[at] = offsets[at + 1] - offsets[at];
    return new Sequences(lengths);
  }

  get count(): number {
    return this.offsets.length - 1;
  }

  /** Of all sequences together. */
  get rows(): number {
    return this.offsets[this.count];
  }

  /** @internal Each row's sequence. */
  get owners(): Int32Array {
    this.knownOwners ??= owners(this.offsets);
    return this.knownOwners;
  }

  /** @internal All rows in order, which makes sequences a kind of `Groups`. */
  get members(): Int32Array {
    return inOrder(this.rows);
  }

  /** Its first row. */
  startOf(sequence: number): number {
    if (Number.isInteger(sequence) && sequence >= 0 && sequence < this.count) return this.offsets[sequence];
    throw misuse("Sequences", `the number of one of ${this.count} sequences`, kindOf(sequence));
  }

  lengthOf(sequence: number): number {
    const start = this.startOf(sequence);
    return this.offsets[sequence + 1] - start;
  }
}

/** Lists of row numbers: group g is the `members` from `offsets[g]` to below `offsets[g + 1]`. Groups may overlap. */
export interface Groups {
  readonly offsets: Int32Array;
  readonly members: Int32Array;
}

/** For example, the rows at which each entity is mentioned. */
export function groups(lists: readonly ArrayLike<number>[]): Groups {
  if (!Array.isArray(lists)) throw misuse("groups", "a list of lists of rows", kindOf(lists));
  const checked = lists.map((list) => indicesOf("groups", "rows", list, MOST_ITEMS));
  const { offsets, rows } = new Sequences(checked.map(({ length }) => length));
  const members = integers(rows);
  for (const [at, list] of checked.entries()) members.set(list, offsets[at]);
  return { offsets, members };
}

/** @internal */
export function checkSequences(op: string, sequences: Sequences, name?: string, variable?: Variable): void {
  if (!(sequences instanceof Sequences)) throw misuse(op, "Sequences", kindOf(sequences));
  if (variable) checkRows(op, `${name}, like the sequences together,`, variable, sequences.rows);
}

/** @internal Sequences must cover the variable, where groups may pick from it. */
export function groupsIn(op: string, variable: Variable, given: Groups | Sequences, name = "the input"): Groups {
  if (!(given instanceof Sequences)) return groupsOf(op, given, variable.rows);
  checkSequences(op, given, name, variable);
  return { offsets: given.offsets, members: given.members };
}
