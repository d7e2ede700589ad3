import type { z } from "zod";
import { DynctxError } from "./errors.js";

const CALLBACKS = ["onStart", "onProgress", "onEpoch", "onResume"];
const FILES = ["init", "vectors"];

/** Checks the options that a schema names, and leaves out those that are undefined. */
export function checkOptions<Options extends object>(schema: z.ZodType<Options>, given: object): Options {
  checkCall(given);
  const result = schema.safeParse(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)));
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw optionError(String(path[0]), `${message.replace(/^[\w ]+: /, "")}.`);
}

/** Checks what any call's options may hold. */
export function checkCall(options: unknown): void {
  checkArgument(
    "options",
    options,
    typeof options === "object" && options !== null && !Array.isArray(options),
    "an object",
  );
  for (const [name, value] of Object.entries(options as object)) {
    if (value !== undefined && FILES.includes(name)) checkPath(name, value);
    if (value === undefined || value === null) continue;
    if (CALLBACKS.includes(name)) checkArgument(name, value, typeof value === "function", "a function");
    if (name === "signal") checkArgument(name, value, typeof value.aborted === "boolean", "an AbortSignal");
    if (name === "force") checkArgument(name, value, typeof value === "boolean", "true or false");
  }
}

export function checkLoading(path: unknown, options: unknown): void {
  checkPath("path", path);
  checkCall(options);
}

export function checkSaving(path: unknown, options: unknown): void {
  checkArgument("path", path, typeof path === "string", "a file's path as a string");
  checkCall(options);
}

export function checkEnsemble(options: { readonly ensemble?: unknown }, isReader: (member: unknown) => boolean): void {
  checkCall(options);
  const members = options.ensemble ?? [];
  checkArgument("ensemble", members, Array.isArray(members), "a list of loaded readers");
  for (const member of members as unknown[]) {
    checkArgument("ensemble", member, isReader(member), "loaded readers");
  }
}

function checkPath(name: string, path: unknown): void {
  checkArgument(name, path, typeof path === "string" || path instanceof URL, "a file's path");
}

/** For callers in plain JavaScript, whom no compiler stops. */
export function checkArgument(name: string, value: unknown, fits: boolean, expected: string): void {
  if (fits) return;
  const received = value === null ? "null" : typeof value === "object" ? value.constructor?.name : typeof value;
  throw new DynctxError("INVALID_OPTION", `${name}: expected ${expected}, received ${received ?? "object"}.`);
}

export function optionError(name: string, problem: string): DynctxError {
  return new DynctxError("INVALID_OPTION", `--${dashed(name)}: ${problem}`);
}

export function dashed(camelCase: string): string {
  return camelCase.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Refuses an option that differs from the shape of the model that training goes on from. */
export function checkUnchanged<Settings>(
  names: readonly (keyof Settings & string)[],
  given: Partial<Settings>,
  initial?: Settings,
): void {
  for (const name of names) {
    if (!initial || given[name] === undefined || given[name] === initial[name]) continue;
    throw optionError(name, `the model of --init has ${initial[name]}, which training cannot change. Leave it out.`);
  }
}
