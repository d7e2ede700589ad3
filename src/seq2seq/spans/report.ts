// Compares a finished translation with its source, whatever model wrote it.

import type { SpanReport } from "../results.js";
import { grouped } from "./grouped.js";
import { identityOf, protectedSpansOf } from "./kept.js";

/** Codes that take their values by their order: neither numbered nor named. */
const BY_ORDER = /^(?:%(?!\d+\$|[(%{]|\d$)|\{[:!}])/;

export function checkSpans(source: string, translation: string): Omit<SpanReport, "guessed"> {
  const wanted = spansIn(source);
  if (wanted.length === 0) return { lost: [], reordered: [] };
  const found = spansIn(translation);
  const unused = grouped(found, ({ identity }) => identity);
  // Right after a word, as in Japanese, a minus sign cannot be told from a hyphen.
  const isSigned = (text: string, identity: string): boolean =>
    identity.startsWith("-") && translation.includes(text) && unused.get(identity.slice(1))?.pop() !== undefined;
  const lost = wanted.filter(({ text, identity }) => !unused.get(identity)?.pop() && !isSigned(text, identity));
  const [before, after] = [wanted, found].map((spans) =>
    spans.map(({ text }) => text).filter((text) => BY_ORDER.test(text)),
  );
  const isReordered = before.length === after.length && before.some((code, at) => code !== after[at]);
  return {
    lost: lost.map(({ text }) => text),
    reordered: isReordered && !lost.some(({ text }) => BY_ORDER.test(text)) ? before : [],
  };
}

function spansIn(line: string): { text: string; identity: string }[] {
  return protectedSpansOf(line).map(({ kind, start, end }) => {
    const text = line.slice(start, end);
    return { text, identity: identityOf(text, kind === "number") };
  });
}
