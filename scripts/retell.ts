// Books have no summaries, and a sentence that is taken out shares few words with what remains. People ask about what
// a text says, so these questions retell its sentences, as loosely as a summary does.

import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { ClozeRecord, QuestionRecord } from "../src/index.js";

const [TAKEN_A_PASSAGE, RETOLD_A_PASSAGE] = [3, 8];
/** The chances that a retelling borrows from a second sentence, and that it swaps its halves as a passive does. */
const CHANCE = { second: 0.15, swap: 0.45 };
/** Each retelling leaves out, and replaces, up to this share of its words. */
const MOST = { leftOut: 0.6, replaced: 0.7 };
const REACH = 9;

const generator = xoroshiro128plus(1);
generator.jump();
const uniform = (): number => uniformFloat32(generator);
const below = (limit: number): number => Math.floor(limit * uniform());
const oneOf = <Item>(items: readonly Item[]): Item => items[below(items.length)];
const isEntity = (token: string): boolean => token.startsWith("@entity");

/** Keeps a few of each record's questions, and adds retold ones. */
export function withRetellings(records: readonly ClozeRecord[]): ClozeRecord[] {
  const passages = records.map(({ passage }) => [passage].flat().map((sentence) => sentence.split(" ")));
  const words = passages.flat(2).filter((token) => /^\p{L}/u.test(token));
  return records.map((record, at) => {
    const retold = Array.from({ length: RETOLD_A_PASSAGE }, () => retell(passages[at], words));
    return { ...record, questions: [...record.questions.slice(0, TAKEN_A_PASSAGE), ...retold.flat()] };
  });
}

function retell(sentences: readonly string[][], anyWords: readonly string[]): QuestionRecord[] {
  const answer = oneOf(sentences.flat().filter(isEntity));
  const place = oneOf(sentences.flatMap((tokens, at) => (tokens.includes(answer) ? at : [])));
  const sentence = sentences[place];
  const at = sentence.indexOf(answer);
  let [before, after] = [
    sentence.slice(Math.max(0, at - below(REACH)), at),
    sentence.slice(at + 1, at + 3 + below(REACH)),
  ];
  if (uniform() < CHANCE.second) {
    // As when the next sentence goes on with a pronoun.
    const other = sentences[place + oneOf([-1, 1, 1])] ?? sentence;
    const start = below(Math.max(1, other.length - REACH));
    [before, after] = [before.slice(-1), other.slice(start, start + REACH)];
  }
  if (uniform() < CHANCE.swap) [before, after] = [after, before];

  const [leftOut, replaced] = [MOST.leftOut * uniform(), MOST.replaced * uniform()];
  const ownWords = sentences.flat();
  const loosely = (tokens: readonly string[]): string[] =>
    tokens
      .filter((token) => /[\p{L}\p{N},]/u.test(token) && uniform() >= leftOut)
      .map((token) => (uniform() < replaced ? oneOf(oneOf([anyWords, ownWords])) : token))
      .filter((token) => token !== answer);
  const tokens = [...loosely(before), "@placeholder", ...loosely(after)];
  return tokens.length > 3 ? [{ question: tokens.join(" "), answer }] : [];
}
