// References, systems' outputs and the source, line by line, from text files, streams, WMT's XML or memory.

import { resolve, sep } from "node:path";
import { DynctxError, option } from "../../errors.js";
import { endingOf } from "../../io/files.js";
import { invalidData } from "../../io/input.js";
import { sentencesOf } from "../../io/lines.js";
import { optionError } from "../../options.js";
import type { Role, WmtFile, WmtText } from "./wmt-xml.js";

type Stream = AsyncIterable<Uint8Array | string>;

/** A file's path, a stream of its contents, or its lines. */
export type Text = string | Stream | readonly string[];

export interface TestSetInput {
  /** One for each reference translation. An XML file gives all that it holds. */
  readonly references: readonly Text[];
  /** Takes only this translator's reference from XML. */
  readonly referenceName?: string;
  /** Paths, or texts by name. A stream among paths is named `stdin`. By default, the systems in the references' XML. */
  readonly systems?: readonly (string | Stream)[] | Readonly<Record<string, Text>>;
  readonly source?: Text;
}

export interface TestSet {
  /** Null where a reference in XML lacks a segment that another has. */
  readonly references: readonly (readonly (string | null)[])[];
  /** `path` is absolute, and set for a text file. */
  readonly systems: readonly { readonly name: string; readonly path?: string; readonly lines: readonly string[] }[];
  readonly source?: readonly string[];
  readonly notes: readonly string[];
}

/** One text. `origin` names it in messages. */
type Part = { readonly origin: string; readonly lines: readonly string[] } | XmlPart;

interface XmlPart extends WmtText {
  readonly origin: string;
  readonly author: string;
}

interface Output {
  readonly name: string;
  readonly path?: string;
  readonly part: Part;
}

type PartReader = (text: Text, role: Role, description: string) => Promise<Part[]>;

const STREAM_NAME = "stdin";
const ROLES = { src: "the source", ref: "a reference", hyp: "a system's output" };
const NO_SYSTEM = "Name at least one system's output.";

/** The parser is loaded only for XML. */
const wmtXml = () => import("./wmt-xml.js");

export async function loadTestSet(input: TestSetInput): Promise<TestSet> {
  const read = partReader();
  const all = (await Promise.all(input.references.map((text) => read(text, "ref", "the reference")))).flat();
  const keys = all.some(isFromXml) ? (await wmtXml()).segmentsOf(all.filter(isFromXml)) : [];
  const withGaps = (part: Part): readonly (string | null)[] =>
    isFromXml(part) ? keys.map((key) => part.segments.get(key) ?? null) : part.lines;
  const whole = (part: Part): readonly string[] => (isFromXml(part) ? inOrder(part, keys) : part.lines);
  const first = { origin: all[0].origin, lines: withGaps(all[0]) };
  if (first.lines.length === 0) {
    throw invalidData(`${first.origin} is empty. Give a reference with one sentence a line.`);
  }
  const references = pickReferences(all, input.referenceName);
  const outputs = await readOutputs(input.systems ?? input.references.filter(isXml), read);
  const [source] = input.source === undefined ? [] : await read(input.source, "src", "the source");
  const notes = await checkLanguages(references.filter(isFromXml), outputs.map(({ part }) => part).filter(isFromXml));

  const parts = [...references, ...outputs.map(({ part }) => part), ...(source ? [source] : [])];
  const count = commonCount([first.lines, ...parts.flatMap((part) => (isFromXml(part) ? [] : [part.lines]))]);
  const counted = <Line extends string | null>({ origin }: Part, lines: readonly Line[]): readonly Line[] => {
    if (endsAt(lines, count)) return lines.slice(0, count);
    const remedy = "Give one line for each sentence, an empty one where there is no translation.";
    throw invalidData(`${origin} has ${lines.length} lines, but ${first.origin} has ${first.lines.length}. ${remedy}`);
  };
  return {
    references: references.map((part) => counted(part, withGaps(part))),
    systems: outputs.map(({ name, path, part }) => ({ name, path, lines: counted(part, whole(part)) })),
    source: source && counted(source, whole(source)),
    notes,
  };
}

/** The first text's number of lines, less any blank ones at the end that another text lacks. */
function commonCount(texts: readonly (readonly (string | null)[])[]): number {
  const shortest = texts.reduce((least, { length }) => Math.min(least, length), Infinity);
  return shortest > 0 && texts.every((lines) => endsAt(lines, shortest)) ? shortest : texts[0].length;
}

function endsAt(lines: readonly (string | null)[], count: number): boolean {
  return lines.length >= count && lines.slice(count).every((line) => line?.trim() === "");
}

