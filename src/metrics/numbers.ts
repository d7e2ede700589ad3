const GROUPING = /(?<!^-?0)[.,\s](?=\d{3}(?!\d))/g;

/** Languages differ in their digits and separators, which change no number. */
export function plainNumber(text: string): string {
  const ascii = text.replace(/(?!\d)\p{Nd}/gu, (digit) => `${digitValue(digit.codePointAt(0) as number)}`);
  return ascii.replace("−", "-").replace(GROUPING, "").replaceAll(",", ".");
}

/** Unicode keeps each script's digits in a row from 0 to 9. */
function digitValue(point: number): number {
  let zero = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (point - zero) % 10;
}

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
