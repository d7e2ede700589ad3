// Checks of input that know what is wrong, but leave it to their caller to say where.

import type { z } from "zod";
import { DynctxError, type ErrorCode } from "../errors.js";

export class InputError extends Error {}

/** Turns an InputError into the error that users see. Any other error is returned as it is. */
export function located(code: ErrorCode, place: string, error: unknown): unknown {
  return error instanceof InputError ? new DynctxError(code, `${place}: ${error.message}`) : error;
}

/** Runs `work`, and reports any InputError of it as bad data at that place. */
export function locating<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw located("INVALID_DATA", place, error);
  }
}

export function invalidData(message: string): DynctxError {
  return new DynctxError("INVALID_DATA", message);
}

export function isIterable(value: unknown): boolean {
  return Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value);
}

export function parseJson(text: string, remedy: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`invalid JSON (${(error as Error).message}). ${remedy}`);
  }
}

export function validate<Value>(schema: z.ZodType<Value>, value: unknown, remedy: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const problem = message.replace("Invalid input: ", "");
  throw new InputError(`${path.length > 0 ? `${path.join(".")}: ` : ""}${problem}. ${remedy}`);
}

export function checkLimit(count: number, limit: number, what: string, remedy: string): void {
  if (count > limit) throw new InputError(`more than the limit of ${limit.toLocaleString("en")} ${what}. ${remedy}`);
}
