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

/** Every word meets every other, so longer texts are cut into equally many pieces. */
const MOST_TERMS = 1000;

/** Kept from pair to pair, since a typed array takes longer to make than a sentence takes to align. */
let table = new Float64Array(0);

export async function align(given: readonly Term[], wanted: readonly Term[], lexicon: Lexicon): Promise<Alignment> {
  const count = Math.ceil(Math.max(given.length, wanted.length) / MOST_TERMS);
  if (count <= 1) return alignWhole(given, wanted, lexicon);
  const pieces = await mapInTurns(Array(count).keys(), (at) => {
    const cut = (terms: readonly Term[]): Term[] =>
      terms.slice((at * terms.length) / count, ((at + 1) * terms.length) / count);
    return alignWhole(cut(given), cut(wanted), lexicon);
  });
  const joined = (side: "given" | "wanted"): Matches => ({
    alone: pieces.flatMap((piece) => piece[side].alone),
    inPhrase: pieces.flatMap((piece) => piece[side].inPhrase),
  });
  const inOrder = pieces.reduce((sum, piece) => sum + piece.inOrder, 0);
  return { given: joined("given"), wanted: joined("wanted"), inOrder };
}

function alignWhole(given: readonly Term[], wanted: readonly Term[], lexicon: Lexicon): Alignment {
  const likeness = likenesses(given, wanted, lexicon);
  const stride = wanted.length + 2;
  const [ofGiven, ofWanted] = [noMatches(given.length), noMatches(wanted.length)];
  const inOrder = zeros(wanted.length);
  for (let row = 0; row < given.length; row++) {
    let diagonal = 0;
    let longest = 0;
    for (let column = 0, cell = (row + 1) * stride + 1; column < wanted.length; column++, cell++) {
      const alone = likeness[cell];
      if (diagonal + alone > longest) longest = diagonal + alone;
      diagonal = inOrder[column];
      if (diagonal > longest) longest = diagonal;
      inOrder[column] = longest;
      if (alone === 0) continue;
      const inPhrase = alone / 2 + (likeness[cell - stride - 1] + likeness[cell + stride + 1]) / 4;
      keepBest(ofGiven, row, alone, inPhrase);
      keepBest(ofWanted, column, alone, inPhrase);
    }
  }
  return { given: ofGiven, wanted: ofWanted, inOrder: inOrder.at(-1) ?? 0 };
}

/**
 * A row for each given word and a column for each wanted one, within a margin in whose corners the texts' ends match.
 * A word that both texts have stands for no other, which agrees with people as well and saves most of the cosines.
 */
function likenesses(given: readonly Term[], wanted: readonly Term[], lexicon: Lexicon): Float64Array {
  const stride = wanted.length + 2;
  const size = (given.length + 2) * stride;
  if (table.length < size) table = new Float64Array(size);
  table.fill(0, 0, size);
  table[0] = table[size - 1] = 1;

  const inGiven = new Set(given.map(({ spelling }) => spelling));
  const [columnsOf, free] = [new Map<string, number[]>(), [] as number[]];
  for (let column = 0; column < wanted.length; column++) {
    const { spelling } = wanted[column];
    if (!inGiven.has(spelling)) free.push(column);
    else if (columnsOf.has(spelling)) columnsOf.get(spelling)?.push(column);
    else columnsOf.set(spelling, [column]);
  }
  for (let row = 0; row < given.length; row++) {
    const same = columnsOf.get(given[row].spelling);
    for (const column of same ?? free) {
      table[(row + 1) * stride + column + 1] = same ? 1 : lexicon.likeness(given[row], wanted[column]);
    }
  }
  return table;
}

function keepBest(matches: Matches, at: number, alone: number, inPhrase: number): void {
  if (alone > matches.alone[at]) matches.alone[at] = alone;
  if (inPhrase > matches.inPhrase[at]) matches.inPhrase[at] = inPhrase;
}

function noMatches(count: number): Matches {
  return { alone: zeros(count), inPhrase: zeros(count) };
}

/** Negative zero makes V8 store floats from the start. */
function zeros(count: number): number[] {
  return new Array(count).fill(-0);
}
