export const FNV_BASIS = 0x811c9dc5 | 0;

/**
 * Numbers the distinct spellings in texts. It hashes tokens where they stand, because making a string of each for a
 * Map would take most of the time of reading.
 */
export class Spellings {
  readonly spellings: string[] = [];
  private readonly hashes: number[] = [];
  /** Open addressing: one more than an id, or zero. */
  private table = new Int32Array(1024);

  /** A spelling that is new gets the next id. A caller that scans the text anyway can hash it on the way. */
  idAt(text: string, start: number, end: number, wholeHash = fnv1a(text, start, end)): number {
    const { table, spellings } = this;
    const hash = wholeHash >>> 2;
    for (let slot = hash & (table.length - 1); table[slot] > 0; slot = (slot + 1) & (table.length - 1)) {
      if (standsAt(spellings[table[slot] - 1], text, start, end)) return table[slot] - 1;
    }
    return this.add(detach(text.slice(start, end)), hash);
  }

  protected add(spelling: string, hash: number): number {
    this.hashes.push(hash);
    const id = this.spellings.push(spelling) - 1;
    if (2 * id >= this.table.length) {
      this.table = new Int32Array(2 * this.table.length);
      for (let earlier = 0; earlier < id; earlier++) this.enter(earlier);
    }
    this.enter(id);
    return id;
  }

  private enter(id: number): void {
    const { table } = this;
    let slot = this.hashes[id] & (table.length - 1);
    while (table[slot] > 0) slot = (slot + 1) & (table.length - 1);
    table[slot] = id + 1;
  }
}

export function fnv1a(text: string, start = 0, end = text.length): number {
  let hash = FNV_BASIS;
  for (let at = start; at < end; at++) hash = fnvStep(hash, text.charCodeAt(at));
  return hash;
}

export function fnvStep(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

/** In V8, a slice of 13 characters or more keeps its whole string alive. */
export function detach(slice: string): string {
  return slice.length < 13 ? slice : JSON.parse(JSON.stringify(slice));
}

function standsAt(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false;
  for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
  return true;
}
