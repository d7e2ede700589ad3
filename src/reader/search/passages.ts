// Cuts a text into passages like the paragraphs of Wikipedia, on which readers are trained.

import { backOverSpace, isSpace, sentenceEnd, skipSpace } from "../../text/sentences.js";
import type { Span } from "../../text/words.js";
import { isUnspaced } from "./terms.js";

/** In words, as `measure` counts them. */
const SIZE = {
  /** Too little to read alone, even beside a long paragraph. */
  scrap: 20,
  short: 60,
  /** What the parts of a long paragraph aim at. */
  part: 160,
  joined: 250,
  whole: 400,
};
/** A line of more characters was not wrapped, so a stop at its end also ends a paragraph. */
const UNWRAPPED = 160;
/** A longer run of lines is taken a piece at a time, so that the work can pause. */
const LONGEST_BLOCK = 1 << 16;
const LONGEST_HEADING = 100;
const LONGEST_WORD = 24;
const SPACES_A_WORD = 32;
const ENDS_IN_STOP = /[.!?…。！？]["'”’»)」]*$/;
/** A blank line of quoted mail. */
const ONLY_QUOTING = /^[> ]+$/;
const MARKED_HEADING = /^(?:#{1,6} .*|.+\r?\n[=-]{3,}(?=\r?\n|$))/;

export interface Cut extends Span {
  /** The nearest heading above, if the passage does not start with it. */
  readonly heading?: Span;
}

interface Block extends Span {
  /** Only counted up to a little past `SIZE.whole`. */
  readonly words: number;
}

/** In order. They leave out nothing but white space, and overlap only within a long paragraph. */
export function* cutPassages(text: string): Generator<Cut> {
  const first = skipSpace(text, 0);
  const all = { start: first, end: backOverSpace(text, text.length, first) };
  if (measure(text, all, SIZE.joined).end === all.end) return yield all;
  let heading: Span | undefined;
  let open: (Block & Cut & { readonly endsInHeading: boolean }) | undefined;
  for (const block of paragraphsIn(text, all)) {
    const title = headingOf(text, block);
    if (open) open = { ...open, words: open.words + (block.start - open.end) / SPACES_A_WORD };
    if (block.words > SIZE.whole) {
      const leadsIn = open && open.words < SIZE.scrap;
      if (open && !leadsIn) yield open;
      const start = leadsIn ? (open as Span).start : block.start;
      heading = title ?? heading;
      for (const part of partsOf(text, { start, end: block.end })) yield { ...part, heading };
      open = undefined;
      continue;
    }
    const endsInHeading = title?.end === block.end;
    if (open && joins(open, block, title !== undefined)) {
      open = {
        start: open.start,
        end: block.end,
        words: open.words + block.words,
        heading: open.heading,
        endsInHeading,
      };
    } else {
      if (open) yield open;
      open = { ...block, heading: title ? undefined : heading, endsInHeading };
    }
    heading = title ?? heading;
  }
  if (open) yield open;
}

function joins(open: Block & { readonly endsInHeading: boolean }, next: Block, isHeaded: boolean): boolean {
  if (open.words < (open.endsInHeading ? SIZE.short + SIZE.scrap : SIZE.scrap)) return true;
  if (open.words + next.words > SIZE.joined) return false;
  return open.words < SIZE.short || (next.words < SIZE.short && !isHeaded);
}

function* paragraphsIn(text: string, all: Span): Generator<Block> {
  const lineEnd = text.includes("\n") ? "\n" : "\r";
  let start = all.start;
  for (let line = start; line < all.end; ) {
    const found = text.indexOf(lineEnd, line);
    const breakAt = found < 0 ? all.end : Math.min(found, all.end);
    const [end, next] = [backOverSpace(text, breakAt, line), skipSpace(text, breakAt, all.end)];
    const isLast =
      next === all.end ||
      end - start > LONGEST_BLOCK ||
      (next > breakAt + 1 && text.slice(breakAt + 1, next).includes(lineEnd)) ||
      (text[end - 1] === ">" && ONLY_QUOTING.test(text.slice(line, end))) ||
      (text[next] === "#" && /^#{2,6} /.test(text.slice(next, next + 7))) ||
      (end - line > UNWRAPPED && ENDS_IN_STOP.test(text.slice(end - 4, end)));
    if (isLast) {
      yield { start, end, words: measure(text, { start, end }, SIZE.whole).words };
      start = next;
    }
    line = next;
  }
}

/** Markdown's, a mail's subject, or a short line that stands alone without a stop. */
function headingOf(text: string, { start, end }: Span): Span | undefined {
  const head = text.slice(start, Math.min(end, start + 4 * LONGEST_HEADING));
  const marked = MARKED_HEADING.exec(head) ?? (start === 0 ? /(?<=^Subject: ).*/m.exec(head) : null);
  if (marked) return { start: start + marked.index, end: start + marked.index + marked[0].length };
  return head.length <= LONGEST_HEADING && /^[\p{L}\d].*[\p{L}\d]$/u.test(head) ? { start, end } : undefined;
}

/** Each part starts with the last sentence of the one before, unless that is long. */
function* partsOf(text: string, paragraph: Span): Generator<Span> {
  let [start, fresh] = [paragraph.start, paragraph.start];
  for (;;) {
    const furthest = measure(text, { start, end: paragraph.end }, SIZE.joined).end;
    if (furthest === paragraph.end) return yield { start, end: furthest };
    const aim = measure(text, { start, end: furthest }, SIZE.part).end;
    let [last, end] = [fresh, fresh];
    while (end < aim) {
      const next = skipSpace(text, end, furthest);
      const stop = sentenceEnd(text, next, furthest);
      if (stop === furthest && measure(text, { start, end }, SIZE.short).words >= SIZE.short && end > fresh) break;
      [last, end] = [next, stop];
    }
    // A sentence too long for a part is cut between words, and its last few are the overlap.
    const isCut = end === furthest;
    if (isCut) [last, end] = [aim, measure(text, { start: aim, end }, SIZE.scrap).end];
    yield { start, end: backOverSpace(text, end, start + 1) };
    fresh = skipSpace(text, end, paragraph.end);
    const overlap = measure(text, { start: last, end: fresh }, SIZE.short);
    start = overlap.end === fresh && last > start ? skipSpace(text, last, fresh) : fresh;
  }
}

/**
 * Counts words until there are more than `most`, and says where the last that fits ends. A character of a script
 * without spaces counts as half a word, as does one far into a run, so that any text's passages are bounded.
 */
function measure(text: string, { start, end }: Span, most: number): { words: number; end: number } {
  let [words, run] = [0, 0];
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (isSpace(code)) {
      if (run === 0) words += 1 / SPACES_A_WORD;
      run = 0;
    } else if (code > 0xdff && isUnspaced(code)) {
      words += 0.5;
      run = 1;
    } else if (run++ === 0) words++;
    else if (run > LONGEST_WORD) words += 0.5;
    if (words > most && (code & 0xfc00) !== 0xdc00) return { words, end: at };
  }
  return { words, end };
}
