// Schemas for the options that many functions take. They stand apart from options.ts, which --help loads without zod.

import { z } from "zod";
import { isPath, mismatch } from "./options.js";

/** An option that may be left out, or be null. */
export function optionOf<Value>(expected: string, fits: (value: unknown) => boolean) {
  return z
    .custom<Value>(fits, { error: ({ input }) => mismatch(expected, input) })
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();
}

export const callback = optionOf<(...args: never[]) => void>("a function", (value) => typeof value === "function");
export const filePath = z.custom<string>(isPath, { error: ({ input }) => mismatch("a file's path", input) }).optional();
/** Data, which is checked as it is read. */
export const anyData = z.unknown().optional();

export const SIGNAL_OPTION = {
  signal: optionOf<AbortSignal>("an AbortSignal", (value) => typeof Object(value).aborted === "boolean"),
};
export const FORCE_OPTION = { force: optionOf<boolean>("true or false", (value) => typeof value === "boolean") };
