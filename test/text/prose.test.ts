import fc from "fast-check";
import { expect, test } from "vitest";
import { asProse } from "../../src/text/prose.js";

const seen = (text: string): string => asProse(text).replaceAll("\ufeff", "");

test.each([
  ["It is **very old**, *red* and _round_.", "It is very old, red and round."],
  ["Run `make _all_ *now*` first.", "Run make _all_ *now* first."],
  ['See [the **old** map](a/b_(c).md "Map"), or <bo@example.com>.', "See the old map, or bo@example.com."],
  ["[![build](https://example.com/a.svg)](https://example.com) Done", "build Done"],
  ["Bo wrote:\n> Yes.\n>\n> > Really?", "Bo wrote:\n Yes.\n\n Really?"],
  ['Press <kbd>Tab</kbd> <a href="x">here</a>, not `<b>`.', "Press Tab here, not <b>."],
])("hides the marks of %j", (text, read) => expect(seen(text)).toBe(read));

test.each([
  "2*3*4 and a * b * c",
  "To: Ivo Petrov <ivo@example.com>",
  "* one\n* two",
  "snake_case_name and __init__",
  "*.txt, *.md and src/*/lib/*",
  "calls[0](x) and a[1]",
  "`` quoted '' and `` again ''",
  ">= 3\n>5 mm",
  "a *lone star\n\nand another* one",
])("leaves %j alone", (text) => expect(asProse(text)).toBe(text));

test.each(["\n", "\r\n", "\r", "\n   ", "\n> "])("joins the lines that were wrapped with %j, and no others", (end) => {
  const full = [
    "The lock was built in the spring",
    "of that year by the firm of Ada",
    "Quill and Sons, who also dug it.",
  ];
  const own = ["Keeper: Bo Lind, of the upper reach", "- A second key hangs by the door", "- Oil", "Grease"];
  const lines = seen([...full, ...own].join(end)).split(/[\r\n]+/);
  expect(lines.map((line) => line.trim())).toEqual([full.join(" "), ...own]);
});

test("keeps every offset", () => {
  const pieces = fc.constantFrom(
    ..."*_`[]()<>!@ \n\r😀",
    "a",
    "Word",
    "](x)",
    "**",
    "long enough to be a wrapped line\n",
  );
  const keeps = (parts: string[]): boolean => {
    const [text, prose] = [parts.join(""), asProse(parts.join(""))];
    return prose.length === text.length && prose.split("").every((unit, at) => unit === text[at] || /\s/.test(unit));
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 40, size: "max" }), keeps), { seed: 1, numRuns: 2000 });
});
