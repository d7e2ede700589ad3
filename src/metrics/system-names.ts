// WMT spells one system in several ways: `OPPO` in XML, `OPPO.1201` in human scores, `newstest2020.en-ja.OPPO.1201` as a file.

import type { SystemLines } from "../data/ratings/score-tables.js";
import { printable } from "../errors.js";
import { invalidData } from "../io/input.js";
import { optionError } from "../options.js";
import { giveTurn } from "../turns.js";
import { listed } from "./wording.js";

const WMT_FILE = /^\w+\.[a-z]{2,3}-[a-z]{2,3}\.(?:hyp\.(.+)\.[a-z]{2,3}|(.+))$/;
const SUBMISSION_NUMBER = /\.\d+$/;
const HUMAN_TRANSLATION = /^(Human|HUMAN)/;

/** One system under all its names, of which the scores' comes first. */
interface Entrant {
  readonly names: string[];
  readonly scored?: SystemLines;
}

/** Finds the scored system for each name in the human scores, and notes every system that takes no part. */
export async function matchNames(
  systems: readonly SystemLines[],
  rated: Readonly<Record<"system" | "segment", ReadonlySet<string> | undefined>>,
  exclude: readonly string[],
): Promise<{ scoredAs: Map<string, SystemLines>; notes: string[] }> {
  const levels = Object.entries(rated).flatMap(([level, names]) => (names ? { level, names } : []));
  const scored: Entrant[] = systems.map((system) => ({ names: [system.name], scored: system }));
  const entrants = new Map<string, Entrant>();
  for (const { names } of levels) {
    await giveTurn();
    pairUp(scored, names, entrants);
  }
  const ratedNames = [...new Set(levels.flatMap(({ names }) => [...names]))];
  const unscored = ratedNames.flatMap((name) => (entrants.has(name) ? [] : { names: [name] }));
  const remaining = new Set<Entrant>([...scored, ...unscored]);
  await giveTurn();

  const list = (group: Iterable<Entrant>): string => listed([...group].map(({ names }) => names[0]));
  const known = new Set([...systems.map(({ name }) => name), ...ratedNames]);
  const unknown = exclude.find((name) => !known.has(name));
  if (unknown !== undefined) {
    throw optionError("exclude", `no system is named ${unknown}. There are ${list(remaining)}.`);
  }
  const notes: string[] = [];
  const note = (reason: string, fits: (entrant: Entrant) => boolean): Entrant[] => {
    const group = [...remaining].filter(fits);
    if (group.length > 0) notes.push(`Left out ${reason}: ${list(group)}.`);
    return group;
  };
  const leaveOut = (reason: string, fits: (entrant: Entrant) => boolean): void => {
    for (const entrant of note(reason, fits)) remaining.delete(entrant);
  };
  const excluded = new Set(exclude);
  leaveOut("as human translations", ({ names }) => names.some((name) => HUMAN_TRANSLATION.test(name)));
  leaveOut("on request", ({ names }) => names.some((name) => excluded.has(name)));
  leaveOut("for lack of a metric's scores", ({ scored }) => !scored?.lines.some((line) => line !== null));
  for (const { level, names: present } of levels) {
    note(`for lack of human ${level} scores`, ({ names }) => !names.some((name) => present.has(name)));
  }
  const scoredAs = new Map<string, SystemLines>();
  for (const [name, entrant] of entrants) if (remaining.has(entrant)) scoredAs.set(name, entrant.scored as SystemLines);
  if (scoredAs.size > 0) return { scoredAs, notes };
  const sides = `The scores name ${list(scored)}; the human scores name ${listed(ratedNames)}`;
  throw invalidData(`No system is left to correlate. ${sides}. Use the same names in both.`);
}

/** Equal names first, then WMT's other spellings where only one system and one name fit. */
function pairUp(scored: readonly Entrant[], names: ReadonlySet<string>, entrants: Map<string, Entrant>): void {
  const others = new Map<string, Entrant[]>();
  for (const entrant of scored) {
    const [name] = entrant.names;
    if (names.has(name)) entrants.set(name, entrant);
    else append(others, plain(name).replace(WMT_FILE, "$1$2"), entrant);
  }
  const formsOf = (name: string): string[] => [...new Set([plain(name), plain(name).replace(SUBMISSION_NUMBER, "")])];
  const free = new Map<string, string[]>();
  for (const name of names) if (!entrants.has(name)) for (const form of formsOf(name)) append(free, form, name);
  for (const [form, [entrant]] of others) {
    const found = free.get(form);
    if (found?.length !== 1 || formsOf(found[0]).flatMap((one) => others.get(one) ?? []).length > 1) continue;
    entrants.set(found[0], entrant);
    entrant.names.push(found[0]);
  }
}

/** A file's name may have its accents decomposed, and a file of scores spells out control characters. */
function plain(name: string): string {
  return printable(name.normalize());
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
