// WMT's XML since 2021: each <doc> holds <src>, <ref translator> and <hyp system>, and each of these holds <seg id>.

import { SaxesParser } from "saxes";
import { DynctxError } from "../../errors.js";
import { linesOf } from "../../io/lines.js";

/** Text by document and segment id, in the file's order. */
export type Segments = ReadonlyMap<string, string>;

/** The texts of each kind, by translator or system. */
export type WmtFile = Record<"src" | "ref" | "hyp", Map<string, Map<string, string>>>;

export async function readWmtXml(path: string): Promise<WmtFile> {
  const file: WmtFile = { src: new Map(), ref: new Map(), hyp: new Map() };
  const parser = new SaxesParser();
  const refuse = (problem: string): never => {
    throw new DynctxError("INVALID_DATA", `${path}:${parser.line}: ${problem}`);
  };
  let [document, isTestSuite] = ["", false];
  let language: string | undefined;
  let segments: Map<string, string> | undefined;
  let open: { key: string; text: string } | undefined;

  parser.on("error", ({ message }) =>
    refuse(`invalid XML (${message.replace(/^[\d:]+ |\.$/g, "")}). Repair the file.`),
  );
  parser.on("opentag", ({ name, attributes }) => {
    if (name === "doc") {
      // Test suites are translated with the test set, but are no part of it.
      [document, isTestSuite] = [attributes.id, "testsuite" in attributes];
    } else if ((name === "src" || name === "ref" || name === "hyp") && !isTestSuite) {
      if (name !== "src" && attributes.lang) {
        language ??= attributes.lang;
        if (attributes.lang !== language) refuse(`${attributes.lang} follows ${language}. Keep one target language.`);
      }
      const author = name === "src" ? "" : (attributes.system ?? attributes.translator ?? "");
      segments = file[name].get(author) ?? new Map();
      file[name].set(author, segments);
    } else if (name === "seg" && segments) {
      open = { key: `segment ${attributes.id} of document ${document}`, text: "" };
      if (segments.has(open.key)) refuse(`${open.key} comes twice. Give each document and segment its own id.`);
    }
  });
  const append = (text: string): void => {
    if (open) open.text += text;
  };
  parser.on("text", append);
  parser.on("cdata", append);
  parser.on("closetag", ({ name }) => {
    if (name === "src" || name === "ref" || name === "hyp") segments = undefined;
    if (name !== "seg" || !open) return;
    segments?.set(open.key, open.text.trim());
    open = undefined;
  });
  parser.write((await linesOf(path)).join("\n")).close();
  return file;
}
