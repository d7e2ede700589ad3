// Each public function checks its options once, on entry, and what it calls trusts them.

import type { z } from "zod";
import { DynctxError, option } from "./errors.js";

/** A schema for each option that a function takes. */
export type OptionShape = Readonly<Record<string, z.ZodType>>;

/** Refuses an unknown option or a wrong value. The result has the defaults, and nothing that is undefined. */
export function checkOptions<Shape extends OptionShape>(shape: Shape, given: unknown): z.output<z.ZodObject<Shape>> {
  checkArgument("options", given, typeof given === "object" && given !== null && !Array.isArray(given), "an object");
  const options = given as Record<string, unknown>;
  for (const name of Object.keys(options)) {
    if (!Object.hasOwn(shape, name) && options[name] !== undefined) throw unknownOption(name, Object.keys(shape));
  }
  const checked: Record<string, unknown> = {};
  for (const name in shape) {
    const { error, data } = shape[name].safeParse(options[name]);
    if (error) throw optionError(name, `${error.issues[0].message.replace(/^[\w ]+: /, "")}.`);
    if (data !== undefined) checked[name] = data;
  }
  return checked as z.output<z.ZodObject<Shape>>;
}

/** The options of one shape that are given, as another public function takes them. */
export function only<Shape extends OptionShape, Options extends object>(shape: Shape, options: Options) {
  const given = Object.keys(shape).map((name) => [name, options[name as keyof Options]]);
  return Object.fromEntries(given.filter(([, value]) => value !== undefined)) as Pick<
    Options,
    keyof Shape & keyof Options
  >;
}

function unknownOption(name: string, known: readonly string[]): DynctxError {
  const distances = known.map((other) => editDistance(name.slice(0, 100).toLowerCase(), other.toLowerCase()));
  const least = Math.min(...distances);
  const hint =
    least <= Math.max(2, name.length / 3)
      ? `Did you mean ${known[distances.indexOf(least)]}?`
      : `The options are ${known.join(", ")}.`;
  return new DynctxError("INVALID_OPTION", `${name}: there is no such option. ${hint}`);
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (const letter of a) {
    const row = [above[0] + 1];
    for (let at = 0; at < b.length; at++) {
      row.push(Math.min(row[at] + 1, above[at + 1] + 1, above[at] + Number(letter !== b[at])));
    }
    above = row;
  }
  return above[b.length];
}

export function isPath(value: unknown): boolean {
  return typeof value === "string" || value instanceof URL;
}

export function checkPathToRead(path: unknown): void {
  checkArgument("path", path, isPath(path), "a file's path");
}

export function checkPathToWrite(path: unknown): void {
  checkArgument("path", path, typeof path === "string", "a file's path as a string");
}

/** For callers in plain JavaScript, whom no compiler stops. */
export function checkArgument(name: string, value: unknown, fits: boolean, expected: string): void {
  if (!fits) throw new DynctxError("INVALID_OPTION", `${name}: ${mismatch(expected, value)}.`);
}

export function mismatch(expected: string, value: unknown): string {
  const received = value === null ? "null" : typeof value === "object" ? value.constructor?.name : typeof value;
  return `expected ${expected}, received ${received ?? "object"}`;
}

/** `problem` names any other option by `option`. */
export function optionError(name: string, problem: string): DynctxError {
  return new DynctxError("INVALID_OPTION", `${option(name)}: ${problem}`);
}

/** Refuses an option that differs from the shape of the model that training goes on from. */
export function checkUnchanged<Settings>(
  names: readonly (keyof Settings & string)[],
  given: Partial<Settings>,
  initial?: Settings,
): void {
  for (const name of names) {
    if (!initial || given[name] === undefined || given[name] === initial[name]) continue;
    const problem = `the model of ${option("init")} has ${initial[name]}, which training cannot change.`;
    throw optionError(name, `${problem} Leave it out.`);
  }
}
