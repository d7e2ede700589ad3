// Faults that cost a score little and a user much: a missing translation, a changed number, a broken placeholder.

import { throwIfAborted } from "../errors.js";
import { findProtectedSpans, plainNumber, type SpanKind } from "../text/protected-spans.js";
import { giveTurn, isOverdue } from "../turns.js";
import type { Check } from "./defaults.js";
import type { FailedChecks } from "./results.js";

type SpanCheck = Exclude<Check, "empty">;

/** For each check, a text that two lines share if they agree in it. */
type Summary = Readonly<Record<SpanCheck, string>>;

const SPAN_CHECKS: readonly SpanCheck[] = ["numbers", "placeholders", "tags", "urls"];

/** A line passes a check if it agrees in it with any one of `references[line]`. Lines without any are not checked. */
export async function checkLines(
  references: readonly (readonly string[])[],
  systems: readonly (readonly string[])[],
  signal?: AbortSignal,
): Promise<FailedChecks[]> {
  const none = (): Record<Check, number[]> => ({ empty: [], numbers: [], placeholders: [], tags: [], urls: [] });
  const failed = systems.map(none);
  for (const [line, texts] of references.entries()) {
    throwIfAborted(signal);
    const wanted = texts.map(summarise);
    for (const [at, system] of wanted.length > 0 ? systems.entries() : []) {
      const given = system[line].trim() ? summarise(system[line]) : undefined;
      if (!given) failed[at].empty.push(line + 1);
      for (const check of SPAN_CHECKS) {
        if (wanted.every((summary) => summary[check] !== (given?.[check] ?? ""))) failed[at][check].push(line + 1);
      }
      if (isOverdue()) await giveTurn();
    }
  }
  return failed;
}

/** A translation may reorder what it carries over, as long as its tags still nest. */
function summarise(text: string): Summary {
  const spans = findProtectedSpans(text);
  const of = (...kinds: SpanKind[]): string[] =>
    spans.filter(({ kind }) => kinds.includes(kind)).map(({ start, end }) => text.slice(start, end));
  const unordered = (texts: string[]): string => texts.toSorted().join("\n");
  return {
    numbers: unordered(of("number").map(plainNumber)),
    placeholders: unordered(of("placeholder", "printf")),
    tags: unordered([...of("tag"), ...strayEndTags(of("tag"))]),
    urls: unordered(of("url", "email")),
  };
}

/** Those that close nothing, or an element that the end of an outer one has closed already. */
function strayEndTags(tags: readonly string[]): string[] {
  const open: string[] = [];
  const counts = new Map<string, number>();
  const count = (name: string, change: number): unknown => counts.set(name, (counts.get(name) ?? 0) + change);
  return tags.filter((tag) => {
    const name = /[\w:.-]+/.exec(tag)?.[0] ?? "";
    if (!tag.startsWith("</")) {
      if (!tag.endsWith("/>")) count(open[open.push(name) - 1], 1);
      return false;
    }
    if (!counts.get(name)) return true;
    for (let closed: string | undefined; closed !== name; count(closed, -1)) closed = open.pop() as string;
    return false;
  });
}
