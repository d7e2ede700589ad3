import type { KeptSpan } from "./kept.js";

/** A span in a translation. */
export interface Placed {
  readonly span: KeptSpan;
  /** Whether the model wrote a space before it. Unknown if the model did not place it. */
  readonly isSpaced?: boolean;
}

/** A row of the target's vocabulary, or a span. */
export type Part = number | Placed;

/**
 * Of a pair's two places the first gets the start tag, and an element ends with the one around it at the latest.
 * Single tags outside all pairs may have partners in other sentences, so they stay outside and in order.
 */
export function nested(parts: readonly Part[], spans: readonly KeptSpan[]): Part[] {
  let depth = 0;
  const singles = spans.filter(({ role, isTag }) => {
    depth += Number(role === "open") - Number(role === "close");
    return isTag && role === "mark" && depth === 0;
  });
  const [result, open, begun] = [[] as Part[], [] as KeptSpan[], new Set<KeptSpan>()];
  let [due, done] = [0, 0];
  for (const part of parts) {
    const span = typeof part === "object" ? part.span : undefined;
    if (span?.partner) {
      const [start, end] = span.role === "open" ? [span, span.partner] : [span.partner, span];
      if (begun.has(start)) {
        while (open.includes(end)) result.push({ span: open.pop() as KeptSpan });
      } else {
        begun.add(start);
        open.push(end);
        result.push({ span: start });
      }
    } else if (span && singles.includes(span)) due++;
    else result.push(part);
    while (open.length === 0 && done < due) result.push({ span: singles[done++] });
  }
  return result;
}
