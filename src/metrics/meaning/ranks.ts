const [QUOTE, BACKSLASH, CLOSING_BRACKET] = [34, 92, 93];
/** The shortest entry of a list, `"a",`. */
const LEAST_CHARACTERS = 4;

/**
 * Finds words in a JSON list of strings as it is written. Making 100,000 strings and a Map of them would cost
 * more than the rest of loading does.
 */
export class WordRanks {
  readonly count: number;
  /** Where each word's opening quotation mark stands. */
  private readonly starts: Int32Array;
  /** A hash table of ranks plus one. */
  private readonly slots: Int32Array;

  /** The list is as JSON.stringify writes it, and opens at `bracket`. */
  constructor(
    private readonly json: string,
    bracket: number,
  ) {
    this.starts = new Int32Array(Math.ceil(json.length / LEAST_CHARACTERS));
    this.slots = new Int32Array(2 ** (32 - Math.clz32(this.starts.length)));
    let count = 0;
    for (let end = bracket; json.charCodeAt(end) !== CLOSING_BRACKET && end < json.length; ) {
      const start = end + 1;
      end = endOfString(json, start);
      let slot = this.slotOf(json, start, end);
      while (this.slots[slot] !== 0) slot = (slot + 1) % this.slots.length;
      this.starts[count] = start;
      this.slots[slot] = ++count;
    }
    this.count = count;
  }

  /** Its place in the list, from 0. */
  rankOf(word: string): number | undefined {
    const { json, slots, starts } = this;
    const written = JSON.stringify(word);
    for (let slot = this.slotOf(written, 0, written.length); slots[slot] !== 0; slot = (slot + 1) % slots.length) {
      if (json.startsWith(written, starts[slots[slot] - 1])) return slots[slot] - 1;
    }
    return undefined;
  }

  private slotOf(text: string, start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    return hash >>> (Math.clz32(this.slots.length) + 1);
  }
}

/** The place after the closing quotation mark. */
function endOfString(json: string, start: number): number {
  let at = start + 1;
  while (at < json.length && json.charCodeAt(at) !== QUOTE) at += json.charCodeAt(at) === BACKSLASH ? 2 : 1;
  return at + 1;
}
