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
  const bestEnd = ends.reduce((most, score) => Math.max(most, score));
  let least = Number.NEGATIVE_INFINITY;
  for (let first = 0; first < starts.length; first++) {
    if (starts[first] + bestEnd <= least) continue;
    const end = Math.min(first + LONGEST_ANSWER, ends.length);
    let hasWord = false;
    // An empty token stands for a line's end.
    for (let last = first; last < end && tokens.starts[last] < tokens.ends[last]; last++) {
      if (last > first && tokens.openers.has(last)) break;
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
export function unmarked(text: string, { start, end }: Span): Span {
  const inside = text.slice(start, end);
  const before = /^[-*•#>|]{1,6}\s+/.exec(inside)?.[0].length ?? 0;
  const kept = inside.endsWith(" |") ? inside.slice(before, -1).trimEnd() : inside.slice(before);
  return kept ? { start: start + before, end: start + before + kept.length } : { start, end };
}

/** The span, with the rest of any such whole that it starts or ends in, and the mark that closes what it opens. */
export function uncut(text: string, span: Span): Span {
  let [from, to] = [span.start, span.end];
  while (from > 0 && span.start - from < REACH && !isSpace(text.charCodeAt(from - 1))) from--;
  while (to < text.length && to - span.end < REACH && !isSpace(text.charCodeAt(to))) to++;
  if (from === span.start && to === span.end) return span;
  let { start, end } = span;
  for (const { index, 0: whole } of text.slice(from, to).matchAll(WHOLE)) {
    if (from + index >= span.end || from + index + whole.length <= span.start) continue;
    [start, end] = [Math.min(start, from + index), Math.max(end, from + index + whole.length)];
  }
  const inside = text.slice(start, end);
  const count = (mark: string): number => inside.split(mark).length - 1;
  const isOpen =
    text[end] === ")" ? count("(") > count(")") : /["`]/.test(text[end] ?? "") && count(text[end]) % 2 === 1;
  return { start, end: isOpen ? end + 1 : end };
}

export function logSumExp(scores: ArrayLike<number>): number {
  let [most, sum] = [Number.NEGATIVE_INFINITY, 0];
  for (let at = 0; at < scores.length; at++) most = Math.max(most, scores[at]);
  for (let at = 0; at < scores.length; at++) sum += Math.exp(scores[at] - most);
  return most + Math.log(sum);
}

export function softmax(scores: readonly number[]): number[] {
  const total = logSumExp(scores);
  return scores.map((score) => Math.exp(score - total));
}
