// A step's scratch memory. A block is placed at its first use and freed after its last, so later ops write where
// earlier ones have just read, which is still in cache.

const [END_OF_OP, ELSEWHERE] = [-1, -2];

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
  /** For each block, the one whose memory it uses: itself, unless it has been merged. */
  private readonly hosts: number[] = [];
  /** Blocks in the order of their uses, with `END_OF_OP` between ops. */
  private readonly uses: number[] = [];

  /** Returns the block's number. */
  add(floats: number): number {
    this.hosts.push(this.sizes.length);
    return this.sizes.push(floats) - 1;
  }

  use(block: number): void {
    this.uses.push(block);
  }

  /** All uses of the block, earlier ones too, count as the host's. Without a host, its memory is elsewhere. */
  merge(block: number, host = ELSEWHERE): void {
    const { hosts } = this;
    const root = host === ELSEWHERE ? host : hosts[host];
    for (let at = 0; at < hosts.length; at++) if (hosts[at] === block) hosts[at] = root;
  }

  /** The blocks of one op never overlap. */
  endOp(): void {
    this.uses.push(END_OF_OP);
  }

  /** Each used block's offset, and the floats that they take together. */
  plan(): { offsets: readonly number[]; floats: number } {
    const { sizes, hosts } = this;
    const uses = this.uses.map((block) => (block === END_OF_OP ? block : hosts[block]));
    const lastUses = sizes.map(() => -1);
    for (let at = 0; at < uses.length; at++) if (uses[at] >= 0) lastUses[uses[at]] = at;
    const offsets = sizes.map(() => -1);
    const free = new FreeList();
    const spent: number[] = [];
    for (let at = 0; at < uses.length; at++) {
      const block = uses[at];
      if (block === ELSEWHERE) continue;
      if (block === END_OF_OP) {
        for (let done = spent.pop(); done !== undefined; done = spent.pop()) free.give(offsets[done], sizes[done]);
        continue;
      }
      if (offsets[block] < 0) offsets[block] = free.take(sizes[block]);
      if (lastUses[block] === at) spent.push(block);
    }
    return { offsets, floats: free.extent };
  }
}
