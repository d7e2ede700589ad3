import { plainNumber } from "../../text/protected-spans.js";

const UNITS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`;
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred";
const POWERS = "thousand million billion trillion";
const valued = (words: string, value: (at: number) => number) =>
  words.split(/\s+/).map((word, at) => [word, `${value(at)}`] as const);
const NUMBER_WORDS = new Map([
  ...valued(UNITS, (at) => at),
  ...valued(TENS, (at) => 10 * (at + 2)),
  ...valued(POWERS, (at) => 1000 ** (at + 1)),
]);

/** The number that a lower-case word writes in digits, or names in English. */
export function numberIn(word: string): string | undefined {
  return /^-?\p{Nd}/u.test(word) ? plainNumber(word) : NUMBER_WORDS.get(word);
}
