import { BLANK_ID } from "../../data/cloze/lexicon.js";
import { giveTurn, isOverdue } from "../../turns.js";
import type { ReaderModel } from "../model.js";
import type { Examples } from "./batching.js";

export interface Familiarity {
  /** The share of the words in the passages and questions that the model's vocabulary lacks. */
  readonly unknownShare: number;
  /** Whether that is over half, as it is for another language than the model's. */
  readonly mostlyUnknown: boolean;
}

export async function familiarityOf(model: ReaderModel, { lexicon, passages }: Examples): Promise<Familiarity> {
  const known = await model.wordsOf(lexicon);
  let [words, unknown] = [0, 0];
  for (const passage of passages) {
    for (const { tokens } of [passage, ...passage.questions]) {
      for (let at = 0; at < tokens.length; at++) {
        if (tokens[at] <= BLANK_ID) continue;
        words++;
        if (!known.isKnown(tokens[at])) unknown++;
      }
    }
    if (isOverdue()) await giveTurn();
  }
  return { unknownShare: unknown / Math.max(words, 1), mostlyUnknown: 2 * unknown > words };
}
