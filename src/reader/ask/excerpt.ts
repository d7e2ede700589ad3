import { asProse, withMarks } from "../../text/prose.js";
import type { Span } from "../../text/words.js";
import { SearchDocument } from "../search/document.js";
import type { Evidence } from "./reply.js";

export interface Piece extends Span {
  readonly document: SearchDocument;
}

const GAP = "\n\n";

/** Pieces of documents as one text, for the readers that take a single passage. */
export class Excerpt {
  readonly text: string;
  private readonly written: string;
  /** Each knows where it starts in `text`. */
  private readonly pieces: (Piece & { readonly offset: number })[] = [];

  static ofAll(document: SearchDocument): Excerpt {
    return new Excerpt([{ document, start: 0, end: document.text.length }]);
  }

  static ofText(text: string): Excerpt {
    return Excerpt.ofAll(new SearchDocument(text));
  }

  static inProse(pieces: readonly Piece[]): Excerpt {
    return new Excerpt(pieces, asProse);
  }

  /** It puts them in the documents' order, and joins those that overlap. `read` must keep a text's length. */
  constructor(pieces: readonly Piece[], read = (text: string): string => text) {
    for (const { document, start, end } of pieces.toSorted(
      (a, b) => a.document.index - b.document.index || a.start - b.start,
    )) {
      const last = this.pieces.at(-1);
      if (last?.document === document && start <= last.end) {
        this.pieces[this.pieces.length - 1] = { ...last, end: Math.max(end, last.end) };
      } else
        this.pieces.push({ document, start, end, offset: last ? last.offset + last.end - last.start + GAP.length : 0 });
    }
    const texts = this.pieces.map(({ document, start, end }) => document.text.slice(start, end));
    [this.written, this.text] = [texts.join(GAP), texts.map(read).join(GAP)];
  }

  /** Whether offsets into `text` are those of the one document. */
  get isWhole(): boolean {
    return this.pieces.length === 1 && this.pieces[0].start === 0;
  }

  /** A sentence of `text` and mentions in it, as they stand in their document. */
  restore(sentence: Span, mentions: readonly Span[]): Omit<Evidence, "attention" | "match" | "stateShare"> {
    const { document, offset, ...piece } =
      this.pieces.findLast((one) => one.offset <= mentions[0].start) ?? this.pieces[0];
    const moved = ({ start, end }: Span): Span => ({
      start: Math.max(start - offset, 0) + piece.start,
      end: Math.min(end - offset + piece.start, piece.end),
    });
    const { start, end } = moved(withMarks(this.written, this.text, sentence));
    return {
      text: document.text.slice(start, end),
      ...document.placeOf(start, end),
      mentions: mentions.map(moved).filter((mention) => mention.start < mention.end),
    };
  }
}
