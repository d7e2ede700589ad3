// Turns text into the terms that are searched for. A term is a 32-bit hash, so that no word becomes a string.

import { UNSPACED } from "../../data/scripts.js";
import { FUNCTION_WORDS } from "../../text/english.js";

const [SEPARATOR, IGNORED, UNSPACED_LETTER] = [1, 2, 3];
/** For each UTF-16 unit, one of the above, or the letter in lower case and without its accent. Filled as needed. */
const FOLDED = new Uint16Array(1 << 16);
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
/** Longer words are told apart by their start, which joins most forms of a word in any language with endings. */
const STEM_LETTERS = 6;
const letters = new Uint16Array(4 * STEM_LETTERS);
const [D, E, G, I, N, S, U, Y, L, NINE] = Buffer.from("deginsuyl9");

export function isUnspaced(code: number): boolean {
  return (FOLDED[code] || fold(code)) === UNSPACED_LETTER;
}

/** A pair's lowest bit is set, and that of a single word or character is not. */
export function isPair(term: number): boolean {
  return (term & 1) === 1;
}

let scratch = new Int32Array(1024);

/** Each word and unspaced character, and each pair of neighbours within one of the texts. */
export function termsOf(...texts: string[]): Int32Array {
  const most = texts.reduce((sum, text) => sum + 2 * text.length, 0);
  if (most > scratch.length) scratch = new Int32Array(2 * most);
  return scratch.slice(
    0,
    texts.reduce((count, text) => writeTerms(text, scratch, count), 0),
  );
}

/** Returns where they end. */
function writeTerms(text: string, terms: Int32Array, from: number): number {
  let [count, size, previous] = [from, 0, 0];
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 32;
    const letter = FOLDED[code] || fold(code);
    if (letter > UNSPACED_LETTER) {
      if (size < letters.length) letters[size++] = letter;
      continue;
    }
    if (letter === IGNORED || (size === 0 && letter === SEPARATOR)) continue;
    const term = size > 0 ? stemOf(size) : mix(code) & ~1;
    if (size > 0 && letter === UNSPACED_LETTER) at--; // it ended a word, and is a term of its own
    size = 0;
    terms[count++] = term;
    if (previous !== 0) terms[count++] = mix(Math.imul(previous, 31) + term) | 1;
    previous = term;
  }
  return count;
}

let functionTerms: ReadonlySet<number> | undefined;

/** Such as "what" and "did", which are rare in statements, and so would pass for telling. */
export function isFunctionTerm(term: number): boolean {
  functionTerms ??= new Set(termsOf(...FUNCTION_WORDS));
  return functionTerms.has(term);
}

function fold(code: number): number {
  const character = String.fromCharCode(code);
  if (IS_UNSPACED.test(character)) FOLDED[code] = UNSPACED_LETTER;
  else if (/[\p{M}\xad]/u.test(character)) FOLDED[code] = IGNORED;
  else if (/\p{sc=Hangul}|\p{Cs}/u.test(character)) FOLDED[code] = code;
  else if (/[\p{L}\p{N}]/u.test(character)) FOLDED[code] = character.normalize("NFKD").toLowerCase().charCodeAt(0);
  else FOLDED[code] = SEPARATOR;
  return FOLDED[code];
}

/** Hashes the word in `letters` less its English ending, so that "carries", "carried" and "carry" are one. */
function stemOf(length: number): number {
  let size = length;
  if (size > 3 && letters[size - 1] === S && letters[size - 2] !== S && letters[size - 2] !== U) size--;
  if (size > 5 && letters[size - 3] === I && letters[size - 2] === N && letters[size - 1] === G) size -= 3;
  else if (size > 4 && letters[size - 2] === E && letters[size - 1] === D) size -= 2;
  else if (size > 5 && letters[size - 2] === L && letters[size - 1] === Y) size -= 2;
  else if (size > 3 && letters[size - 1] === E) size--;
  if (size > 3 && letters[size - 1] === Y) letters[size - 1] = I;
  else if (size > 3 && letters[size - 1] === letters[size - 2]) size--;
  size = Math.min(size, STEM_LETTERS);
  // A number, or a code such as "INV20417", is matched whole.
  if (letters[0] <= NINE || letters[length - 1] <= NINE) size = length;
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < size; at++) hash = Math.imul(hash ^ letters[at], 0x01000193);
  return mix(hash) & ~1;
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
