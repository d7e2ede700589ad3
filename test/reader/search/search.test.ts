import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SearchDocument } from "../../../src/reader/search/document.js";
import { cutPassages } from "../../../src/reader/search/passages.js";
import { prepareText } from "../../../src/reader/search/prepared-text.js";
import { MOST_CHARACTERS } from "../../../src/reader/search/sources.js";
import { folderOf, SAVED_AS, scratch } from "../../support/files.js";

/** Sentences of ten words, each with its number. */
const prose = (words: number): string =>
  Array.from({ length: words / 10 }, (_, at) => `Line ${at} goes on for a while and then stops.`).join(" ");
const cut = (text: string): string[] => [...cutPassages(text)].map(({ start, end }) => text.slice(start, end));
const wrapped = (text: string): string => text.replace(/(.{1,70}) /g, "$1\n");

test.each([
  ["a short note", [`Notes\n\n${prose(100)}\n\n- milk\n- eggs\n\n${prose(100)}`]],
  ["paragraphs", [prose(100), prose(390), prose(70)]],
  ["wrapped paragraphs", [wrapped(prose(200)), wrapped(prose(200))]],
  ["headings", [`# One\n\n${prose(200)}`, `Two\n\n${prose(300)}`, `## Three\n\n- a\n\n- b\n\n${prose(70)}`]],
  ["short neighbours", [`${prose(30)}\n\n${prose(100)}\n\n${prose(40)}`, prose(200)]],
])("cuts %s", (_, passages) => {
  const text = passages.join("\n\n");
  expect(cut(text)).toEqual(passages);
  expect(cut(text.replaceAll("\n", "\r\n"))).toEqual(passages.map((one) => one.replaceAll("\n", "\r\n")));
});

test("takes long lines for paragraphs", () => {
  expect(cut(`${prose(150)}\n${prose(160)}\n`)).toEqual([prose(150), prose(160)]);
});

test("finds the paragraphs of quoted mail", () => {
  const [first, second] = [prose(200), prose(210)].map((one) => wrapped(one).replace(/^/gm, "> "));
  expect(cut(`${first}\n>\n${second}`)).toEqual([`${first}\n>`, second]);
});

test("splits a long paragraph between sentences, with one of overlap", () => {
  const parts = cut(prose(1000)).map((part) => part.split(/(?<=\.) /));
  expect(parts.length).toBeGreaterThan(4);
  for (const [at, sentences] of parts.entries()) {
    expect(sentences.length >= 6 && sentences.length <= 25).toBe(true);
    if (at > 0) expect(sentences[0]).toBe(parts[at - 1].at(-1));
  }
});

test("on any text, passages are bounded, move on, split no character, and leave out only white space", () => {
  const pieces = ["a", "word ", "It ends. ", "\n", "\n\n", "# H\n\n", " ", "東", "。", "😀", "-", "\r", "x\n"];
  const run = fc.tuple(fc.constantFrom(...pieces), fc.constantFrom(1, 2, 30, 300, 20_000));
  const check = (runs: [string, number][]): void => {
    const text = `A${runs.map(([piece, count]) => piece.repeat(count)).join("")}`;
    let [before, covered] = [-1, 0];
    for (const { start, end } of cutPassages(text)) {
      if (start <= before || end <= start || end - start > 20_000) expect.fail(`${start} to ${end}`);
      if (text.slice(covered, start).trim() || /\p{Cs}/u.test(text.slice(start, end))) expect.fail(`at ${start}`);
      [before, covered] = [start, end];
    }
    expect(text.slice(covered).trim()).toBe("");
  };
  fc.assert(fc.property(fc.array(run, { maxLength: 6 }), check), { seed: 1, numRuns: 200 });
});

test.each(["\n", "\r\n", "\r"])("finds the line of any offset, with %j", (end) => {
  const document = new SearchDocument(`abc${end}`.repeat(5000));
  const width = 3 + end.length;
  for (const line of [4000, 1, 1025, 5000]) {
    expect([document.lineAt((line - 1) * width), document.lineAt(line * width - 1)]).toEqual([line, line]);
  }
});

const FACTS = [
  "The ferry carried timber to Málaga.",
  "York has a new mayor.",
  "New York has a mayor.",
  "Invoice INV20417 is late.",
  "Invoice INV20418 is late.",
  "京都の東に寺がある。",
  "東京の都に寺がある。",
];

test.each([
  ["who CARRIES things", 0],
  ["malaga", 0],
  ["Who is the mayor of New York?", 2],
  ["inv20418", 4],
  ["東京の寺は", 6],
])("ranks first the passage for %s", async (question, expected) => {
  const text = await prepareText(FACTS);
  const [first, second] = text.search(question, 2);
  expect(first.passage.text).toBe(FACTS[expected]);
  expect(first.score).toBeGreaterThan(second.score);
});

