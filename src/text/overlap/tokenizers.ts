// Where sacreBLEU's tokenisers put spaces. Their oddities are kept, since published scores rest on them.

import { isSpace } from "./symbols.js";

/** ASCII's, but for the apostrophe, comma, hyphen and period. */
const SYMBOL = /[!-&(-+/:-@[-`{-~]/g;
/** The span from U+2001 comes of a slip in sacreBLEU's table, which meant the ideographs from U+20000. */
const CHINESE =
  /[\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef]/g;
const TERCOM_ASIAN =
  /[\u2e80-\u2eff\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff01\uff02\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1f\uff61-\uff65]/g;

/** Of mteval-v13a, which WMT uses. */
export function tokenize13a(line: string): string {
  const joined = trimEnd(line).replaceAll("<skipped>", "").replaceAll("-\n", "");
  return splitMarks(apart(` ${unescaped(joined)} `, SYMBOL));
}

/** Of mteval-v14: Unicode's symbols, and its punctuation unless that lies between digits. */
export function tokenizeInternational(line: string): string {
  const marked = trimEnd(line)
    .replace(/(\P{N})(\p{P})/gu, "$1 $2 ")
    .replace(/(\p{P})(\P{N})/gu, " $1 $2");
  return apart(marked, /\p{S}/gu);
}

export function tokenizeChinese(line: string): string {
  let start = 0;
  while (isSpace(line.charCodeAt(start))) start++;
  return splitMarks(apart(apart(trimEnd(line.slice(start)), CHINESE), SYMBOL));
}

/** Tercom's normalisation with its support for Asian scripts, which parts ideographs but not kana. */
export function tokenizeTercomAsian(line: string): string {
  const joined = trimEnd(line).replaceAll("\n-", "").replaceAll("\n", " ");
  return apart(splitMarks(apart(` ${unescaped(joined)} `, SYMBOL).replaceAll("'s ", " 's ")), TERCOM_ASIAN);
}

function apart(text: string, characters: RegExp): string {
  return text.replace(characters, " $& ");
}

/** Periods and commas stay between digits, and hyphens unless a digit comes first. */
function splitMarks(text: string): string {
  return text
    .replace(/(\D)([.,])/g, "$1 $2 ")
    .replace(/([.,])(\D)/g, " $1 $2")
    .replace(/(\d)-/g, "$1 - ");
}

function unescaped(text: string): string {
  if (!text.includes("&")) return text;
  return text.replaceAll("&quot;", '"').replaceAll("&amp;", "&").replaceAll("&lt;", "<").replaceAll("&gt;", ">");
}

function trimEnd(text: string): string {
  let end = text.length;
  while (isSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(0, end);
}
