export const SPLITS = ["training", "validation", "test"] as const;
export type Split = (typeof SPLITS)[number];

const NAMES: Readonly<Record<string, Split | undefined>> = {
  train: "training",
  training: "training",
  dev: "validation",
  valid: "validation",
  validation: "validation",
  test: "test",
};

export const QUESTION_FILE = /\.question(\.gz)?$/i;
/** The Stanford download's files, and of the Children's Book Test's four sets, that of named entities. */
const SPLIT_FILE = /^(?:cbtest_ne_)?(train|training|dev|valid|validation|test)(?:_\d+ex)?\.(?:txt|jsonl)(?:\.gz)?$/;

/** What a file in a folder or archive belongs to: a split, none (null), or no question set at all (undefined). */
export function splitOf(inside: readonly string[]): Split | null | undefined {
  const parts = inside.map((part) => part.toLowerCase());
  const name = parts.pop() as string;
  if (!QUESTION_FILE.test(name)) return NAMES[SPLIT_FILE.exec(name)?.[1] ?? ""];
  return NAMES[parts.findLast((part) => Object.hasOwn(NAMES, part)) ?? ""] ?? null;
}