async function readOutputs(given: NonNullable<TestSetInput["systems"]>, read: PartReader): Promise<Output[]> {
  const named = Array.isArray(given) ? nameFiles(given) : Object.entries<Text>(given as Record<string, Text>);
  const outputs: Output[] = [];
  for (const [name, text] of named) {
    const path = typeof text === "string" && !isXml(text) ? resolve(text) : undefined;
    for (const part of await read(text, "hyp", name)) {
      if (name === STREAM_NAME && !path && !isFromXml(part) && part.lines.length === 0) {
        throw new DynctxError("INVALID_OPTION", `${NO_SYSTEM} Nothing came from ${name}.`);
      }
      outputs.push({ name: (isFromXml(part) && part.author) || name, path, part });
    }
  }
  checkNames(outputs.map(({ name }) => name));
  return outputs;
}

export function isXml(text: Text): text is `${string}.xml${"" | ".gz"}` {
  return typeof text === "string" && endingOf(text) === ".xml";
}

function isFromXml(part: Part): part is XmlPart {
  return "segments" in part;
}

/** Parses an XML file once, however many roles it has. */
function partReader(): PartReader {
  const files = new Map<string, Promise<WmtFile>>();
  return async (text, role, description) => {
    if (typeof text !== "string") {
      const lines = Symbol.asyncIterator in text ? await sentencesOf(description, text) : text;
      return [{ origin: description, lines }];
    }
    if (!isXml(text)) return [{ origin: text, lines: await sentencesOf(text) }];
    const file = files.get(text) ?? wmtXml().then(({ readWmtXml }) => readWmtXml(text));
    files.set(text, file);
    // XML that is not WMT's is refused by its kind.
    if ((await file).documents.size === 0) await sentencesOf(text);
    const texts = [...(await file)[role]];
    if (texts.length === 0)
      throw invalidData(`${text} has no <${role}> element. Give a file that holds ${ROLES[role]}.`);
    return texts.map(([author, written]) => ({ ...written, origin: author ? `${author} in ${text}` : text, author }));
  };
}

function pickReferences(parts: readonly Part[], name?: string): readonly Part[] {
  if (name === undefined) return parts;
  const authors = parts.filter(isFromXml).map(({ author }) => author);
  if (authors.includes(name)) return parts.filter((part) => !isFromXml(part) || part.author === name);
  const others = authors.length > 0 ? `There are ${authors.join(", ")}.` : "Only those in WMT's XML have names.";
  throw optionError("referenceName", `no reference is named ${name}. ${others}`);
}

/** References in two languages would make every score wrong. A system's tag is only its authors' word. */
async function checkLanguages(references: readonly XmlPart[], systems: readonly XmlPart[]): Promise<string[]> {
  const first = references.find(({ language }) => language);
  if (!first) return [];
  const { mayBeOneLanguage } = await wmtXml();
  const strangers = (parts: readonly XmlPart[]): string[] =>
    parts
      .filter(({ language }) => !mayBeOneLanguage(language, first.language))
      .map(
        ({ origin, language }) =>
          `${origin} is tagged ${language}, but the reference ${first.author} ${first.language}.`,
      );
  const [problem] = strangers(references);
  if (problem) throw invalidData(`${problem} Pick one with ${option("referenceName")}.`);
  return strangers(systems);
}

/** In the order of the references' segments, if they have ids. */
function inOrder({ origin, segments }: XmlPart, keys: readonly string[]): string[] {
  if (keys.length === 0) return [...segments.values()];
  const missing = keys.filter((key) => !segments.has(key));
  if (missing.length === 0) return keys.map((key) => segments.get(key) as string);
  const counts = `${keys.length - missing.length} of the reference's ${keys.length} segments`;
  throw invalidData(`${origin} has ${counts}. Add the others, starting with ${missing[0]}.`);
}

/** Each file's name less `.txt`, with as many of its folders as tell it from the others. */
function nameFiles(texts: readonly (string | Stream)[]): [name: string, text: Text][] {
  const paths = texts.map((text) =>
    typeof text === "string" ? resolve(text).replace(/\.txt(\.gz)?$/i, "") : STREAM_NAME,
  );
  const tailsOf = (path: string): string[] => path.split(sep).map((_, at, steps) => steps.slice(-1 - at).join("/"));
  const sharers = new Map<string, number>();
  for (const tail of [...new Set(paths)].flatMap(tailsOf)) sharers.set(tail, (sharers.get(tail) ?? 0) + 1);
  return paths.map((path, at) => [tailsOf(path).find((tail) => sharers.get(tail) === 1) ?? path, texts[at]]);
}

function checkNames(names: readonly string[]): void {
  if (names.length === 0) throw new DynctxError("INVALID_OPTION", NO_SYSTEM);
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) throw invalidData(`Two systems are named ${repeated}. Give each once, or rename one.`);
}
