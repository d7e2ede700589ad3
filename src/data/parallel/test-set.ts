// References, systems' outputs and the source, line by line, from text files, WMT's XML or memory.

import { resolve, sep } from "node:path";
import { DynctxError } from "../../errors.js";
import { endingOf } from "../../io/files.js";
import { invalidData } from "../../io/input.js";
import { linesOf } from "../../io/lines.js";
import type { Segments, WmtFile } from "./wmt-xml.js";

/** A file's path, or its lines. */
export type Text = string | readonly string[];

export interface TestSetInput {
  /** One for each reference translation. An XML file gives all that it holds. */
  readonly references: readonly Text[];
  /** Paths, or texts by name. By default, the systems in the references' XML. */
  readonly systems?: readonly string[] | Readonly<Record<string, Text>>;
  readonly source?: Text;
}

export interface TestSet {
  readonly references: readonly (readonly string[])[];
  /** `path` is absolute, and set for a text file. */
  readonly systems: readonly { readonly name: string; readonly path?: string; readonly lines: readonly string[] }[];
  readonly source?: readonly string[];
}

/** One text. `origin` names it in messages, and `author` is set for those from XML. */
interface Part {
  readonly origin: string;
  readonly author?: string;
  readonly content: readonly string[] | Segments;
}

function isXml(text: Text): text is `${string}.xml${"" | ".gz"}` {
  return typeof text === "string" && endingOf(text) === ".xml";
}

export async function loadTestSet(input: TestSetInput): Promise<TestSet> {
  const read = partReader();
  const references = (await Promise.all(input.references.map((text) => read(text, "ref", "the reference")))).flat();
  const [first] = references;
  const keys = [...new Set(references.flatMap(({ content }) => ("get" in content ? [...content.keys()] : [])))];
  const count = "get" in first.content ? keys.length : first.content.length;
  if (count === 0) throw invalidData(`${first.origin} is empty. Give a reference with one sentence a line.`);

  const aligned = ({ origin, content }: Part, mayHaveGaps = false): readonly string[] => {
    const lines = "get" in content ? inOrder(content, keys, mayHaveGaps ? undefined : origin) : content;
    if (lines.length === count) return lines;
    const remedy = "Give one line for each sentence, an empty one where there is no translation.";
    throw invalidData(`${origin} has ${lines.length} lines, but ${first.origin} has ${count}. ${remedy}`);
  };

  const given = input.systems ?? input.references.filter(isXml);
  const named = Array.isArray(given) ? nameFiles(given) : Object.entries<Text>(given as Record<string, Text>);
  const systems = await Promise.all(
    named.map(async ([name, text]) =>
      (await read(text, "hyp", name)).map((part) => ({
        name: part.author || name,
        path: typeof text === "string" && !isXml(text) ? resolve(text) : undefined,
        lines: aligned(part),
      })),
    ),
  );
  checkNames(systems.flat().map(({ name }) => name));
  return {
    references: references.map((part) => aligned(part, true)),
    systems: systems.flat(),
    source: input.source === undefined ? undefined : aligned((await read(input.source, "src", "the source"))[0]),
  };
}

/** Parses an XML file once, however many roles it has. */
function partReader(): (text: Text, kind: keyof WmtFile, description: string) => Promise<Part[]> {
  const files = new Map<string, Promise<WmtFile>>();
  return async (text, kind, description) => {
    if (typeof text !== "string") return [{ origin: description, content: text }];
    if ([".sgm", ".sgml"].includes(endingOf(text)))
      throw invalidData(`${text} is SGML. Give the plain text, one sentence a line, or XML.`);
    if (!isXml(text)) return [{ origin: text, content: await linesOf(text) }];
    const file = files.get(text) ?? import("./wmt-xml.js").then(({ readWmtXml }) => readWmtXml(text));
    files.set(text, file);
    const texts = [...(await file)[kind]];
    if (texts.length === 0)
      throw invalidData(`${text} has no <${kind}> element. Give a file that holds ${ROLES[kind]}.`);
    return texts.map(([author, content]) => ({ origin: author ? `${author} in ${text}` : text, author, content }));
  };
}

const ROLES = { src: "the source", ref: "a reference", hyp: "a system's output" };

/** In the order of the references' segments, if they have ids. A gap is a fault of `origin`, or else an empty line. */
function inOrder(segments: Segments, keys: readonly string[], origin?: string): string[] {
  if (keys.length === 0) return [...segments.values()];
  const missing = keys.filter((key) => !segments.has(key));
  if (origin !== undefined && missing.length > 0) {
    const counts = `${keys.length - missing.length} of the reference's ${keys.length} segments`;
    throw invalidData(`${origin} has ${counts}. Add the others, starting with ${missing[0]}.`);
  }
  return keys.map((key) => segments.get(key) ?? "");
}

/** Each file's name less `.txt`, with as many of its folders as tell it from the others. */
function nameFiles(paths: readonly string[]): [name: string, path: string][] {
  const steps = paths.map((path) =>
    resolve(path)
      .replace(/\.txt(\.gz)?$/i, "")
      .split(sep),
  );
  const tail = (parts: string[], depth: number): string => parts.slice(-depth).join("/");
  return steps.map((own, index) => {
    const others = steps.filter((parts) => parts.join("/") !== own.join("/"));
    let depth = 1;
    while (others.some((parts) => tail(parts, depth) === tail(own, depth))) depth++;
    return [tail(own, depth), paths[index]];
  });
}

function checkNames(names: readonly string[]): void {
  if (names.length === 0) throw new DynctxError("INVALID_OPTION", "Name at least one system's output.");
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) throw invalidData(`Two systems are named ${repeated}. Give each once, or rename one.`);
}
