// What ask and explain share.

import type { Argv } from "yargs";
import { DynctxError } from "../errors.js";
import type { Reader, Reply } from "../index.js";
import { DEVICE_OPTIONS, path } from "./options.js";
import { note, noteUnknown } from "./output.js";

export function askingOptions(parser: Argv) {
  return parser
    .positional("question", { type: "string", describe: "With [X] where the answer goes" })
    .positional("file", { type: "string", describe: "The passage as plain text; by default, standard input" })
    .options({
      text: { ...path("The passage itself, in place of a file"), conflicts: "file" },
      entity: {
        ...path('A candidate, in place of the names found; repeat it, and join short forms as "A B|B"'),
        array: true,
      },
      model: { ...path("A model from dynctx-train"), defaultDescription: "the built-in one" },
      ...DEVICE_OPTIONS,
    });
}

interface Asking {
  readonly question?: string;
  readonly file?: string;
  readonly text?: string;
  readonly entity?: readonly string[];
  readonly top?: number;
}

export async function askAbout(reader: Reader, { question = "", file, text, entity, top }: Asking): Promise<Reply> {
  const entities = entity?.map((names) => names.split("|"));
  const reply = await reader.ask(text ?? (await passageIn(file)), question, { entities, top });
  if (reply.absent.length > 0) note(`Not in the text: ${reply.absent.join(", ")}.`);
  noteUnknown(reply);
  return reply;
}

/** Standard input may be a file too. */
export function passageFile({ file, text }: Asking): string | undefined {
  if (text !== undefined) return undefined;
  return file && file !== "-" ? file : "/dev/stdin";
}

async function passageIn(file?: string): Promise<string> {
  const { readText } = await import("../io/lines.js");
  if (file && file !== "-") return readText(file);
  if (!process.stdin.isTTY) return readText("standard input", process.stdin);
  throw new DynctxError("INVALID_OPTION", "No passage. Name a file after the question, pass --text, or pipe it in.");
}
