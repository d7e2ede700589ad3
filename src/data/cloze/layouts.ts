// The ways in which the field writes questions down. Each turns the lines that are not blank into records.

import { basename } from "node:path";
import type { Member } from "../../io/archives.js";
import { checkLimit, InputError, located, parseJson } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import { forEachLine } from "../../io/lines.js";
import { QUESTION_FILE } from "../../io/splits.js";
import { BLANK, fold, isMarker, marker } from "../tokens.js";
import { type ClozeRecord, parseRecord, RECORD_FORM } from "./record.js";

/** `line` is where the record starts. */
type Emit = (record: ClozeRecord, line: number) => void;

interface Layout {
  take(text: string, line: number): void;
  /** Called after the last line. */
  end?(): void;
}

const HAS_BLANK = new RegExp(BLANK, "i");

/** Tells the file's layout by its first line, and adds the file and line to any InputError of `emit`. */
export async function forEachRecord({ path, read }: Member, emit: Emit): Promise<void> {
  let layout: Layout | undefined;
  let last = 0;
  const visit = (text: string, line: number): void => {
    layout ??= layoutOf(text, path, emit);
    last = line;
    layout.take(text, line);
  };
  await forEachLine(path, visit, read());
  try {
    if (!layout && QUESTION_FILE.test(path)) throw new InputError(`the file is empty. ${QUESTION_FORM}`);
    layout?.end?.();
  } catch (error) {
    throw located("INVALID_DATA", last > 0 ? `${path}:${last}` : path, error);
  }
}

function layoutOf(first: string, path: string, emit: Emit): Layout {
  if (QUESTION_FILE.test(path) || /^https?:\/\/\S+$/i.test(first)) {
    return questionFile(basename(path).replace(QUESTION_FILE, ""), emit);
  }
  if (/^(\{|\[\s*(\{|$))/.test(first)) {
    return { take: (text, line) => emit(parseRecord(parseJson(text, RECORD_FORM)), line) };
  }
  if (HAS_BLANK.test(first)) return stanford(emit);
  if (/^1\s/.test(first)) return childrensBookTest(emit);
  const known =
    "JSON Lines, SQuAD's JSON, a table of context and question, a .question file, the Stanford layout or the Children's Book Test";
  throw new InputError(`this line does not start ${known}. To make questions from plain text, run dynctx prepare.`);
}

const QUESTION_FORM = "A .question file has a line each for the URL, passage, question and answer, and then the names.";

function questionFile(id: string, emit: Emit): Layout {
  const lines: string[] = [];
  // Without a prototype V8 keeps a hash table, where it would make a hidden class for each file's markers.
  const names: Record<string, string> = Object.create(null);
  let count = 0;
  return {
    take(text) {
      if (lines.length < 4) {
        if (lines.length === 2) checkQuestion(text, QUESTION_FORM);
        if (lines.length === 3) checkAnswer(text, QUESTION_FORM);
        lines.push(text);
        return;
      }
      const colon = text.indexOf(":");
      if (colon < 0 || !/^@entity/i.test(text)) throw new InputError("expected a name, as in @entity7:Paris.");
      checkLimit(++count, LIMITS.passageEntities, "names", "Split the passage.");
      names[text.slice(0, colon)] = text.slice(colon + 1).trim();
    },
    end() {
      const [, passage, question, answer] = lines;
      if (!answer) throw new InputError(`the file ends too soon. ${QUESTION_FORM}`);
      emit({ passage, names, questions: [{ id, question, answer }] }, 1);
    },
  };
}

const STANFORD_FORM = "The Stanford layout has a line each for the question, the answer and the passage.";

function stanford(emit: Emit): Layout {
  let lines: string[] = [];
  let start = 0;
  return {
    take(text, line) {
      if (lines.length === 0) {
        checkQuestion(text, STANFORD_FORM);
        start = line;
      }
      if (lines.length === 1) checkAnswer(text, STANFORD_FORM);
      if (lines.push(text) < 3) return;
      const [question, answer, passage] = lines;
      lines = [];
      emit({ passage, questions: [{ question, answer }] }, start);
    },
    end() {
      if (lines.length > 0) throw new InputError(`the file ends inside a question. ${STANFORD_FORM}`);
    },
  };
}

function checkQuestion(text: string, form: string): void {
  if (!HAS_BLANK.test(text)) throw new InputError(`expected a question with ${BLANK}. ${form}`);
}

function checkAnswer(text: string, form: string): void {
  if (!isMarker(fold(text))) throw new InputError(`expected an answer, such as @entity7. ${form}`);
}

const BOOK_FORM =
  "The Children's Book Test numbers a passage's lines from 1. The last has XXXXX, then the answer and the candidates, after tabs.";

function childrensBookTest(emit: Emit): Layout {
  let sentences: string[] = [];
  let start = 0;
  return {
    take(text, line) {
      const number = `${sentences.length + 1}`;
      if (text.split(/\s/, 1)[0] !== number) throw new InputError(`expected line number ${number}. ${BOOK_FORM}`);
      checkLimit(sentences.length, LIMITS.passageTokens, "lines in a passage", BOOK_FORM);
      if (sentences.length === 0) start = line;
      const sentence = text.slice(number.length).trimStart();
      if (!sentence.includes("XXXXX") || !sentence.includes("\t")) {
        sentences.push(sentence);
        return;
      }
      const [question, answer, candidates] = sentence.split(/\t+/);
      if (!candidates) throw new InputError(`the answer or the candidates are missing. ${BOOK_FORM}`);
      emit(bookRecord(sentences, question, answer.trim(), candidates.split("|")), start);
      sentences = [];
    },
    end() {
      if (sentences.length > 0) throw new InputError(`the file ends inside a passage. ${BOOK_FORM}`);
    },
  };
}

/** The candidates become the entities, wherever they stand and whatever their case. */
function bookRecord(sentences: readonly string[], question: string, answer: string, listed: string[]): ClozeRecord {
  const markers = new Map<string, string>();
  const names: Record<string, string> = {};
  for (const name of listed.map((candidate) => candidate.trim())) {
    if (!name || markers.has(fold(name))) continue;
    names[marker(markers.size)] = name;
    markers.set(fold(name), marker(markers.size));
  }
  const mark = (text: string): string =>
    fold(text)
      .split(/\s+/)
      .map((word) => markers.get(word) ?? word)
      .join(" ");
  const asked = { question: mark(question.replace("XXXXX", ` ${BLANK} `)), answer: mark(answer) };
  return { passage: sentences.map(mark), names, questions: [asked] };
}
