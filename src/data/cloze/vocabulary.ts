import { InputError } from "../../io/input.js";
import { giveTurn, isOverdue, mapInTurns } from "../../turns.js";
import { BEGIN, BLANK, END, fold, isMarker, marker, UNKNOWN } from "../tokens.js";
import type { Lexicon } from "./lexicon.js";
import type { ClozeSet } from "./load.js";

const SPECIAL = [UNKNOWN, BEGIN, END, BLANK];
const SLOTS = 600;

/** Names the rows of a reader's embedding. */
export class Vocabulary {
  /** The rows of `@entity0`, `@entity1`, … */
  readonly slots: Int32Array;
  private readonly rows: ReadonlyMap<string, number>;

  /** The words that occur at least `minCount` times, folded, the most frequent first. */
  static async of(
    { lexicon, passages }: Pick<ClozeSet, "lexicon" | "passages">,
    minCount: number,
  ): Promise<Vocabulary> {
    const counts = new Int32Array(lexicon.spellings.length);
    const tally = ({ tokens }: { tokens: Int32Array }): void => {
      for (let at = 0; at < tokens.length; at++) if (tokens[at] >= 0) counts[tokens[at]]++;
    };
    await mapInTurns(passages, (passage) => [passage, ...passage.questions].forEach(tally));

    const words = new Map<string, number>();
    await mapInTurns(lexicon.spellings, (spelling, id) => {
      const word = fold(spelling);
      if (!lexicon.markers[id] && !SPECIAL.includes(word)) words.set(word, (words.get(word) ?? 0) + counts[id]);
    });
    const kept = [...words].filter(([, count]) => count >= minCount).sort((a, b) => b[1] - a[1]);
    const slots = Array.from({ length: SLOTS }, (_, slot) => marker(slot));
    if (isOverdue()) await giveTurn();
    return new Vocabulary([...SPECIAL, ...slots, ...kept.map(([word]) => word)]);
  }

  constructor(readonly tokens: readonly string[]) {
    this.rows = new Map(tokens.map((token, row) => [token, row]));
    const slots = Array.from({ length: Math.max(tokens.filter(isMarker).length, 1) }, (_, slot) => marker(slot));
    const missing = [...SPECIAL, ...slots].find((token) => !this.rows.has(token));
    if (missing) throw new InputError(`the vocabulary lacks ${missing}.`);
    this.slots = Int32Array.from(slots, (token) => this.rowOf(token));
  }

  /** The row for each of a lexicon's ids. */
  async rowsOf({ spellings }: Lexicon): Promise<Int32Array> {
    return new Int32Array(await mapInTurns(spellings, (spelling) => this.rowOf(spelling)));
  }

  private rowOf(spelling: string): number {
    return this.rows.get(spelling) ?? this.rows.get(fold(spelling)) ?? (this.rows.get(UNKNOWN) as number);
  }
}
