export interface Column<Line> {
  readonly title: string;
  readonly isText?: boolean;
  readonly cell: (line: Line) => string | undefined;
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en");
}

/** As Markdown that also reads well on a terminal. */
export function formatTable<Line>(
  columns: readonly Column<Line>[],
  lines: readonly Line[],
  notes: readonly string[],
): string {
  const strips = columns.map(({ title, isText, cell }) => {
    const cells = [title, ...lines.map((line) => cell(line) ?? "")];
    const width = Math.max(...cells.map(({ length }) => length));
    const padded = cells.map((text) => (isText ? text.padEnd(width) : text.padStart(width)));
    return padded.toSpliced(1, 0, (isText ? "" : ":").padStart(width, "-"));
  });
  const table = strips[0].map((_, at) => `| ${strips.map((strip) => strip[at]).join(" | ")} |`);
  return [...table, "", ...notes.map((note) => `- ${note}`)].join("\n");
}

/** For a table whose rows take long, and appear one by one. */
export function printHeader(titles: readonly string[]): void {
  printRow(titles);
  printRow(titles.map(() => "---"));
}

export function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}
