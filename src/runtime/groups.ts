// Ragged lists of indices. Group g is the range offsets[g] … offsets[g + 1] of the members.

import { floats, integers } from "./pool.js";

export interface Ragged {
  readonly offsets: Int32Array;
  readonly members: Int32Array;
}

/** The positions of `keys`, grouped by their value, which is below `count`. Each group keeps its order. */
export function groupBy(keys: Int32Array, count: number): Ragged {
  const offsets = integers(count + 2);
  for (let at = 0; at < keys.length; at++) offsets[keys[at] + 2]++;
  for (let key = 2; key <= count; key++) offsets[key] += offsets[key - 1];
  const members = integers(keys.length);
  for (let at = 0; at < keys.length; at++) members[offsets[keys[at] + 1]++] = at;
  return { offsets: offsets.subarray(0, count + 1), members };
}

// One more than each value's rank, and all zeros between calls: a Map would cost most of a GPU's step.
let seen = new Int32Array(1024);

/** The distinct values in order of first appearance, and each position's rank among them. */
export function distinct(list: Int32Array): { values: Int32Array; ranks: Int32Array } {
  let largest = 0;
  for (let at = 0; at < list.length; at++) if (list[at] > largest) largest = list[at];
  if (largest >= seen.length) seen = new Int32Array(2 * largest);
  const rankOf = seen;
  const values = integers(list.length);
  const ranks = integers(list.length);
  let count = 0;
  for (let at = 0; at < list.length; at++) {
    const value = list[at];
    // No branch: it would be a toss-up for words.
    const isNew = (rankOf[value] - 1) >>> 31;
    values[count] = value;
    count += isNew;
    rankOf[value] += isNew * count;
    ranks[at] = rankOf[value] - 1;
  }
  for (let rank = 0; rank < count; rank++) rankOf[values[rank]] = 0;
  return { values: values.subarray(0, count), ranks };
}

export function joined(lists: readonly ArrayLike<number>[]): Int32Array {
  const all = integers(lists.reduce((sum, list) => sum + list.length, 0));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  return all;
}

export function pick(values: Int32Array, positions: Int32Array): Int32Array {
  const picked = integers(positions.length);
  for (let at = 0; at < positions.length; at++) picked[at] = values[positions[at]];
  return picked;
}

export function pickFloats(values: Float32Array, positions: Int32Array): Float32Array {
  const picked = floats(positions.length);
  for (let at = 0; at < positions.length; at++) picked[at] = values[positions[at]];
  return picked;
}

/** The group of each member. */
export function owners(offsets: Int32Array): Int32Array {
  const groups = integers(offsets[offsets.length - 1]);
  for (let group = 0, at = 0; at < groups.length; group++) {
    for (const end = offsets[group + 1]; at < end; at++) groups[at] = group;
  }
  return groups;
}

export function countUp(count: number, start = 0): Int32Array {
  const values = integers(count);
  for (let at = 0; at < count; at++) values[at] = start + at;
  return values;
}

const MOST_SHARED = 1 << 17;
let ascending = countUp(0);

/** `countUp` for a list that is only read, and so can be shared. */
export function inOrder(count: number): Int32Array {
  if (count > MOST_SHARED) return countUp(count);
  if (count > ascending.length) ascending = countUp(2 * count);
  return ascending.subarray(0, count);
}

export interface Transposed {
  /** The distinct members. */
  readonly values: Int32Array;
  readonly offsets: Int32Array;
  /** Where each of them stood in the members, and in which group. */
  readonly positions: Int32Array;
  readonly groups: Int32Array;
}

/** Groups the same links by their member. Without offsets, each member was a group of its own. */
export function transpose(members: Int32Array, offsets?: Int32Array): Transposed {
  const { values, ranks } = distinct(members);
  const byValue = groupBy(ranks, values.length);
  const positions = byValue.members;
  return {
    values,
    offsets: byValue.offsets,
    positions,
    groups: offsets ? pick(owners(offsets), positions) : positions,
  };
}
