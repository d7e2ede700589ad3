// WMT spells one system in several ways: `OPPO` in XML, `OPPO.1201` in human scores, `newstest2020.en-ja.OPPO.1201` as a file.

import type { HumanSystemScore, SystemLines } from "../data/ratings/score-tables.js";
import { DynctxError } from "../errors.js";
import { optionError } from "../options.js";

const WMT_FILE = /^\w+\.[a-z]{2,3}-[a-z]{2,3}\.(?:hyp\.(.+)\.[a-z]{2,3}|(.+))$/;
const SUBMISSION_NUMBER = /\.\d+$/;
const HUMAN_TRANSLATION = /^(Human|HUMAN)/;

/** Finds the scored system for each name in the human scores, and notes every system that takes no part. */
export function matchNames(
  systems: readonly SystemLines[],
  human: Readonly<Record<"system" | "segment", readonly HumanSystemScore[] | undefined>>,
  exclude: readonly string[],
): { scoredAs: Map<string, SystemLines>; notes: string[] } {
  const levels = Object.entries(human).flatMap(([level, rows]) =>
    rows ? [{ level, names: new Set(rows.map(({ system }) => system)) }] : [],
  );
  const rated = [...new Set(levels.flatMap(({ names }) => [...names]))];
  const scoredAs = new Map<string, SystemLines>();
  for (const { names } of levels) pairUp(systems, names, scoredAs);

  const spellings = (system: SystemLines): string[] => [
    system.name,
    ...rated.filter((name) => scoredAs.get(name) === system),
  ];
  const everyone = [...systems.map(spellings), ...rated.filter((name) => !scoredAs.has(name)).map((name) => [name])];
  const unknown = exclude.find((name) => !everyone.flat().includes(name));
  if (unknown !== undefined)
    throw optionError("exclude", `no system is named ${unknown}. There are ${list(everyone)}.`);

  const notes: string[] = [];
  const note = (reason: string, group: string[][]): void => {
    if (group.length > 0) notes.push(`Left out ${reason}: ${list(group)}.`);
  };
  const translators = everyone.filter((names) => names.some((name) => HUMAN_TRANSLATION.test(name)));
  const excluded = everyone.filter((names) => names.some((name) => exclude.includes(name)));
  const remaining = everyone.filter((names) => !translators.includes(names) && !excluded.includes(names));
  const isScored = ([name]: string[]): boolean => systems.some((system) => system.name === name);
  note("as human translations", translators);
  note("on request", excluded);
  note(
    "for lack of a metric's scores",
    remaining.filter((names) => !isScored(names)),
  );
  for (const { level, names: present } of levels) {
    const unrated = remaining.filter((names) => isScored(names) && !names.some((name) => present.has(name)));
    note(`for lack of human ${level} scores`, unrated);
  }
  for (const name of [...translators, ...excluded].flat()) scoredAs.delete(name);
  if (scoredAs.size === 0) {
    const sides = `The scores name ${list(systems.map(({ name }) => [name]))}; the human scores name ${list(rated.map((name) => [name]))}`;
    throw new DynctxError("INVALID_DATA", `No system is left to correlate. ${sides}. Use the same names in both.`);
  }
  return { scoredAs, notes };
}

/** Equal names first, then WMT's other spellings where only one system and one name fit. */
function pairUp(systems: readonly SystemLines[], names: ReadonlySet<string>, scoredAs: Map<string, SystemLines>): void {
  const others = systems.filter((system) => !names.has(system.name));
  for (const system of systems) if (names.has(system.name)) scoredAs.set(system.name, system);
  const free = [...names].filter((name) => !scoredAs.has(name));
  const fits = (system: SystemLines, name: string): boolean =>
    [name, name.replace(SUBMISSION_NUMBER, "")].includes(system.name.replace(WMT_FILE, "$1$2"));
  for (const system of others) {
    const found = free.filter((name) => fits(system, name));
    if (found.length === 1 && others.filter((other) => fits(other, found[0])).length === 1)
      scoredAs.set(found[0], system);
  }
}

function list(group: readonly string[][]): string {
  return group.map(([name]) => name).join(", ") || "none";
}
