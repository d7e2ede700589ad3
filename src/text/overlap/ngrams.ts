const ROOT = 0;
/** A node's fields: the n-gram one shorter, its last symbol, and how often the references and the other text have it. */
const [PARENT, SYMBOL, OWN, OTHER, FIELDS] = [0, 1, 2, 3, 4];

/** The n-grams of a line's references as a trie in one hash table, so that matching makes no strings. */
export class Ngrams {
  private readonly slots: Int32Array;
  private readonly nodes: Int32Array;
  private readonly shift: number;
  private used = FIELDS;

  /** An n-gram counts as often as the reference with most of it has it. */
  constructor(
    references: readonly (readonly number[])[],
    private readonly order: number,
  ) {
    const most = references.reduce((sum, { length }) => sum + length, 0) * order + 1;
    this.shift = Math.clz32(2 * most);
    this.slots = new Int32Array(2 ** (32 - this.shift));
    this.nodes = new Int32Array(most * FIELDS);
    for (const text of references) {
      this.forgetOther();
      for (let start = 0; start < text.length; start++) {
        const end = Math.min(start + order, text.length);
        for (let at = start, node = ROOT; at < end; at++) node = this.add(node, text[at]);
      }
    }
  }

  /**
   * Element n - 1 counts the n-grams in common, each as often as the side with fewer has it.
   * `longest` gets the length of the longest one that starts at each place of `other`.
   */
  match(other: readonly number[], longest?: number[]): number[] {
    const { nodes, slots, order } = this;
    this.forgetOther();
    const shared: number[] = [];
    while (shared.length < order) shared.push(0);
    for (let start = 0; start < other.length; start++) {
      const most = Math.min(order, other.length - start);
      let length = 0;
      for (let node = ROOT; length < most; length++) {
        node = slots[this.slot(node, other[start + length])];
        if (node === ROOT) break;
        if (++nodes[node + OTHER] <= nodes[node + OWN]) shared[length]++;
      }
      longest?.push(length);
    }
    return shared;
  }

  /** `longest` of the last match, seen from one of the references. */
  longestIn(reference: readonly number[]): number[] {
    const { nodes, slots, order } = this;
    return reference.map((_, start) => {
      const most = Math.min(order, reference.length - start);
      let length = 0;
      for (let node = ROOT; length < most; length++) {
        node = slots[this.slot(node, reference[start + length])];
        if (nodes[node + OTHER] === 0) break;
      }
      return length;
    });
  }

  private forgetOther(): void {
    const { nodes, used } = this;
    for (let node = 0; node < used; node += FIELDS) nodes[node + OTHER] = 0;
  }

  private add(parent: number, symbol: number): number {
    const { nodes, slots } = this;
    const slot = this.slot(parent, symbol);
    if (slots[slot] === ROOT) {
      slots[slot] = this.used;
      nodes[this.used + PARENT] = parent;
      nodes[this.used + SYMBOL] = symbol;
      this.used += FIELDS;
    }
    const node = slots[slot];
    nodes[node + OWN] = Math.max(nodes[node + OWN], ++nodes[node + OTHER]);
    return node;
  }

  /** The slot that holds this child, or the empty one where it belongs. */
  private slot(parent: number, symbol: number): number {
    const { nodes, slots } = this;
    let slot = (Math.imul(parent, 0x85ebca6b) + Math.imul(symbol, 0x9e3779b1)) >>> this.shift;
    for (let node = slots[slot]; node !== ROOT; node = slots[slot]) {
      if (nodes[node + PARENT] === parent && nodes[node + SYMBOL] === symbol) break;
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }
}
