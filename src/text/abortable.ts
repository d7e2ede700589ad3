import { throwIfAborted } from "../errors.js";
import type { Pausable } from "../turns.js";

/** The same work, which also looks at the signal after each pause. */
export function* abortable<Result>(work: Pausable<Result>, signal?: AbortSignal): Pausable<Result> {
  let state = work.next();
  for (; !state.done; state = work.next()) {
    yield;
    throwIfAborted(signal);
  }
  return state.value;
}
