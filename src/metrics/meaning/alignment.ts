// Finds for each word of two texts what is most like it in the other.

import { mapInTurns } from "../../turns.js";
import type { Lexicon, Term } from "./lexicon.js";

/** For each word of one text, its best likeness to a word of the other. */
export interface Matches {
  readonly alone: number[];
  /** Half of it is the likeness of the two words' neighbours. */
  readonly inPhrase: number[];
}

export interface Alignment {
  readonly given: Matches;
  readonly wanted: Matches;
  /** The largest sum of likenesses over pairs of words that keep their order: a soft longest common subsequence. */
  readonly inOrder: number;
}

/** Every word meets every other, so longer texts are aligned in pieces. */
export const MOST_TERMS = 1000;

/** Translations of one line share most of their words, so each word meets the reference only once. */
export function alignerTo(wanted: readonly Term[], lexicon: Lexicon): (given: readonly Term[]) => Alignment {
  // A row has a place before the reference's first word and one after its last. Two texts' edges are alike.
  const [opening, closing] = [zeros(wanted.length + 2), zeros(wanted.length + 2)];
  opening[0] = closing[wanted.length + 1] = 1;
  const firsts = wanted.map((term) => wanted.indexOf(term));
  const rows = new Map<Term, number[]>();
  const rowOf = (term: Term): number[] => {
    let row = rows.get(term);
    if (row) return row;
    row = zeros(wanted.length + 2);
    for (let at = 0; at < wanted.length; at++) {
      row[at + 1] = firsts[at] < at ? row[firsts[at] + 1] : lexicon.likeness(term, wanted[at]);
    }
    rows.set(term, row);
    return row;
  };
  return (given) => align([opening, ...given.map(rowOf), closing]);
}

/** Cuts both texts into equally many pieces, which takes time in proportion to their length. */
export async function alignInPieces(
  given: readonly Term[],
  wanted: readonly Term[],
  lexicon: Lexicon,
): Promise<Alignment> {
  const count = Math.ceil(Math.max(given.length, wanted.length) / MOST_TERMS);
  const pieces = await mapInTurns(Array(count).keys(), (at) => {
    const cut = (terms: readonly Term[]) => terms.slice((at * terms.length) / count, ((at + 1) * terms.length) / count);
    return alignerTo(cut(wanted), lexicon)(cut(given));
  });
  const joined = (side: "given" | "wanted"): Matches => ({
    alone: pieces.flatMap((piece) => piece[side].alone),
    inPhrase: pieces.flatMap((piece) => piece[side].inPhrase),
  });
  const inOrder = pieces.reduce((sum, piece) => sum + piece.inOrder, 0);
  return { given: joined("given"), wanted: joined("wanted"), inOrder };
}

function align(likeness: readonly (readonly number[])[]): Alignment {
  const [rows, columns] = [likeness.length - 2, likeness[0].length - 2];
  const [given, wanted] = [rows, columns].map((count) => ({ alone: zeros(count), inPhrase: zeros(count) }));
  const inOrder = zeros(columns + 1);
  for (let row = 0; row < rows; row++) {
    const [before, own, after] = [likeness[row], likeness[row + 1], likeness[row + 2]];
    for (let column = 0, diagonal = 0; column < columns; column++) {
      const alone = own[column + 1];
      const above = inOrder[column + 1];
      inOrder[column + 1] = Math.max(above, inOrder[column], diagonal + alone);
      diagonal = above;
      if (alone === 0) continue;
      const inPhrase = alone / 2 + (before[column] + after[column + 2]) / 4;
      if (alone > given.alone[row]) given.alone[row] = alone;
      if (alone > wanted.alone[column]) wanted.alone[column] = alone;
      if (inPhrase > given.inPhrase[row]) given.inPhrase[row] = inPhrase;
      if (inPhrase > wanted.inPhrase[column]) wanted.inPhrase[column] = inPhrase;
    }
  }
  return { given, wanted, inOrder: inOrder[columns] };
}

/** Typed arrays take longer to make than a sentence takes to align. */
function zeros(count: number): number[] {
  return new Array(count).fill(0);
}
