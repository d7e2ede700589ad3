// Long work in JavaScript shares the event loop: `if (isOverdue()) await giveTurn()` between its pieces.

import { setImmediate } from "node:timers/promises";
import { throwIfAborted } from "./errors.js";

const SLICE_MS = 4;
let lastTurnAt = performance.now();

export function isOverdue(): boolean {
  return performance.now() - lastTurnAt > SLICE_MS;
}

export async function giveTurn(): Promise<void> {
  await setImmediate();
  lastTurnAt = performance.now();
}

export async function mapInTurns<Item, Result>(
  items: Iterable<Item>,
  convert: (item: Item, at: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(convert(item, results.length));
    if (isOverdue()) await giveTurn();
  }
  return results;
}

/** Work that yields wherever it could give a turn. */
export type Pausable<Result> = Generator<void, Result>;

export function atOnce<Result>(work: Pausable<Result>): Result {
  let state = work.next();
  while (!state.done) state = work.next();
  return state.value;
}

export async function inTurns<Result>(work: Pausable<Result>, signal?: AbortSignal): Promise<Result> {
  let state = work.next();
  for (; !state.done; state = work.next()) {
    if (isOverdue()) await giveTurn();
    throwIfAborted(signal);
  }
  return state.value;
}
