// Files whose lines are markup around sentences. Read as one sentence a line, they would give plausible nonsense.

import { endingOf } from "./files.js";
import { invalidData } from "./input.js";

/** Enough for the licence and the comments that may stand before a first entry. */
const HEAD = { lines: 200, characters: 1 << 15 };

/** Most are told by their contents, since an ending may be a language's code: .arb is also Standard Arabic. */
const KINDS: readonly (readonly [kind: string, contents: RegExp, ending?: RegExp])[] = [
  ["an XLIFF catalogue", /^<.*<xliff[\s>]|^<xliff[\s>]/s],
  ["a TMX translation memory", /^<.*<tmx[\s>]|^<tmx[\s>]/s],
  ["an HTML page", /^<(!doctype html|html[\s>])/i],
  ["an XML or SGML file", /^(<!--.*?-->\s*)?<(\?xml|!DOCTYPE|(resources|TS|plist|mteval|(src|ref|tst)set)[\s>])/s],
  ["an XML file", /^</, /^\.(xml|resx|resw|sgml?)$/],
  ["a gettext catalogue (PO)", /^msgid +".*^msgstr(\[0\])? +"/ms],
  ["JSON", /^(\[\s*)?\{\s*"[^"\n]*"\s*:|^\[\s*\n\s*["[]/],
  ["JSON", /^[[{"/]/, /^\.(json[5cl]?|ndjson)$/],
  ["an Apple strings catalogue", /^"[^\n]*" *= *"[^\n]*";\s*$/m, /^\.strings$/],
  ["a catalogue of keys and values", /^ *[\w."'-]+ *[=:]/m, /^\.(properties|ftl|ini|toml|ya?ml)$/],
  ["a subtitle file", /^(\d+:)?\d\d:\d\d[.,]\d{3} --> \d/m],
  ["an RTF document", /^\{\\rtf/],
];

const REMEDY = "Export its sentences to plain text, one on each line. The API also takes them as lists of strings.";

/** Refuses, by its kind, a file that starts with these lines and is not plain text. */
export function checkPlainText(path: string, lines: readonly string[]): void {
  const head = lines.slice(0, HEAD.lines).join("\n").trimStart().slice(0, HEAD.characters);
  const [kind] =
    KINDS.find(([, contents, ending]) => (ending?.test(endingOf(path)) ?? true) && contents.test(head)) ?? [];
  if (kind) throw invalidData(`${path}: this is ${kind}, whose markup would be taken for text. ${REMEDY}`);
}

/** The same for a file that should hold one sentence a line, and so no columns either. */
export function checkSentenceLines(path: string, lines: readonly string[]): void {
  checkPlainText(path, lines);
  const rows = lines.slice(0, HEAD.lines).filter((line) => line.trim());
  const separators = { ".tsv": ["\t"], ".csv": ["\t", ",", ";"] }[endingOf(path)] ?? [];
  const hasColumns = (separator: string): boolean =>
    rows.length > 1 && rows.every((row) => row.replace(/^"([^"]|"")*"/, "").includes(separator));
  if (separators.some(hasColumns)) {
    throw invalidData(`${path}: this is a table, all of whose columns would be taken for text. ${REMEDY}`);
  }
}
