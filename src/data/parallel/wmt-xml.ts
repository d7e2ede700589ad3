// WMT's XML since 2021: each <doc> holds <src>, <ref translator> and <hyp system>, and each of these holds <seg id>.

import { SaxesParser } from "saxes";
import { invalidData } from "../../io/input.js";
import { readLines } from "../../io/lines.js";
import { giveTurn, isOverdue } from "../../turns.js";

export type Role = "src" | "ref" | "hyp";

/** What one translator or system wrote. */
export interface WmtText {
  /** Its first `lang`. */
  readonly language?: string;
  /** By document and segment id, in the file's order. */
  readonly segments: Map<string, string>;
}

export interface WmtFile extends Readonly<Record<Role, Map<string, WmtText>>> {
  /** The document of each segment. */
  readonly documents: Map<string, string>;
}

export async function readWmtXml(path: string): Promise<WmtFile> {
  const file: WmtFile = { src: new Map(), ref: new Map(), hyp: new Map(), documents: new Map() };
  const parser = new SaxesParser();
  const refuse = (problem: string): never => {
    throw invalidData(`${path}:${parser.line}: ${problem}`);
  };
  const isRole = (name: string): name is Role => name === "src" || name === "ref" || name === "hyp";
  let [document, isTestSuite] = ["", false];
  let text: WmtText | undefined;
  let open: { key: string; content: string } | undefined;

  parser.on("error", ({ message }) =>
    refuse(`invalid XML (${message.replace(/^[\d:]+ |\.$/g, "")}). Repair the file.`),
  );
  parser.on("opentag", ({ name, attributes }) => {
    if (name === "doc") {
      // Test suites are translated with the test set, but are no part of it.
      [document, isTestSuite] = [attributes.id, "testsuite" in attributes];
    } else if (isRole(name) && !isTestSuite) {
      const author = name === "src" ? "" : (attributes.system ?? attributes.translator ?? "");
      text = file[name].get(author) ?? { language: attributes.lang, segments: new Map() };
      file[name].set(author, text);
    } else if (name === "seg" && text) {
      open = { key: `segment ${attributes.id} of document ${document}`, content: "" };
      if (text.segments.has(open.key)) {
        refuse(`${open.key} comes twice. Keep one target language, and give each document and segment its own id.`);
      }
      file.documents.set(open.key, document);
    }
  });
  const append = (content: string): void => {
    if (open) open.content += content;
  };
  parser.on("text", append);
  parser.on("cdata", append);
  parser.on("closetag", ({ name }) => {
    if (isRole(name)) text = undefined;
    if (name !== "seg" || !open) return;
    text?.segments.set(open.key, open.content.trim());
    open = undefined;
  });
  let separator = "";
  for await (const lines of readLines(path)) {
    parser.write(separator + lines.join("\n"));
    separator = "\n";
    if (isOverdue()) await giveTurn();
  }
  parser.close();
  return file;
}

/** The segments that these texts cover, in the order of a test set's lines. */
export function segmentsOf(texts: Iterable<WmtText>): string[] {
  return [...new Set([...texts].flatMap(({ segments }) => [...segments.keys()]))];
}

/** WMT's own files spell one language in several ways, such as `en`, `en-US` and `eng`, and some clip it to `ng`. */
export function mayBeOneLanguage(one = "", other = ""): boolean {
  const [first, second] = [one, other].map((tag) => tag.toLowerCase().split(/[-_]/)[0]);
  const canonical = (code: string): string => (/^[a-z]{2,3}$/.test(code) ? new Intl.Locale(code).language : code);
  return first.includes(second) || second.includes(first) || canonical(first) === canonical(second);
}
