import { findProtectedSpans } from "../text/protected-spans.js";
import { sentenceEnd, skipSpace } from "../text/sentences.js";

/** What stands for an end tag or an emoji while sentences are found. It counts as a space. */
const TRAILER = "\u0001";

/** Only a stop that something follows can end a sentence within a line. */
const INNER_STOP = /[.!?…。．｡！？]\s*\S/;

/** A line's sentences. No span is cut, and end tags and emoji stay with the sentence before them. */
export function* sentencesIn(line: string): Generator<string> {
  if (!INNER_STOP.test(line)) return yield line;
  const text = masked(line);
  for (let start = 0; start < line.length; ) {
    let end = sentenceEnd(text, skipSpace(text, start));
    const next = skipSpace(text, end);
    end = next === line.length ? next : end + text.slice(end, next).lastIndexOf(TRAILER) + 1;
    yield line.slice(start, end).trim();
    start = end;
  }
}

/** A text of the same length, in which tags and emoji are spaces, and placeholders and addresses are numbers. */
function masked(line: string): string {
  let [text, from] = ["", 0];
  for (const { kind, start, end } of findProtectedSpans(line)) {
    if (kind === "number") continue;
    const trails = kind === "emoji" || line.startsWith("</", start);
    text += line.slice(from, start) + (trails ? TRAILER : kind === "tag" ? " " : "0").repeat(end - start);
    from = end;
  }
  return (text + line.slice(from)).replace(/\s/g, " ");
}
