// One question on plain text, with a reader of either kind.

import type { ClozeSet } from "../../data/cloze/load.js";
import type { Id } from "../../data/cloze/record.js";
import { askedIn, type SpanSet } from "../../data/questions/load.js";
import { throwIfAborted } from "../../errors.js";
import { checkLimit, InputError, located } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import { mismatch } from "../../options.js";
import { Gate } from "../../serving/gate.js";
import type { ReaderModel } from "../model.js";
import { PreparedText, prepared, type SearchSource } from "../search/prepared-text.js";
import { PassageReader } from "../span/reading.js";
import { matchOf } from "../span/scoring.js";
import { Excerpt } from "./excerpt.js";
import { replyWithName } from "./names.js";
import { findNames, noSuchQuestion, queryOfSet, queryOfText } from "./query.js";
import type { AskOptions, Reply } from "./reply.js";
import { replyWithSpan } from "./spans.js";

/** A call weighs about its text's characters. Four long ones are under way at once, or some dozens of short ones. */
const WEIGHT = { least: 1 << 10, prepared: 1 << 13, most: 1 << 14, all: 1 << 16 };

const PASSAGES_EXCERPTED = 8;

const gates = new WeakMap<ReaderModel, Gate>();

export async function askText(
  model: ReaderModel,
  text: SearchSource,
  question: string,
  options: AskOptions,
): Promise<Reply> {
  const gate = gates.get(model) ?? new Gate(WEIGHT.all);
  gates.set(model, gate);
  try {
    if (typeof question !== "string") throw new InputError(`the question: ${mismatch("a string", question)}.`);
    if (!/[\p{L}\p{N}_]/u.test(question)) throw new InputError("the question is empty. Write what you want to know.");
    checkLimit(question.length, LIMITS.sentenceCharacters, "characters in a question", "Shorten it.");
    return await gate.pass(weightOf(text), () => reply(model, text, question, options), options.signal);
  } catch (error) {
    throw located("INVALID_DATA", "Cannot answer", error);
  }
}

function weightOf(text: SearchSource): number {
  if (typeof text === "string") return Math.min(WEIGHT.least + text.length, WEIGHT.most);
  return text instanceof PreparedText ? WEIGHT.prepared : WEIGHT.most;
}

async function reply(model: ReaderModel, source: SearchSource, question: string, options: AskOptions): Promise<Reply> {
  const { entities, signal } = options;
  const reader = PassageReader.of(model);
  if (reader) return replyWithSpan(reader, await prepared(source, signal), question, options);
  const text = typeof source === "string" ? source : await prepared(source, signal);
  const excerpt = excerptOf(text, question);
  const query = queryOfText(await findNames(excerpt.text, entities, signal), question);
  const replied = await replyWithName(model, query, excerpt, options);
  throwIfAborted(signal);
  return typeof text === "string" ? replied : { ...replied, skipped: Object.fromEntries(text.skipped) };
}

/** A reader of names takes one text whole, and the best passages of several. */
function excerptOf(text: string | PreparedText, question: string): Excerpt {
  if (typeof text === "string") return Excerpt.ofText(text);
  if (text.documents.length === 1) return Excerpt.ofAll(text.documents[0]);
  return new Excerpt(text.search(question, PASSAGES_EXCERPTED).map(({ passage }) => passage));
}

/** A set's question, or its first. */
export function askCloze(model: ReaderModel, set: ClozeSet, id: Id | undefined, options: AskOptions): Promise<Reply> {
  const query = queryOfSet(set, id);
  return replyWithName(model, query, Excerpt.ofText(query.text), options);
}

export async function askSpan(
  model: ReaderModel,
  set: SpanSet,
  id: Id | undefined,
  options: AskOptions,
): Promise<Reply> {
  const asked = askedIn(set).find((one) => id === undefined || `${one.id}` === `${id}`);
  if (!asked) throw noSuchQuestion(set.name, id);
  const replied = await askText(model, asked.context, asked.question, options);
  // An answer that matches any right one, as `answer` judges it, is the one expected.
  const right = asked.answers.map(({ text }) => text);
  const isMet = right.length > 0 && matchOf(replied.answer, right).exact === 1;
  return { ...replied, expected: isMet ? replied.answer : (right.at(0) ?? null) };
}
