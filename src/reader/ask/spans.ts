// The reply of a reader that answers with any stretch of a text, or with nothing.

import { InputError } from "../../io/input.js";
import { asProse, withMarks, writtenOut } from "../../text/prose.js";
import { sentenceAround } from "../../text/sentences.js";
import type { Span } from "../../text/words.js";
import type { PreparedText, RankedPassage, TextPassage } from "../search/prepared-text.js";
import {
  type Finding,
  type Found,
  findingOf,
  isAnswered,
  type Mention,
  MOST_PASSAGES,
  worthReading,
} from "../span/finding.js";
import { familiarityWith } from "../span/language.js";
import { type PassageReader, read } from "../span/reading.js";
import { BLANK_ROW } from "../span/words.js";
import { type AskOptions, type Evidence, placed, type RankedName, type Reply } from "./reply.js";

const asRead = new WeakMap<TextPassage, TextPassage>();

export async function replyWithSpan(
  reader: PassageReader,
  text: PreparedText,
  question: string,
  options: AskOptions,
): Promise<Reply> {
  const { entities, top, threshold, states, signal } = options;
  const asked = reader.wordsOf(question);
  const blanks = asked.filter(({ row }) => row === BLANK_ROW).length;
  if (blanks > 1) throw new InputError("the question has more than one blank. Write [X] once, where the answer goes.");
  const mentioning = text.search(question, MOST_PASSAGES, entities?.flat().join(" "));
  const ranked = mentioning.length > 0 ? mentioning : text.search(question, 1);
  const [finding] = await read(
    [reader],
    [{ question, passages: worthReading(ranked).map(inProse) }],
    findingOf,
    signal,
  );
  const { readings, shares, unknownLanguage } = finding;
  if (readings.length === 0) throw new InputError("the text is empty.");

  const named =
    (entities || blanks > 0) &&
    (await (
      await import("./named-spans.js")
    ).weighNames(reader.model, text, finding, blanks > 0 ? question : undefined, options));
  const { names = [], others = finding.candidates, absent = [] } = named || {};
  // In a language that it does not know it can still match words, but not tell whether they answer.
  const onlyChooses = unknownLanguage && entities !== undefined;
  const answered = onlyChooses ? 1 : 1 - finding.noAnswer;
  const candidates = [...names, ...rankedSpans(others.slice(0, top))]
    .sort((a, b) => b.probability - a.probability)
    .slice(0, top)
    .map((one) => ({
      ...one,
      probability: one.probability * answered,
      ...(states && { sentences: one.sentences.map((sentence) => ({ ...sentence, state: null })) }),
    }));
  const judged: Finding = onlyChooses ? { ...finding, noAnswer: 0, unknownLanguage: false } : finding;
  return {
    question,
    answer: isAnswered(judged, candidates[0].probability, threshold) ? candidates[0].name : null,
    noAnswer: onlyChooses ? null : finding.noAnswer,
    expected: null,
    candidates,
    passages: readings
      .map(({ passage: { document, start, end } }, at) => ({
        text: document.text.slice(start, end),
        probability: shares[at] * answered,
        ...document.placeOf(start, end),
      }))
      .sort((a, b) => b.probability - a.probability),
    attended: null,
    absent,
    ...familiarityWith([asked, ...readings.map(({ tokens }) => tokens.words)]),
    unknownLanguage,
    skipped: Object.fromEntries(text.skipped),
  };
}

/** A passage keeps one object, by which a reader remembers its tokens. */
function inProse({ passage, score }: RankedPassage): RankedPassage {
  const read = asRead.get(passage) ?? { ...passage, text: asProse(passage.text) };
  asRead.set(passage, read);
  return { passage: read, score };
}

/** Each of a candidate's sentences has the best of its mentions there. */
function rankedSpans(candidates: readonly Found[]): RankedName[] {
  // Rivals mostly share a sentence, and finding one takes longer than all the rest.
  const known: Omit<Mention, "share">[] = [];
  const sentenceOf = ({ reading, start, end }: Mention): Span =>
    known.find((one) => one.reading === reading && one.start <= start && end <= one.end) ??
    known[known.push({ reading, ...sentenceAround(reading.passage.text, { start, end }) }) - 1];
  return candidates.map(({ name, share, mentions }) => {
    const sentences: Evidence[] = [];
    for (const mention of mentions) {
      const { text: prose, document, start: offset } = mention.reading.passage;
      const [start, end] = [offset + mention.start, offset + mention.end];
      if (sentences.some((one) => one.document === document.index && one.start < end && start < one.end)) continue;
      const text = document.text.slice(offset, offset + prose.length);
      const around = withMarks(text, prose, sentenceOf(mention));
      const place = document.placeOf(offset + around.start, offset + around.end);
      const weights = { attention: null, match: null, stateShare: null };
      sentences.push({ text: text.slice(around.start, around.end), ...place, mentions: [{ start, end }], ...weights });
    }
    return placed(writtenOut(name), share, sentences);
  });
}
