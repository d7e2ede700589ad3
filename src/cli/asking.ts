// What ask and explain share.

import { existsSync } from "node:fs";
import type { Argv } from "yargs";
import { DynctxError } from "../errors.js";
import type { Reader, Reply, SearchSource } from "../index.js";
import { optionError } from "../options.js";
import { DEVICE_OPTIONS, MODEL_OPTION, path, THRESHOLD_OPTION } from "./options.js";
import { counted, note, noteUnknown } from "./output.js";

export function askingOptions(parser: Argv) {
  return parser
    .positional("question", { type: "string", describe: "In any wording, or with [X] where the answer goes" })
    .positional("files", {
      type: "string",
      array: true,
      describe: "Text, Markdown or mail files, or folders of them",
      defaultDescription: "standard input",
    })
    .options({
      text: path("The text itself, in place of files"),
      entity: {
        ...path('A candidate, and then only these compete; repeat it, and join short forms as "A B|B"'),
        array: true,
      },
      ...THRESHOLD_OPTION,
      model: MODEL_OPTION,
      ...DEVICE_OPTIONS,
    });
}

interface Asking {
  readonly question?: string;
  readonly files?: readonly string[];
  readonly text?: string;
  readonly entity?: readonly string[];
  readonly top?: number;
  readonly threshold?: number;
}

export async function askAbout(reader: Reader, text: SearchSource, args: Asking): Promise<Reply> {
  const { question = "", entity, top, threshold } = args;
  const entities = entity?.map((names) => names.split("|"));
  const reply = await reader.ask(text, question, { entities, top, threshold });
  const skipped = Object.entries(reply.skipped);
  if (skipped.length > 0) {
    const files = counted(
      skipped.reduce((sum, [, count]) => sum + count, 0),
      "file",
    );
    note(
      `Skipped ${files} (${skipped.map(([kind, count]) => `${count} ${kind}`).join(", ")}). Only UTF-8 text, Markdown and mail are read.`,
    );
  }
  if (reply.absent.length > 0) note(`Not in the text: ${reply.absent.join(", ")}.`);
  if (reply.unknownLanguage && !entities) {
    note(
      "The model does not know this language. Name the candidates with --entity, or give a --model that was trained on it.",
    );
  } else noteUnknown(reply);
  return reply;
}

/** Standard input may be a file too. */
export function filesOf({ files = [], text }: Asking): string[] {
  if (text !== undefined) return [];
  return (files.length > 0 ? files : ["-"]).map((file) => (file === "-" ? "/dev/stdin" : file));
}

export async function sourceOf({ question = "", files = [], text }: Asking): Promise<SearchSource> {
  if (text === undefined) {
    const missing = files.find((file) => file !== "-" && !existsSync(file));
    if (missing !== undefined && (!/\s/.test(question) || existsSync(question))) {
      throw new DynctxError(
        "FILE",
        `There is no file or folder ${JSON.stringify(missing)}. The question comes first, in quotation marks, and then the files.`,
      );
    }
    return Promise.all(
      [...new Set(files.length > 0 ? files : ["-"])].map((file) => (file === "-" ? piped() : { path: file })),
    );
  }
  if (files.length > 0) throw optionError("text", "it stands in place of files. Give one or the other.");
  return text;
}

async function piped(): Promise<string> {
  if (!process.stdin.isTTY) return (await import("../io/lines.js")).readText("standard input", process.stdin);
  throw new DynctxError(
    "INVALID_OPTION",
    "No text. Name a file or folder after the question, pass --text, or pipe it in.",
  );
}
