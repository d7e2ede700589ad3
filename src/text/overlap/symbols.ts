// Lines as lists of numbers, one for each character or word, which are quicker to compare than strings.

/** Python's white space, and so sacreBLEU's. JavaScript's lacks U+001C to U+001F and U+0085, and has U+FEFF. */
const SPACES = String.raw`\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`;
const [SPACE, WORD] = [new RegExp(`[${SPACES}]`), new RegExp(`[^${SPACES}]+`, "g")];

export function isSpace(point: number): boolean {
  return point === 32 || ((point < 32 || (point > 127 && point <= 0x3000)) && SPACE.test(String.fromCharCode(point)));
}

export function splitWords(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function codePoints(text: string, spaces: "with spaces" | "without spaces"): number[] {
  const points: number[] = [];
  for (let at = 0; at < text.length; at++) {
    const point = text.codePointAt(at) as number;
    if (spaces === "with spaces" || !isSpace(point)) points.push(point);
    if (point > 0xffff) at++;
  }
  return points;
}

/** A line's references as numbers, and the way to number a hypothesis alike. */
export interface Numbered {
  readonly references: readonly (readonly number[])[];
  numbered(hypothesis: string): number[];
}

export function byCharacters(references: readonly string[]): Numbered {
  const numbered = (text: string): number[] => codePoints(text, "without spaces");
  return { references: references.map(numbered), numbered };
}

/** Words that no reference has are all 0: a hypothesis is never compared with itself. */
export function byWords(references: readonly string[], wordsOf: (text: string) => string[]): Numbered {
  const numbers = new Map<string, number>();
  const add = (word: string): number => numbers.get(word) ?? numbers.set(word, numbers.size + 1).size;
  return {
    references: references.map((text) => wordsOf(text).map(add)),
    numbered: (hypothesis) => wordsOf(hypothesis).map((word) => numbers.get(word) ?? 0),
  };
}
