export const QUOTINGS = ["auto", "quoted", "plain"] as const;

export interface TableOptions {
  /** Whether a table's quotation marks enclose cells or are plain text. By default CSV's do, and a TSV's cells tell. */
  readonly quoting?: (typeof QUOTINGS)[number];
}
