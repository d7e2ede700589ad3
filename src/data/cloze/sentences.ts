const STOPS = new Set([".", "!", "?"]);

/** Splits tokens after each stop, or after the quote that follows it, if that closes a quotation. */
export function splitSentences(ids: readonly number[], spellings: readonly string[]): number[][] {
  const sentences: number[][] = [];
  let [start, quoting] = [0, false];
  for (let at = 0; at < ids.length; at++) {
    if (spellings[ids[at]] === '"') quoting = !quoting;
    if (!STOPS.has(spellings[ids[at]])) continue;
    if (quoting && spellings[ids[at + 1]] === '"') [at, quoting] = [at + 1, false];
    sentences.push(ids.slice(start, at + 1));
    start = at + 1;
  }
  if (start < ids.length) sentences.push(ids.slice(start));
  return sentences;
}
