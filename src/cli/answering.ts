// What answer and evaluate share.

import { ClozeSet } from "../data/cloze/load.js";
import type { Reader, SpanSet } from "../index.js";
import { type DataOptions, loadEither } from "../reader/questions.js";
import { counted, note, noteCounts, noteDevice, noteUnknown } from "./output.js";

/** Loads the questions, and says what the readers are about to do. */
export async function questionsFor(
  readers: readonly Reader[],
  { data, split, quoting }: DataOptions & { readonly data: string },
): Promise<ClozeSet | SpanSet> {
  noteDevice(readers[0].device);
  const set = await loadEither(data, { split, quoting });
  if (set instanceof ClozeSet) noteCounts(set.counts);
  else {
    noteCounts({ name: set.name, questions: set.questionCount + set.misplaced, passages: set.passages.length });
    if (set.misplaced > 0) note(`Left out: ${counted(set.misplaced, "question")} whose answer is not in the context.`);
  }
  for (const reader of readers) noteUnknown(await reader.familiarity(set));
  return set;
}
