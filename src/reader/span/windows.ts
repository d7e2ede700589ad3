// A batch's memory grows with its contexts, so training cuts a long one into the passages that answering would read.

import type { SpanPassage, SpanQuestion } from "../../data/questions/load.js";
import { inTurns, type Pausable } from "../../turns.js";
import { cutPassages } from "../search/passages.js";
import { tokenize } from "./tokens.js";
import { WordList } from "./words.js";

/** The longest context that stays whole. */
const MOST = { tokens: 1024, characters: 16_384 };
/** How far a window is stretched for an answer that runs past its end. The rest of the answer is dropped. */
const STRETCH = 512;

/** Each question goes to the window of its first answer. The other windows stay in the article, without it. */
export function inWindows(passages: readonly SpanPassage[]): Promise<SpanPassage[]> {
  return inTurns(cutAll(passages));
}

function* cutAll(passages: readonly SpanPassage[]): Pausable<SpanPassage[]> {
  const [parts, words]: [SpanPassage[][], WordList] = [[], new WordList([])];
  for (const passage of passages) {
    const { context } = passage;
    const isLong =
      context.length > MOST.characters ||
      (context.length > MOST.tokens && tokenize(context, words).words.length > MOST.tokens);
    parts.push(isLong ? yield* windowsOf(passage) : [passage]);
    yield;
  }
  return parts.flat();
}

function* windowsOf({ context, article, questions }: SpanPassage): Pausable<SpanPassage[]> {
  const windows: { start: number; end: number; reach: number; questions: SpanQuestion[] }[] = [];
  for (const { start, end } of cutPassages(context)) {
    windows.push({ start, end, reach: end, questions: [] });
    yield;
  }
  for (const question of questions) {
    const [answer] = question.answers;
    // No window answers a question that has no answer.
    const window = answer ? windows.findLast(({ start }) => start <= answer.start) : undefined;
    const own = window ?? windows[question.place % windows.length];
    if (answer) own.reach = Math.max(own.reach, Math.min(answer.start + answer.text.length, own.end + STRETCH));
    own.questions.push({ ...question, answers: answer ? [{ ...answer, start: answer.start - own.start }] : [] });
    yield;
  }
  return windows.map(({ start, reach, questions }) => ({ context: context.slice(start, reach), article, questions }));
}
