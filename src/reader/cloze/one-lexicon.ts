// Each call's passages have a lexicon of their own, and a batch has only one.

import { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import type { Examples } from "./batching.js";

export interface Asked {
  readonly passage: Passage;
  readonly lexicon: Lexicon;
}

export function inOneLexicon(asked: readonly Asked[]): Examples {
  const [{ lexicon: first }] = asked;
  if (asked.every(({ lexicon }) => lexicon === first)) {
    return { lexicon: first, passages: asked.map(({ passage }) => passage) };
  }
  const shared = new Lexicon();
  const passages = asked.map(({ passage, lexicon: { spellings } }) => {
    const renumbered = <Text extends { tokens: Int32Array }>(text: Text): Text => ({
      ...text,
      tokens: text.tokens.map((token) => (token < 0 ? token : shared.intern(spellings[token]))),
    });
    return { ...renumbered(passage), questions: passage.questions.map(renumbered) };
  });
  return { lexicon: shared, passages };
}
