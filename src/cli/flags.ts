import type { OptionValue } from "../errors.js";

/** Lists of the API, whose flags take one item at a time. */
const SINGULAR = new Map([
  ["entities", "entity"],
  ["references", "reference"],
]);

/** How the command line spells an option that an error names. */
export function asFlag(name: string, value?: OptionValue): string {
  const flag = SINGULAR.get(name) ?? dashed(name);
  if (value === false) return `--no-${flag}`;
  return value === undefined || value === true ? `--${flag}` : `--${flag} ${value === "" ? '""' : value}`;
}

export function dashed(camelCase: string): string {
  return camelCase.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
