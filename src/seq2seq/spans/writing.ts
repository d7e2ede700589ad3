// Words and spans as text, with spaces where the language has them.

import { UNSPACED } from "../../data/scripts.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import type { Part, Placed } from "./nesting.js";

const NO_SPACE_AROUND = `${UNSPACED}\\u3000-\\u303f\\uff00-\\uffef`;
const NO_SPACE_AFTER = new RegExp(`[${NO_SPACE_AROUND}\\s([“‘'’¿¡]$`, "u");
const STARTS_SPACED_WORD = new RegExp(`^(?![${NO_SPACE_AROUND}])[\\p{L}\\p{N}]`, "u");

/** `source` is the sentence that the spans come from. */
export function written(parts: readonly Part[], source: string, target: Tokenizer): string {
  const pieces = piecesOf(parts, target);
  if (target.name === "space") {
    return pieces.flatMap((piece) => (typeof piece === "string" ? piece.trim() || [] : piece.span.text)).join(" ");
  }
  // Tags that belong to what follows wait for the space before that.
  let [text, waiting, last, isSpaceDue] = ["", "", "", false];
  const append = (piece: string, isSpaced: boolean): void => {
    const digitsWouldJoin = /\d$/.test(last) && /^\d/.test(piece) && text.endsWith(last) && !waiting;
    text += (last && (isSpaced || isSpaceDue || digitsWouldJoin) ? " " : "") + waiting + piece;
    [waiting, last, isSpaceDue] = ["", piece, false];
  };
  let wasGuessed = false;
  for (const piece of pieces) {
    if (typeof piece === "string") {
      const words = piece.replace(/^ | $/g, "");
      if (words) append(words, piece.startsWith(" ") || (wasGuessed && STARTS_SPACED_WORD.test(words)));
      isSpaceDue ||= piece.endsWith(" ");
      wasGuessed &&= !words;
    } else if (!piece.span.isTag) {
      append(piece.span.text, piece.isSpaced ?? !NO_SPACE_AFTER.test(last.slice(-2)));
      wasGuessed = piece.isSpaced === undefined;
    } else if (waiting || !followsItsWord(piece, source)) waiting += piece.span.text;
    else text += piece.span.text;
  }
  return text + waiting;
}

/** The translations of a line's sentences as one line. */
export function joined(sentences: readonly string[], target: Tokenizer): string {
  let [line, last] = ["", ""];
  for (const sentence of sentences.filter(Boolean)) {
    const isUnspaced = target.name !== "space" && /[。！？」』）]$/.test(last);
    line += (line && !isUnspaced ? " " : "") + sentence;
    last = sentence.replace(/<[^<>]*>/g, "");
  }
  return line;
}

function piecesOf(parts: readonly Part[], target: Tokenizer): (string | Placed)[] {
  const pieces: (string | Placed)[] = [];
  const rows: number[] = [];
  for (const part of parts) {
    if (typeof part === "number") rows.push(part);
    else pieces.push(target.write(rows.splice(0)), part);
  }
  return [...pieces, target.write(rows)];
}

function followsItsWord({ span }: Placed, source: string): boolean {
  return span.text.startsWith("</") || (span.role === "mark" && /\s/.test(source.charAt(span.end)));
}
