// Raw text as people keep it: text files, CNN's stories, tables and JSON Lines, alone or in a folder or archive.

import { basename } from "node:path";
import { z } from "zod";
import { option } from "../errors.js";
import { type Member, membersOf } from "../io/archives.js";
import { checkLimit, InputError, located, parseJson, validate } from "../io/input.js";
import { LIMITS } from "../io/limits.js";
import { readLines } from "../io/lines.js";
import { checkNotInputs, identityOf, replacesInput } from "../io/overwriting.js";
import type { TableOptions } from "../io/quoting.js";
import { readRows } from "../io/table.js";
import type { GivenEntity } from "./marked-text.js";

export interface TextDocument {
  readonly id?: string | number | null;
  readonly text: string;
  /** Its sentences become the questions. Without it, sentences are taken out of the text. */
  readonly summary?: string | readonly string[] | null;
  /** The names to mark, in place of those that would be found. */
  readonly entities?: readonly GivenEntity[];
}

/** For tables and JSON Lines. Their case does not matter. */
export interface ColumnOptions extends TableOptions {
  readonly textColumn?: string;
  readonly summaryColumn?: string;
  readonly entitiesColumn?: string;
}

export interface Placed {
  readonly document: TextDocument & { readonly id: string };
  /** For messages. */
  readonly place: string;
}

const TEXT_COLUMNS = ["article", "text", "document", "body", "content", "story"];
const SUMMARY_COLUMNS = ["highlights", "summary", "abstract"];
/** Names are joined within a document, and a text file is cut into documents to bound memory and false joins. */
const DOCUMENT = { lines: 2000, characters: 1 << 20 };

type Reader = (member: Member, name: string, options: ColumnOptions) => AsyncGenerator<Placed>;

const READERS = new Map<string, Reader>([
  ["txt", plainText],
  ["md", plainText],
  ["story", story],
  ["csv", table],
  ["tsv", table],
  ["jsonl", jsonLines],
  ["ndjson", jsonLines],
]);

/** A named file with another ending is plain text. In a folder or archive it is skipped, and so is an earlier `out`. */
export async function* documentsIn(
  path: string,
  options: ColumnOptions & { readonly out?: string },
  onSkip: (path: string) => void,
): AsyncGenerator<Placed> {
  await checkNotInputs([options.out], [path]);
  const output = options.out && (await identityOf(options.out));
  for await (const member of membersOf(path)) {
    const file = member.inside?.join("/") ?? basename(member.path);
    const [, name, ending = ""] = /^(.*?)(?:\.(\w+))??(?:\.gz)?$/is.exec(file) as RegExpExecArray;
    const known = READERS.get(ending.toLowerCase());
    const lone = ending.toLowerCase() === "json" ? jsonLines : plainText;
    const isOutput = known && output && output === (await identityOf(member.path));
    if (isOutput && !(await isPrepared(member))) throw replacesInput(options.out as string, member.path);
    if (member.inside && (!known || isOutput)) onSkip(member.path);
    else yield* (known ?? lone)(member, name, options);
  }
}

