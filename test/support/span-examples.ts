import { Random } from "../../src/random.js";
import { scratch } from "./files.js";

const NAMES = "Anna Boris Chen Dora Emil Farah Gus Hana Ivo Jun".split(" ");
const TOWNS = ["Lima", "Oslo", "New Delhi", "Kyiv", "San Juan", "Accra"];

/** Three people move, and a question asks for one's town, year or name. */
export function moves(count: number, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const [names, towns] = [random.shuffle([...NAMES]), random.shuffle([...TOWNS])];
    const years = [0, 1, 2].map(() => `${1900 + random.below(99)}`);
    const context = years.map((year, at) => `${names[at]} moved to ${towns[at]} in ${year}.`).join(" ");
    const at = random.below(3);
    const [question, answer] = [
      [`Where did ${names[at]} move?`, towns[at]],
      [`When did ${names[at]} move?`, years[at]],
      [`Who moved to ${towns[at]}?`, names[at]],
    ][random.below(3)];
    return { context, question, answer };
  });
}

export function tableOf(rows: readonly Record<string, string>[], separator: string): string {
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(separator)}\n`).join("");
}

/** A file of random vectors for these words. */
export function vectorsFor(words: readonly string[], size: number): string {
  const random = new Random(size);
  const lineOf = (word: string) => [word, ...Array.from({ length: size }, () => random.normal().toFixed(3))].join(" ");
  return scratch("vectors.txt", `${words.map(lineOf).join("\n")}\n`);
}