test("a heading or a file's name speaks for its passages, and a question without a shared word still gets some", async () => {
  const manual = `# Boats\n\n${prose(200)}\n\n# Trains\n\n${prose(200)}\n\n${prose(210)}`;
  const text = await prepareText([{ text: manual }, { text: "Ten euros.", name: "notes/bus-fares.md" }]);
  expect(text.search("train", 2).map(({ score }) => score > 0)).toEqual([true, true]);
  expect(text.search("fare", 1)[0].passage.document.file).toBe("notes/bus-fares.md");
  expect(text.search("zebra", 2).map(({ passage }) => passage)).toEqual(text.passages.slice(0, 2));
  expect((await prepareText(" One line. ")).search("zebra", 3)).toMatchObject([{ passage: { start: 1, end: 10 } }]);
});

test.each(SAVED_AS)("a file saved %s gives exact slices", async (_, save) => {
  const text = await prepareText({ path: scratch("a.txt", save(`${prose(200)}\n\nZoë rows. ${prose(200)}\n`)) });
  const [{ passage }] = text.search("zoe", 1);
  expect(passage.text).toMatch(/^Zo.* stops\.$/);
  expect(passage.document.text.slice(passage.start, passage.end)).toBe(passage.text);
});

test("a folder gives its text, Markdown and mail files once, and counts the others", async () => {
  const folder = folderOf({
    "a.TXT": "A",
    README: "R",
    "sub/b.md": "B",
    "sub/c.eml": "Subject: C\n\nHello",
    "sub/empty.txt": "",
    "d.pdf": "%PDF-1.7",
    "e.pdf": "%PDF-1.7",
    "latin.txt": Buffer.from("café", "latin1"),
    ".git/f.txt": "F",
    "sub/node_modules/g.md": "G",
  });
  symlinkSync(folder, join(folder, "sub/loop"));
  symlinkSync("self.txt", join(folder, "self.txt"));
  const { documents, skipped } = await prepareText([{ path: folder }, { path: join(folder, "a.TXT") }]);
  expect(documents.map(({ file = "" }) => relative(folder, file))).toEqual([
    "README",
    "a.TXT",
    join("sub", "b.md"),
    join("sub", "c.eml"),
  ]);
  expect(Object.fromEntries(skipped)).toEqual({ ".pdf": 2, unreadable: 2, "no ending": 1 });
});

test("mail is read as a person sees it", async () => {
  const mailbox = `From zoe@example.com Mon Jan  4 10:00:00 2027
Received: by mail.example.com
Subject: =?utf-8?q?Caf=C3=A9?=
From: Zoe <zoe@example.com>
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

The caf=E9 opens on Mon=
day.
>From nine.

From here on it is quiet.

From bo@example.com Mon Jan  4 11:00:00 2027
Date: Mon, 4 Jan 2027 11:00:00 +0100
Content-Type: text/html
Content-Transfer-Encoding: base64

${btoa('<style>p{}</style><p>Tea &amp; <a href="x">cake</a></p><table><tr><td>Total</td><td>12</td></tr></table>')}
`;
  const { documents } = await prepareText({ path: scratch("inbox.mbox", mailbox) });
  expect(documents).toMatchObject([
    {
      text: "From: Zoe <zoe@example.com>\nSubject: Café\n\nThe café opens on Monday.\nFrom nine.\n\nFrom here on it is quiet.",
      decoded: true,
      message: 1,
    },
    { text: "Date: Mon, 4 Jan 2027 11:00:00 +0100\n\nTea & cake\n\nTotal 12", message: 2 },
  ]);
});

test.each([
  ["a PDF", () => ({ path: scratch("a.pdf", "%PDF-1.7") }), "a.pdf: this is a PDF. Save its text"],
  ["a binary file", () => ({ path: scratch("a.txt", "a\0b") }), "a.txt: this is not UTF-8 text"],
  ["a missing file", () => ({ path: scratch("absent.txt") }), "Cannot read"],
  ["a folder without text", () => ({ path: folderOf({ "a.pdf": "" }) }), "only others (1 .pdf)"],
  ["an empty text", () => " \n", "The text is empty"],
  ["too much text", () => ["a", "a".repeat(MOST_CHARACTERS)], "limit of 20,000,000 characters"],
  ["something else", () => 7 as never, "expected a string, { text, name } or { path }"],
])("refuses %s", async (_, source, message) => {
  await expect(prepareText(source())).rejects.toThrow(message);
});

test("preparing gives the event loop turns, in which it can be aborted", async () => {
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await expect(prepareText("a. ".repeat(5_000_000), controller)).rejects.toMatchObject({ code: "ABORTED" });
});
