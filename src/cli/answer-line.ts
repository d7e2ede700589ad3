import type { Answer, DetailedAnswer, DetailedSpanAnswer, SpanAnswer } from "../index.js";
import { oneLine, tsvCell } from "../io/cells.js";
import { percent } from "../report/markup.js";

const cell = (text: string): string => tsvCell(oneLine(text));

/** Cells between tabs. With details, every line has all of them. */
export function answerLine(answer: Answer | DetailedAnswer): string {
  const [best] = answer.candidates;
  const name = best?.name === undefined ? [] : [cell(best.name)];
  const cells = [cell(`${answer.id}`), ...(best ? [best.entity, percent(best.probability), ...name] : ["(none)"])];
  if (!("question" in answer)) return cells.join("\t");
  const { correct, expected, candidates, question } = answer;
  const verdict = verdictOf(correct);
  const expectedName = candidates.find(({ entity }) => entity === expected)?.name ?? "";
  return [...[...cells, "", ""].slice(0, 4), verdict, expected ?? "", cell(expectedName), cell(question)].join("\t");
}

/** The id, the answer and its probability, or that of none. With details: the verdict, the right answers and the question. */
export function spanAnswerLine(answered: SpanAnswer | DetailedSpanAnswer): string {
  const { id, answer, noAnswer, candidates } = answered;
  const chosen = answer === null ? ["(none)", percent(noAnswer)] : [cell(answer), percent(candidates[0].probability)];
  const cells = [cell(`${id}`), ...chosen];
  if (!("question" in answered)) return cells.join("\t");
  const { correct, expected, question } = answered;
  const right = expected?.length === 0 ? "(none)" : cell(expected?.join(" | ") ?? "");
  return [...cells, verdictOf(correct), right, cell(question)].join("\t");
}

function verdictOf(correct: boolean | null): string {
  return correct === null ? "" : correct ? "right" : "wrong";
}
