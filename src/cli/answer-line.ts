import type { Answer, DetailedAnswer } from "../index.js";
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
  const verdict = correct === null ? "" : correct ? "right" : "wrong";
  const expectedName = candidates.find(({ entity }) => entity === expected)?.name ?? "";
  return [...[...cells, "", ""].slice(0, 4), verdict, expected ?? "", cell(expectedName), cell(question)].join("\t");
}
