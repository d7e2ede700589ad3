import { isSpace } from "../../text/sentences.js";
import type { Span } from "../../text/words.js";
import type { Tokens } from "./tokens.js";

/** In tokens. */
const LONGEST_ANSWER = 30;
/** What a span without a letter or digit loses. The network sees too few tables and addresses to know better. */
const MARKS_ALONE = 10;
/** The tokeniser cuts these up, and a part of one is no answer. */
const WHOLES = {
  address: /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/,
  link: /https?:\/\/[^\s<>()]*[\w/]/,
  version: /\bv\d+(?:\.\d+)+/,
  telephone: /\b(?:\d{3}-){1,2}\d{4}\b/,
  // Any ending would also take in two sentences without a space between them.
  fileOrHost:
    /\b\w[\w./-]*\.(?:[cm]?[jt]sx?|json|ya?ml|toml|xml|html?|md|txt|[ct]sv|pdf|docx?|xlsx?|py|sh|log|com|org|net|io)\b/,
  identifier: /\b[A-Za-z\d]+(?:_[A-Za-z\d]+)+\b/,
};
const WHOLE = new RegExp(
  Object.values(WHOLES)
    .map(({ source }) => source)
    .join("|"),
  "g",
);
/** Each of them has one of these, which is much quicker to rule out. */
const JOINT = /[@_.-][\w-]|:\//;
const BULLETS = "-*•#>|";
const BULLET = new RegExp(String.raw`^[${BULLETS}]{1,6}\s+`);
/** How far from a span such a whole is sought. */
const REACH = 200;

/** Its offsets are those of the paragraph's text. */
export interface ScoredSpan extends Span {
  /** The log-probabilities of its start and its end, added. */
  readonly score: number;
}

/** A paragraph's likeliest spans, best first, given the log-probabilities of its tokens as the start and as the end. */
export function likeliestSpans(tokens: Tokens, starts: Float32Array, ends: Float32Array, count: number): ScoredSpan[] {
  const best: ScoredSpan[] = [];
  const hasOpeners = tokens.openers.size > 0;
  const bestEnd = highest(ends);
  let least = Number.NEGATIVE_INFINITY;
  // The best start goes first, since its spans then rule most other starts out.
  const bestStart = Math.max(starts.indexOf(highest(starts)), 0);
  for (let turn = -1; turn < starts.length; turn++) {
    const first = turn < 0 ? bestStart : turn;
    if (turn === bestStart || starts[first] + bestEnd <= least) continue;
    const end = Math.min(first + LONGEST_ANSWER, ends.length);
    let hasWord = false;
    // An empty token stands for a line's end.
    for (let last = first; last < end && tokens.starts[last] < tokens.ends[last]; last++) {
      if (last > first && hasOpeners && tokens.openers.has(last)) break;
      hasWord ||= !tokens.words[last].isMark;
      const score = starts[first] + ends[last] - (hasWord ? 0 : MARKS_ALONE);
      if (score <= least) continue;
      let place = Math.min(best.length, count - 1);
      for (; place > 0 && best[place - 1].score < score; place--) best[place] = best[place - 1];
      best[place] = { start: tokens.starts[first], end: tokens.ends[last], score };
      if (best.length === count) least = best[count - 1].score;
    }
  }
  return best;
}

/** The span without a bullet, a heading's mark or a table's bars around it. */
export function unmarked(text: string, span: Span): Span {
  if (!BULLETS.includes(text[span.start]) && text[span.end - 1] !== "|") return span;
  const inside = text.slice(span.start, span.end);
  const before = BULLET.exec(inside)?.[0].length ?? 0;
  const kept = inside.endsWith(" |") ? inside.slice(before, -1).trimEnd() : inside.slice(before);
  return kept ? { start: span.start + before, end: span.start + before + kept.length } : span;
}

/** The span, with the rest of any such whole that it starts or ends in, and the mark that closes what it opens. */
export function uncut(text: string, span: Span): Span {
  let { start: from, end: to } = span;
  while (from > 0 && span.start - from < REACH && !isSpace(text.charCodeAt(from - 1))) from--;
  while (to < text.length && to - span.end < REACH && !isSpace(text.charCodeAt(to))) to++;
  if (from === span.start && to === span.end) return span;
  let { start, end } = span;
  const around = text.slice(from, to);
  // Unlike `matchAll`, this does not copy the pattern.
  for (let match = JOINT.test(around) && WHOLE.exec(around); match; match = WHOLE.exec(around)) {
    if (from + match.index >= span.end || from + WHOLE.lastIndex <= span.start) continue;
    start = Math.min(start, from + match.index);
    end = Math.max(end, from + WHOLE.lastIndex);
  }
  return { start, end: closes(text.charAt(end), text.slice(start, end)) ? end + 1 : end };
}

function closes(mark: string, inside: string): boolean {
  const count = (one: string): number => inside.split(one).length - 1;
  return mark === ")" ? count("(") > count(")") : (mark === '"' || mark === "`") && count(mark) % 2 === 1;
}

function highest(scores: ArrayLike<number>): number {
  let most = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < scores.length; at++) if (scores[at] > most) most = scores[at];
  return most;
}

export function logSumExp(scores: ArrayLike<number>): number {
  const most = highest(scores);
  let sum = 0;
  for (let at = 0; at < scores.length; at++) sum += Math.exp(scores[at] - most);
  return most + Math.log(sum);
}

export function softmax(scores: readonly number[]): number[] {
  const total = logSumExp(scores);
  return scores.map((score) => Math.exp(score - total));
}
