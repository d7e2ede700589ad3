// Questions in a CSV or TSV, a row each.

import { InputError, parseJson } from "../../io/input.js";
import type { Layout, Row } from "../../io/table.js";
import { answersOf, type GivenAnswer, type GivenQuestion } from "./records.js";

type Needed = "context" | "question";
type Optional = "answer" | "answers" | "start" | "id" | "title" | "impossible";

/** Case, spaces, dots and dashes in a heading do not count. */
export const QUESTION_TABLE: Layout<Needed, Optional> = {
  needed: {
    context: ["context", "passage", "paragraph", "contexts", "text", "document", "article", "story", "content"],
    question: ["question", "questions", "query", "question text"],
  },
  optional: {
    answer: ["answer", "answer text", "answers text", "gold answer", "correct answer", "ground truth", "span"],
    answers: ["answers"],
    start: ["answer start", "answers answer start", "answer offset", "start", "start index", "start char", "offset"],
    id: ["id", "question id", "qid"],
    title: ["title"],
    impossible: ["is impossible"],
  },
  remedy:
    "Give SQuAD's JSON, JSON Lines, or a table with the columns context, question and answer. To make questions from plain text, run dynctx prepare.",
};

const LIST_FORM = 'Write several answers as JSON, as in ["Oslo", "in Oslo"].';

export function* questionOfRow(row: Row<Needed, Optional>): Generator<GivenQuestion> {
  const { context, question, id, title } = row;
  yield { id: id || undefined, title: title || undefined, context, question, answers: answersIn(row) };
}

/** An empty cell says that there is no answer. */
function answersIn(row: Row<Needed, Optional>): GivenAnswer[] | undefined {
  if (/^(true|1)$/i.test(row.impossible ?? "")) return [];
  const cell = row.answer ?? row.answers;
  if (cell === undefined) return undefined;
  // What pandas writes for a list or a dictionary. An answer that only looks like one is in the context.
  const isLiteral = /^(\[\s*(["'{\]])|\{\s*["'])/.test(cell) && !row.context.includes(cell);
  const offsets = isLiteral ? row.start : row.start?.replace(/,(?=\d{3}\b)/g, ""); // a spreadsheet's thousands
  const starts = offsets?.match(/-?\d+(?:[.,]0+)?/g)?.map((start) => Number.parseInt(start, 10));
  if (row.start && !starts && !/^(\[\]|nan|none|null|n\/?a|-)$/i.test(row.start))
    throw new InputError("the answer's offset is not a number. Write it as in 17, or leave the cell empty.");
  return answersOf({ answers: isLiteral ? parseJson(asJson(cell), LIST_FORM) : cell, answer_start: starts });
}

const PYTHON_ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** Python's spelling of lists, dictionaries and NumPy's arrays, as in {'text': array(['Oslo'], dtype=object)}. */
function asJson(literal: string): string {
  const pieces = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|array\(|(?:,\s*dtype=[\w'<]+)?\)|(?<=['"\d])\s+(?=['"\d])/gs;
  return literal.replace(pieces, (piece) => {
    if (!/^['"]/.test(piece)) return piece.trim() ? "" : ","; // NumPy prints a list without commas
    const unescaped = piece
      .slice(1, -1)
      .replace(/\\(x[\da-f]{2}|u[\da-f]{4}|.)/gis, (_, code: string) =>
        code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (PYTHON_ESCAPES[code] ?? code),
      );
    return JSON.stringify(unescaped);
  });
}
