export type ErrorCode =
  | "INVALID_DATA"
  | "INVALID_MODEL"
  | "INVALID_OPTION"
  | "INVALID_OP"
  | "FILE"
  | "DEVICE"
  | "OUT_OF_MEMORY"
  | "DIVERGED"
  | "DISPOSED"
  | "ABORTED"
  | "LOCKED";

export type OptionValue = string | number | boolean;
export type OptionSpelling = (name: string, value?: OptionValue) => string;

// Unicode keeps these two characters for a program's own use, so no text holds them.
const OPTION = /\uFDD0([\w-]+)(?:=("[\w .-]*"|true|false|\d+))?\uFDD1/g;

/** Names an option in an error's message: as `minCount` or `force: true`, and on the command line as its flag. */
export function option(name: string, value?: OptionValue): string {
  return `\uFDD0${name}${value === undefined ? "" : `=${JSON.stringify(value)}`}\uFDD1`;
}

export function spellOptions(text: string, spell: OptionSpelling = asProperty): string {
  return text.replace(OPTION, (_, name: string, value?: string) => spell(name, value && JSON.parse(value)));
}

function asProperty(name: string, value?: OptionValue): string {
  return value === undefined ? name : `${name}: ${JSON.stringify(value)}`;
}

/** Spells out the characters that a terminal would obey or reorder by, as JSON would. Tabs and line feeds stay. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Every failure that the package foresees. The message says what to do; `code` is for programs. */
export class DynctxError extends Error {
  override readonly name: string = "DynctxError";
  readonly #template: string;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(spellOptions(printable(message)), options);
    this.#template = printable(message);
  }

  /** The message, with the options that it names spelled in another way. */
  messageWith(spell: OptionSpelling): string {
    return spellOptions(this.#template, spell);
  }
}

/** Named as Node's own aborts are. Its `cause` is the signal's reason. */
export class AbortError extends DynctxError {
  override readonly name = "AbortError";

  constructor(signal: AbortSignal, message = "The work was aborted.") {
    super("ABORTED", message, { cause: signal.reason });
  }
}

export function throwIfAborted(signal?: AbortSignal): void {
  if (signal?.aborted) throw new AbortError(signal);
}

// Any number of calls may share a signal, and Node warns of a leak from the eleventh listener on.
const waiting = new WeakMap<EventTarget, Set<() => void>>();

function abortAll(this: EventTarget): void {
  for (const abort of waiting.get(this) ?? []) abort();
}

/** Stops waiting for work that has nothing to save or free, and may not watch the signal itself. */
export function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new AbortError(signal));
    const all = waiting.get(signal) ?? new Set();
    waiting.set(signal, all.add(abort));
    signal.addEventListener("abort", abortAll);
    if (signal.aborted) abort();
    work.then(resolve, reject).finally(() => {
      all.delete(abort);
      if (all.size === 0) signal.removeEventListener("abort", abortAll);
    });
  });
}

/** The same for each item of a source that may fall silent. */
export async function* untilAborted<Item>(
  source: Iterable<Item> | AsyncIterable<Item>,
  signal?: AbortSignal,
): AsyncGenerator<Item> {
  if (!signal) return yield* source;
  const items = untilAborted(source);
  try {
    for (;;) {
      throwIfAborted(signal);
      const { done, value } = await unlessAborted(items.next(), signal);
      if (done) return;
      yield value;
    }
  } finally {
    // A silent source closes only once it has spoken again.
    const closed = items.return(undefined).catch(() => {});
    if (!signal.aborted) await closed;
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is DynctxError {
  return error instanceof DynctxError && error.code === code;
}
