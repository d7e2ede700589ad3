// One question on one passage, as the model takes it and as people read it.

import type { Lexicon } from "../../data/cloze/lexicon.js";
import { ClozeSet } from "../../data/cloze/load.js";
import { candidateCount, type Passage } from "../../data/cloze/passage.js";
import type { Id } from "../../data/cloze/record.js";
import { BLANK } from "../../data/tokens.js";
import { type DynctxError, option } from "../../errors.js";
import { checkLimit, InputError } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import { optionError } from "../../options.js";
import { type GivenEntity, MarkedText, namesIn, spaced, type Token } from "../../text/marked-text.js";
import type { Span } from "../../text/words.js";
import { inTurns } from "../../turns.js";
import { spell, spellQuestion } from "../cloze/spelling.js";

export interface Query {
  /** It has one question, with at least one candidate. */
  readonly passage: Passage;
  readonly lexicon: Lexicon;
  readonly text: string;
  readonly question: string;
  /** The passage's sentences, with the place in `text` of each token between <bos> and <eos>. */
  readonly sentences: readonly (readonly Span[])[];
  /** Given entities that the text does not mention. */
  readonly absent: readonly string[];
}

const ASKING_WORDS = new Set(["who", "whom", "what", "where"]);

/** A text with its names marked. */
export interface NamedText {
  readonly text: string;
  readonly marked: MarkedText;
  /** By marker, those that the text mentions. */
  readonly names: Record<string, string>;
  readonly entities?: readonly GivenEntity[];
}

export async function findNames(
  text: string,
  entities?: readonly GivenEntity[],
  signal?: AbortSignal,
): Promise<NamedText> {
  checkLimit(text.length, LIMITS.textCharacters, "characters", "Split the text.");
  const marked = await inTurns(MarkedText.reading(text, entities, LIMITS.passageTokens), signal);
  return { text, marked, names: namesIn(marked.sentences, marked.names), entities };
}

export function queryOfText({ text, marked, names, entities }: NamedText, question: string): Query {
  if (Object.keys(names).length === 0) throw new InputError(whyNoName(marked, entities));
  const set = new ClozeSet();
  const passage = marked.sentences.map(({ tokens }) => spaced(tokens));
  set.add({ passage, names, questions: [{ question: withBlank(marked.markQuestion(question)) }] }, "the question");
  const found = new Set(Object.values(names));
  return {
    passage: set.passages[0],
    lexicon: set.lexicon,
    text,
    question,
    sentences: marked.sentences.map(({ tokens }) => tokens),
    absent: entities ? marked.names.filter((name) => !found.has(name)) : [],
  };
}

function whyNoName({ sentences }: MarkedText, entities?: readonly GivenEntity[]): string {
  if (sentences.length === 0) return "the text is empty.";
  if (entities) return "the text mentions none of the given entities. Spell them as it does.";
  return `no name was found in the text. Names are found by their capitals, in English; for other text, give them with ${option("entities")}.`;
}

/** Without a blank, the first word that asks stands for it. Questions in training have no final stop. */
function withBlank(tokens: readonly Token[]): string {
  const words = tokens.map(({ text }) => text);
  if (/^[.?。？]$/.test(words.at(-1) ?? "")) words.pop();
  const asking = words.includes(BLANK) ? -1 : words.findIndex((word) => ASKING_WORDS.has(word));
  if (asking >= 0) words[asking] = BLANK;
  const blanks = words.filter((word) => word === BLANK).length;
  if (blanks === 1) return words.join(" ");
  throw new InputError(
    `the question has ${blanks === 0 ? "no" : "more than one"} blank. Write [X] once, where the answer goes.`,
  );
}

/** A set's question, or its first, with entities written as their names where it has those. */
export function queryOfSet({ passages, lexicon, name }: ClozeSet, id?: Id): Query {
  for (const whole of passages) {
    const asked = whole.questions.find((question) =>
      id === undefined ? question.place === 0 : `${question.id}` === `${id}`,
    );
    if (!asked) continue;
    if (candidateCount(whole, asked) === 0)
      throw optionError("id", `question "${asked.id}" has no candidate in its passage. Choose another.`);
    const passage = { ...whole, ...asked.labels, questions: [asked] };
    let text = "";
    const sentences = Array.from(passage.sentenceOffsets.subarray(1), (end, at) =>
      Array.from(passage.tokens.subarray(passage.sentenceOffsets[at] + 1, end - 1), (token) => {
        const start = text.length;
        text += `${spell(token, passage, lexicon)} `;
        return { start, end: text.length - 1 };
      }),
    );
    const question = spellQuestion(asked, passage, lexicon);
    return { passage, lexicon, text, question, sentences, absent: [] };
  }
  throw noSuchQuestion(name, id);
}

export function noSuchQuestion(data: string, id?: Id): DynctxError {
  return optionError(
    "id",
    `${data} has no question${id === undefined ? "" : ` "${id}"`}. dynctx answer prints the ids.`,
  );
}
