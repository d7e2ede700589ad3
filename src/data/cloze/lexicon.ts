import { InputError } from "../../io/input.js";
import { BEGIN, BLANK, END, fold, isMarker } from "../tokens.js";

/** The ids that every lexicon starts with. */
export const [BEGIN_ID, END_ID, BLANK_ID] = [0, 1, 2];

const SPACE = Uint8Array.from({ length: 0x10000 }, (_, code) => Number(/\s/.test(String.fromCharCode(code))));
const [FNV_BASIS, FNV_PRIME] = [0x811c9dc5 | 0, 0x01000193];

/**
 * Numbers the distinct spellings in a text. It hashes tokens where they stand, because making a string
 * of each for a Map would take most of the time of loading.
 */
export class Lexicon {
  readonly spellings: string[] = [];
  /** For the id of an entity marker or of the blank, its folded form. */
  readonly markers: (string | undefined)[] = [];
  private readonly hashes: number[] = [];
  /** Open addressing: one more than an id, or zero. */
  private table = new Int32Array(1024);

  constructor() {
    this.tokenize(`${BEGIN} ${END} ${BLANK}`);
  }

  /** The id of a spelling that another lexicon holds. */
  intern(spelling: string): number {
    return this.tokenize(spelling)[0];
  }

  /** The ids of the tokens between white space. */
  tokenize(text: string): number[] {
    const ids: number[] = [];
    for (let at = 0; at < text.length; at++) {
      const start = at;
      let hash = FNV_BASIS;
      for (; at < text.length && !SPACE[text.charCodeAt(at)]; at++) {
        hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
      }
      if (at > start) ids.push(this.idOf(text, start, at, hash >>> 2));
    }
    return ids;
  }

  private idOf(text: string, start: number, end: number, hash: number): number {
    const { table, spellings } = this;
    for (let slot = hash & (table.length - 1); table[slot] > 0; slot = (slot + 1) & (table.length - 1)) {
      if (standsAt(spellings[table[slot] - 1], text, start, end)) return table[slot] - 1;
    }
    return this.add(detach(text.slice(start, end)), hash);
  }

  private add(spelling: string, hash: number): number {
    this.markers.push(markerOf(spelling));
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

/** In V8, a slice of 13 characters or more keeps its whole string alive. */
export function detach(slice: string): string {
  return slice.length < 13 ? slice : JSON.parse(JSON.stringify(slice));
}

function standsAt(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false;
  for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
  return true;
}

function markerOf(spelling: string): string | undefined {
  if (!/@(entity|placeholder)/i.test(spelling)) return undefined;
  const folded = fold(spelling);
  if (folded === BLANK || isMarker(folded)) return folded;
  throw new InputError(
    `"${spelling.slice(0, 60)}" is not a marker like @entity7 or ${BLANK}. Put spaces around markers.`,
  );
}
