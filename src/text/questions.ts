// Makes fill-in-the-blank questions from a document.

import type { ClozeRecord, QuestionRecord } from "../data/cloze/record.js";
import { BLANK } from "../data/tokens.js";
import { checkLimit } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import type { Pausable } from "../turns.js";
import type { TextDocument } from "./documents.js";
import { MarkedText, namesIn, type Sentence, sentencesOf, spaced, type Token } from "./marked-text.js";
import { sentenceAround } from "./sentences.js";

/** A text without a summary is cut into passages of about CNN QA's mean length. */
const PASSAGE_TOKENS = 750;
/** A longer text is marked a part at a time, since its words take a hundred times its size. */
const PART_CHARACTERS = 1 << 20;
/** The sentences that stay between two that are taken out. */
const GAP = 4;
const TAKEN_TOKENS = { from: 5, to: 60 };

/** One record if the document has a summary, and otherwise one for each stretch of it. None lacks questions. */
export function* recordsOf({
  id,
  text,
  summary,
  entities,
}: TextDocument & { readonly id: string }): Pausable<ClozeRecord[]> {
  const lines = [summary ?? []].flat().join("\n");
  checkLimit(text.length, LIMITS.textCharacters, "characters in a text", "Split it.");
  checkLimit(lines.length, LIMITS.sentenceCharacters, "characters in a summary", "Shorten it.");
  const records: ClozeRecord[] = [];
  if (/\S/.test(lines)) {
    const marked = yield* MarkedText.reading(text, entities, LIMITS.passageTokens);
    records.push(record(id, marked.sentences, yield* highlightsIn(lines, marked), marked.names));
  } else {
    for (const part of partsOf(text)) {
      yield;
      if (!entities && !/\p{Lu}/u.test(part)) continue; // no name can be found
      const marked = yield* MarkedText.reading(part, entities, Number.POSITIVE_INFINITY);
      for (const stretch of stretchesOf(marked.sentences)) {
        const { kept, taken } = takeOut(stretch);
        records.push(record(`${id}-${records.length}`, kept, taken, marked.names));
        yield;
      }
    }
  }
  return records.filter(({ questions }) => questions.length > 0);
}

/** In a summary, each line stands alone. */
function* highlightsIn(summary: string, marked: MarkedText): Pausable<Token[][]> {
  const highlights: Token[][] = [];
  for (const item of summary.split("\n")) {
    const line = item.replace(/^\s*[-*•]\s/, "");
    for (const words of sentencesOf(line)) {
      highlights.push(marked.markQuestion(line.slice(words[0].start, words.at(-1)?.end)));
      yield;
    }
  }
  return highlights;
}

function* partsOf(text: string): Generator<string> {
  let start = 0;
  while (text.length - start > 1.5 * PART_CHARACTERS) {
    const near = start + PART_CHARACTERS;
    const { end } = sentenceAround(text, { start: near, end: near });
    yield text.slice(start, end);
    start = end;
  }
  yield text.slice(start);
}

/** Of about equal lengths. */
function stretchesOf(sentences: readonly Sentence[]): Sentence[][] {
  const total = countTokens(sentences);
  const length = total / Math.max(1, Math.round(total / PASSAGE_TOKENS));
  const stretches: Sentence[][] = [];
  let before = 0;
  for (const sentence of sentences) {
    if (before >= stretches.length * length) stretches.push([]);
    stretches[stretches.length - 1].push(sentence);
    before += sentence.tokens.length;
  }
  return stretches;
}

/** Takes sentences that name someone whom an earlier one that stays has named. */
function takeOut(sentences: readonly Sentence[]): { kept: Sentence[]; taken: (readonly Token[])[] } {
  const kept: Sentence[] = [];
  const taken: (readonly Token[])[] = [];
  const named = new Set<number | undefined>();
  let due = 0;
  for (const sentence of sentences) {
    const { tokens } = sentence;
    const fits = tokens.length >= TAKEN_TOKENS.from && tokens.length <= TAKEN_TOKENS.to;
    if (kept.length >= due && fits && tokens.some(({ entity }) => named.has(entity))) {
      taken.push(tokens);
      due = kept.length + GAP;
    } else {
      kept.push(sentence);
      for (const { entity } of tokens) if (entity !== undefined) named.add(entity);
    }
  }
  return { kept, taken };
}

function record(
  id: string,
  sentences: readonly Sentence[],
  asked: readonly (readonly Token[])[],
  allNames: readonly string[],
): ClozeRecord {
  const names = namesIn(sentences, allNames);
  const entities = Object.keys(names).length;
  const remedy = "Split the text, or leave its summary out.";
  checkLimit(countTokens(sentences), LIMITS.passageTokens, "tokens in a passage", remedy);
  checkLimit(entities, LIMITS.passageEntities, "entities in a passage", remedy);
  let mentions = 0;
  for (const { tokens } of sentences) for (const { entity } of tokens) if (entity !== undefined) mentions++;
  const most = entities < 2 ? 0 : Math.min(LIMITS.passageQuestions, LIMITS.questionsTimesMentions / mentions);

  const questions: QuestionRecord[] = [];
  for (const question of blanked(asked, names)) {
    if (questions.length + 1 > most) break;
    questions.push({ id: `${id}-${questions.length}`, ...question });
  }
  return { id, passage: sentences.map(({ tokens }) => spaced(tokens)), questions, names };
}

/** A question for each of the passage's entities that a sentence names once. As in CNN QA, it has no full stop. */
function* blanked(asked: readonly (readonly Token[])[], names: Record<string, string>): Generator<QuestionRecord> {
  for (const tokens of asked) {
    const words = tokens.map(({ text }) => text);
    if (words.at(-1) === ".") words.pop();
    if (words.length < 2 || words.includes(BLANK)) continue;
    for (const [at, word] of words.entries()) {
      if (!Object.hasOwn(names, word) || words.indexOf(word) !== words.lastIndexOf(word)) continue;
      yield { question: words.with(at, BLANK).join(" "), answer: word };
    }
  }
}

function countTokens(sentences: readonly Sentence[]): number {
  return sentences.reduce((sum, { tokens }) => sum + tokens.length, 0);
}