/** Whether a file holds questions, or nothing, and so no text that replacing it would lose. */
async function isPrepared({ path, read }: Member): Promise<boolean> {
  for await (const [first] of readLines(path, read())) return /^\{"id":.*,"passage":\["/s.test(first);
  return true;
}

async function* plainText({ path, read }: Member, name: string): AsyncGenerator<Placed> {
  let [lines, filled, characters, first, count]: [string[], number, number, number, number] = [[], 0, 0, 1, 0];
  const take = (): Placed => {
    const id = count++ === 0 ? name : `${name}.${count}`;
    const placed = { document: { id, text: lines.join("\n") }, place: `${path}:${first}` };
    [first, lines, filled, characters] = [first + lines.length, [], 0, 0];
    return placed;
  };
  for await (const batch of readLines(path, read())) {
    for (const line of batch) {
      // This line starts each book in the Children's Book Test's raw files.
      const isTitle = line.startsWith("_BOOK_TITLE_");
      if (isTitle && filled > 0) yield take();
      lines.push(isTitle ? "" : line);
      characters += line.length + 1;
      if (line.trim() && !isTitle) filled++;
      const endsSentence = /[.!?。]\W{0,4}$/.test(line.trimEnd().slice(-5));
      if ((filled >= DOCUMENT.lines && endsSentence) || characters >= DOCUMENT.characters) yield take();
    }
  }
  if (filled > 0) yield take();
}

async function* story({ path, read }: Member, name: string): AsyncGenerator<Placed> {
  const parts: string[][] = [[]];
  let characters = 0;
  try {
    for await (const batch of readLines(path, read())) {
      for (const line of batch) {
        if (line.trim().toLowerCase() === "@highlight") parts.push([]);
        else parts[parts.length - 1].push(line);
        characters += line.length + 1;
      }
      checkLimit(characters, LIMITS.textCharacters, "characters in a story", "Split it, or rename it to .txt.");
    }
  } catch (error) {
    throw located("INVALID_DATA", path, error);
  }
  const [text, ...highlights] = parts;
  const summary = highlights.map((lines) => lines.join(" "));
  yield { document: { id: name, text: text.join("\n"), summary }, place: path };
}

/** A column that is named must be there. */
function columnsFor({ textColumn, summaryColumn, entitiesColumn }: ColumnOptions) {
  const needed: Record<string, readonly string[]> = { text: textColumn ? [textColumn] : TEXT_COLUMNS };
  const optional: Record<string, readonly string[]> = { id: ["id"] };
  if (summaryColumn) needed.summary = [summaryColumn];
  else if (summaryColumn === undefined)
    optional.summary = SUMMARY_COLUMNS.filter((name) => name !== textColumn?.toLowerCase());
  if (entitiesColumn) needed.entities = [entitiesColumn];
  return { needed, optional };
}

const COLUMNS_REMEDY = `Name the columns with ${option("textColumn")} and ${option("summaryColumn")}.`;

async function* table({ path, read }: Member, name: string, options: ColumnOptions): AsyncGenerator<Placed> {
  const layout = { ...columnsFor(options), remedy: COLUMNS_REMEDY };
  let count = 0;
  for await (const { row, line } of readRows(path, layout, { quoting: options.quoting, input: read() })) {
    const { id, text = "", summary } = row;
    const entities = row.entities?.split("|").filter((entity) => entity.trim());
    yield { document: { id: id || `${name}-${count}`, text, summary, entities }, place: `${path}:${line}` };
    count++;
  }
}

async function* jsonLines({ path, read }: Member, name: string, options: ColumnOptions): AsyncGenerator<Placed> {
  const { needed, optional } = columnsFor(options);
  let [line, count] = [0, 0];
  try {
    for await (const batch of readLines(path, read())) {
      for (const text of batch) {
        line++;
        if (!text.trim()) continue;
        const keyed = validate(anyObject, parseJson(text, DOCUMENT_FORM), DOCUMENT_FORM);
        const values = new Map(Object.entries(keyed).map(([key, value]) => [key.trim().toLowerCase(), value]));
        const fields = Object.entries({ ...needed, ...optional }).map(([field, names]) => {
          const key = names.map((alias) => alias.toLowerCase()).find((alias) => values.has(alias));
          if (key === undefined && field in needed) {
            throw new InputError(`no key is called ${names.join(" or ")}. ${COLUMNS_REMEDY}`);
          }
          return [field, key === undefined ? undefined : values.get(key)];
        });
        yield { document: parseDocument(Object.fromEntries(fields), `${name}-${count++}`), place: `${path}:${line}` };
      }
    }
  } catch (error) {
    throw located("INVALID_DATA", `${path}:${line}`, error);
  }
}

const DOCUMENT_FORM = 'Write each document as {"text": "…", "summary": "…"}, in a file one on each line.';
const texts = z.union([z.string(), z.array(z.string())], "expected a string or a list of them");
const anyObject = z.looseObject({});
const documentSchema = z.object({
  id: z.union([z.string(), z.number()], "expected a string or a number").nullish(),
  text: texts.nullable(),
  summary: texts.nullish(),
  entities: z.array(texts).nullish(),
});

export function parseDocument(value: unknown, defaultId: string): Placed["document"] {
  const { id, text, summary, entities } = validate(documentSchema, value, DOCUMENT_FORM);
  return { id: `${id ?? defaultId}`, text: [text ?? ""].flat().join("\n\n"), summary, entities: entities ?? undefined };
}
