// A step's scratch memory. A block is placed at its first use and freed after its last, so later ops write where
// earlier ones have just read, which is still in cache.

const END_OF_OP = -1;

/** Free ranges, as a sorted list of starts and ends. The last range has no end. */
class FreeList {
  private readonly bounds = [0, Number.POSITIVE_INFINITY];
  /** The furthest that anything has reached. */
  extent = 0;

  /** The lowest place with room. */
  take(size: number): number {
    const { bounds } = this;
    let at = 0;
    while (bounds[at + 1] - bounds[at] < size) at += 2;
    const start = bounds[at];
    bounds[at] += size;
    if (bounds[at] === bounds[at + 1]) bounds.splice(at, 2);
    this.extent = Math.max(this.extent, start + size);
    return start;
  }

  give(start: number, size: number): void {
    const { bounds } = this;
    const end = start + size;
    let at = 0;
    while (bounds[at] < end) at += 2;
    const [joinsBefore, joinsAfter] = [at > 0 && bounds[at - 1] === start, bounds[at] === end];
    if (joinsBefore && joinsAfter) bounds.splice(at - 1, 2);
    else if (joinsBefore) bounds[at - 1] = end;
    else if (joinsAfter) bounds[at] = start;
    else bounds.splice(at, 0, start, end);
  }
}

export class Arena {
  private readonly sizes: number[] = [];
  /** For each block, its last entry of `uses`. */
  private readonly lastUses: number[] = [];
  /** Blocks in the order of their uses, with `END_OF_OP` between ops. */
  private readonly uses: number[] = [];

  /** Returns the block's number. */
  add(floats: number): number {
    this.lastUses.push(-1);
    return this.sizes.push(floats) - 1;
  }

  sizeOf(block: number): number {
    return this.sizes[block];
  }

  /** For a block that has found a place elsewhere. */
  dismiss(block: number): void {
    this.sizes[block] = 0;
  }

  use(block: number): void {
    this.lastUses[block] = this.uses.push(block) - 1;
  }

  /** The blocks of one op never overlap. */
  endOp(): void {
    this.uses.push(END_OF_OP);
  }

  /** Each used block's offset, and the floats that they take together. */
  plan(): { offsets: readonly number[]; floats: number } {
    const { sizes, lastUses, uses } = this;
    const offsets = sizes.map(() => -1);
    const free = new FreeList();
    const spent: number[] = [];
    for (let at = 0; at < uses.length; at++) {
      const block = uses[at];
      if (block === END_OF_OP) {
        for (let done = spent.pop(); done !== undefined; done = spent.pop()) free.give(offsets[done], sizes[done]);
        continue;
      }
      if (sizes[block] === 0) continue;
      if (offsets[block] < 0) offsets[block] = free.take(sizes[block]);
      if (lastUses[block] === at) spent.push(block);
    }
    return { offsets, floats: free.extent };
  }
}
