// A generator or a pipe can be read only once. What a look at its start has taken waits here for its one reader.

import { stat } from "node:fs/promises";
import { type Chunks, peek, readBytes } from "../../io/bytes.js";

type Records<Item> = Iterable<Item> | AsyncIterable<Item>;

const begunRecords = new WeakMap<object, { first: IteratorResult<unknown>; rest: AsyncGenerator<unknown> }>();
const begunPipes = new Map<string, Promise<{ chunks: Chunks }>>();

export async function firstRecord(records: Records<unknown>): Promise<unknown> {
  if (Array.isArray(records)) return records[0];
  const rest = (async function* (source: Records<unknown>) {
    yield* source;
  })(recordsFromStart(records));
  const first = await rest.next();
  begunRecords.set(records, { first, rest });
  return first.value;
}

/** All the records, whether or not `firstRecord` has seen them. */
export function recordsFromStart<Item>(records: Records<Item>): Records<Item> {
  const begun = begunRecords.get(records);
  if (!begun) return records;
  begunRecords.delete(records);
  return (async function* () {
    try {
      if (!begun.first.done) yield begun.first.value as Item;
      yield* begun.rest as AsyncGenerator<Item>;
    } finally {
      await begun.rest.return(undefined);
    }
  })();
}

/** At least `length` bytes, unpacked, if there are as many. */
export async function firstBytes(path: string, length: number): Promise<Buffer> {
  const canReopen = await stat(path).then(
    (stats) => stats.isFile() || stats.isDirectory(),
    () => true,
  );
  const source = bytesFromStart(path);
  const begun = peek(source, length);
  if (!canReopen) begunPipes.set(path, begun); // a failure waits too, since opening a pipe again would hang
  const { head } = await begun;
  if (canReopen) await source.return(undefined);
  return head;
}

/** All the bytes, unpacked, whether or not `firstBytes` has seen them. */
export async function* bytesFromStart(path: string): AsyncGenerator<Buffer> {
  const begun = begunPipes.get(path);
  begunPipes.delete(path);
  yield* begun ? (await begun).chunks : readBytes(path);
}
