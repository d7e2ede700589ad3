import { InputError } from "../../io/input.js";
import { FNV_BASIS, fnvStep, Spellings } from "../spellings.js";
import { BEGIN, BLANK, END, fold, isMarker } from "../tokens.js";

/** The ids that every lexicon starts with. */
export const [BEGIN_ID, END_ID, BLANK_ID] = [0, 1, 2];

const SPACE = Uint8Array.from({ length: 0x10000 }, (_, code) => Number(/\s/.test(String.fromCharCode(code))));

/** The tokens of cloze data. */
export class Lexicon extends Spellings {
  /** For the id of an entity marker or of the blank, its folded form. */
  readonly markers: (string | undefined)[] = [];

  constructor() {
    super();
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
      for (; at < text.length && !SPACE[text.charCodeAt(at)]; at++) hash = fnvStep(hash, text.charCodeAt(at));
      if (at > start) ids.push(this.idAt(text, start, at, hash));
    }
    return ids;
  }

  protected override add(spelling: string, hash: number): number {
    this.markers.push(markerOf(spelling));
    return super.add(spelling, hash);
  }
}

function markerOf(spelling: string): string | undefined {
  if (!/@(entity|placeholder)/i.test(spelling)) return undefined;
  const folded = fold(spelling);
  if (folded === BLANK || isMarker(folded)) return folded;
  throw new InputError(
    `"${spelling.slice(0, 60)}" is not a marker like @entity7 or ${BLANK}. Put spaces around markers.`,
  );
}
