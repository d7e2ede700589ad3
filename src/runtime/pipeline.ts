import { giveTurn, isOverdue } from "../turns.js";

/** Two steps can be on a device at once; a third waits, ready, for the moment that one ends. */
const DEPTH = 3;

/**
 * Starts work on each item a few ahead of the one awaited, and yields the results in order. So the next
 * batch is built while this one runs. It keeps one more ahead for each of the device's `lanes`.
 */
export async function* pipeline<Item, Result>(
  items: Iterable<Item>,
  start: (item: Item) => Promise<Result>,
  lanes = 0,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  for (const item of items) {
    const result = start(item);
    result.catch(() => {}); // it is thrown in its turn, or not at all if the caller has stopped
    running.push(result);
    if (running.length === DEPTH + lanes) yield running.shift() as Promise<Result>;
    // Node hands over results that are ready without a turn of the event loop, and a fast device always has one.
    if (isOverdue()) await giveTurn();
  }
  yield* running;
}
