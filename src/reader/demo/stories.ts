// Stories whose questions take two facts: "A is the mayor. B is the sister of A. Who is the sister of the mayor?"

import type { ClozeRecord, QuestionRecord } from "../../data/cloze/record.js";
import { BLANK, marker } from "../../data/tokens.js";
import type { Random } from "../../random.js";

const NAMES = `Ada Akira Amara Bruno Chen Dara Elif Emeka Farah Greta Hugo Imani Ines Jonas Kofi Lena Mateo Mei Nadia
  Noor Omar Priya Quinn Rosa Sami Tomas Uma Viktor Wanda Yara Yusuf Zoe`.split(/\s+/);
const ROLES = ["president", "mayor", "captain", "judge", "baker", "doctor"];
const RELATIONS = ["cousin", "neighbour", "rival", "partner", "teacher", "driver"];

const ROLE_FACTS = ["WHO is the ROLE .", "WHO became the ROLE last spring .", "these days WHO is the ROLE ."];
const RELATION_FACTS = [
  "WHO is the RELATION of OTHER .",
  "WHO has long been the RELATION of OTHER .",
  "everyone knows that WHO is the RELATION of OTHER .",
];
const ASIDES = [
  "WHO keeps bees .",
  "WHO was born by the sea .",
  "WHO never misses the market .",
  "WHO plays the cello badly .",
  "it rained all week .",
  "the town is small .",
];

/** Each story has this many roles, and as many people who fit the question's relation. */
export const PAIRS = 3;

/**
 * A story with two-fact questions. With `easyToo` it also has one-fact questions, without which training
 * stalls: they teach each of the two steps alone.
 */
export function story(random: Random, easyToo: boolean): ClozeRecord {
  const some = <Item>(items: readonly Item[], count: number): Item[] =>
    random.shuffle([...items], count).slice(0, count);
  const any = <Item>(items: readonly Item[]): Item => items[random.below(items.length)];
  const say = (forms: readonly string[], parts: Record<string, string>): string =>
    any(forms).replace(/[A-Z]+/g, (part) => parts[part]);

  const names = Object.fromEntries(some(NAMES, 2 * PAIRS).map((name, at) => [marker(at), name]));
  const relation = any(RELATIONS);
  const pairs = some(ROLES, PAIRS).map((role, at) => ({ role, holder: marker(at), relative: marker(PAIRS + at) }));
  const passage = [
    ...pairs.map(({ role, holder }) => say(ROLE_FACTS, { WHO: holder, ROLE: role })),
    ...some(pairs, PAIRS).map(({ holder, relative }) =>
      say(RELATION_FACTS, { WHO: relative, RELATION: relation, OTHER: holder }),
    ),
  ];
  passage.splice(random.below(passage.length + 1), 0, say(ASIDES, { WHO: any(Object.keys(names)) }));

  const ask = (about: string, answer: string): QuestionRecord => ({ question: `${BLANK} is the ${about}`, answer });
  const questions = some(pairs, PAIRS).flatMap(({ role, holder, relative }) => [
    ask(`${relation} of the ${role}`, relative),
    ...(easyToo ? [ask(role, holder), ask(`${relation} of ${holder}`, relative)] : []),
  ]);
  return { passage, questions, names };
}
