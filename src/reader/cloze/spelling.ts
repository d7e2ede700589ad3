import { BLANK_ID, type Lexicon } from "../../data/cloze/lexicon.js";
import type { Labels, Question } from "../../data/cloze/passage.js";

/** A token as people read it: an entity is its name, if it has one. */
export function spell(token: number, { names, entities }: Labels, { spellings }: Lexicon): string {
  if (token >= 0) return token === BLANK_ID ? "[X]" : spellings[token];
  return names?.[~token] ?? entities[~token] ?? "(someone else)";
}

export function spellQuestion({ tokens }: Question, labels: Labels, lexicon: Lexicon): string {
  return Array.from(tokens.subarray(1, -1), (token) => spell(token, labels, lexicon)).join(" ");
}

/** The rank of the right answer, unless the question has none among its candidates. */
export function rankOfAnswer({ answer, candidates }: Question): number | undefined {
  return answer < 0 ? undefined : (candidates?.[answer] ?? answer);
}
