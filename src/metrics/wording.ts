// Lists in notes and errors, which stay short however long the data is.

const MOST_LISTED = 20;

export function listed(items: readonly (string | number)[]): string {
  const rest = items.length - MOST_LISTED;
  return `${items.slice(0, MOST_LISTED).join(", ") || "none"}${rest > 0 ? ` and ${rest.toLocaleString("en")} more` : ""}`;
}

/** As in "2 lines (4, 7)". */
export function numberedLines(lines: readonly number[]): string {
  return `${lines.length.toLocaleString("en")} ${lines.length === 1 ? "line" : "lines"} (${listed(lines)})`;
}
