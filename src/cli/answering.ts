// What answer and evaluate share.

import { ClozeSet } from "../data/cloze/load.js";
import type { Reader, SpanSet } from "../index.js";
import { type DataOptions, loadEither } from "../reader/questions.js";
import { noteCounts, noteDevice, noteUnknown } from "./output.js";

/** Loads the questions, and says what the readers are about to do. */
export async function questionsFor(
  readers: readonly Reader[],
  { data, split, quoting }: DataOptions & { readonly data: string },
): Promise<ClozeSet | SpanSet> {
  noteDevice(readers[0].device);
  const set = await loadEither(data, { split, quoting });
  if (set instanceof ClozeSet) noteCounts(set.counts);
  else {
    const { name, questionCount, misplaced, passages, misplacedQuestions = [] } = set;
    const contexts = new Set([...passages, ...misplacedQuestions].map(({ context }) => context));
    noteCounts({ name, questions: questionCount + misplaced, passages: contexts.size });
  }
  for (const reader of readers) noteUnknown(await reader.familiarity(set));
  return set;
}
