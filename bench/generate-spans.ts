// Nonsense questions with span answers, in the layout and of the sizes of SQuAD 1.1.
import type { Dice, Gamma } from "./dice.js";
import { spell } from "./generate.js";

export const SQUAD = {
  words: 30_000,
  questionsAPassage: 5,
  sentences: { mean: 5, shape: 6 },
  sentence: { mean: 26, shape: 6 },
  question: { mean: 10, shape: 8 },
  answer: { mean: 3, shape: 1 },
  /** The share of a question's words that come from its passage. */
  overlap: 0.5,
};

export function generateSquad(dice: Dice, passages: number): object {
  const some = <Item>(length: Gamma, make: () => Item): Item[] => Array.from({ length: dice.length(length) }, make);
  const word = (): string => spell(dice.rank(SQUAD.words));
  const paragraphs = Array.from({ length: passages }, (_, passage) => {
    const tokens = some(SQUAD.sentences, () => [...some(SQUAD.sentence, word), "."]).flat();
    const asked = (): string => (dice.uniform() < SQUAD.overlap ? tokens[dice.below(tokens.length)] : word());
    const qas = Array.from({ length: SQUAD.questionsAPassage }, (_, question) => {
      const first = dice.below(tokens.length);
      const text = tokens.slice(first, first + dice.length(SQUAD.answer)).join(" ");
      const start = tokens.slice(0, first).reduce((sum, token) => sum + token.length + 1, 0);
      return {
        id: `${passage}-${question}`,
        question: `${some(SQUAD.question, asked).join(" ")} ?`,
        answers: [{ text, answer_start: start }],
      };
    });
    return { context: tokens.join(" "), qas };
  });
  return { version: "1.1", data: [{ title: "Generated", paragraphs }] };
}
