// Mail as a person sees it: who, what and when, and then the text without its encodings, markup and attachments.

import { InputError } from "../../io/input.js";
import { requireDependency } from "../../io/package-files.js";

interface MailParser {
  default: {
    parse(raw: Uint8Array): Promise<{ headers: { key: string; value: string }[]; text?: string; html?: string }>;
  };
  decodeWords(header: string): string;
}

interface HtmlReader {
  convert(html: string, options: object): string;
}

const SHOWN = ["From", "To", "Cc", "Subject", "Date"];
const AS_READ = {
  wordwrap: false,
  limits: { maxDepth: 200 },
  selectors: [
    { selector: "a", options: { ignoreHref: true } },
    { selector: "img", format: "skip" },
    { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { prefix: "", suffix: " " } })),
    ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
  ],
};
/** A mailbox's own line, and then a header. Writers do not all escape a "From " that starts a line of the text. */
const MESSAGE_START = /^From \S[^\n]*\n[!-9;-~]+:/;
const LONGEST_START = 1000;

export async function readMail(raw: Buffer): Promise<string> {
  const { default: parser, decodeWords } = requireDependency<MailParser>("postal-mime");
  const { headers, text, html } = await parser.parse(raw).catch((error: Error) => {
    throw new InputError(`this mail cannot be read (${error.message}). Save it as text.`);
  });
  const shown = SHOWN.flatMap((name) =>
    headers.filter(({ key }) => key === name.toLowerCase()).map(({ value }) => `${name}: ${decodeWords(value)}\n`),
  );
  const body = text?.trim() || (html ? requireDependency<HtmlReader>("html-to-text").convert(html, AS_READ) : "");
  return `${shown.join("")}\n${body}`.trim();
}

/** Each message of an mbox file, without the line that introduces it. */
export function* messagesIn(mailbox: Buffer): Generator<Buffer> {
  const startsAt = (at: number): boolean => MESSAGE_START.test(mailbox.toString("latin1", at, at + LONGEST_START));
  for (let start = 0; start < mailbox.length; ) {
    let end = mailbox.indexOf("\nFrom ", start) + 1;
    while (end > 0 && !startsAt(end)) end = mailbox.indexOf("\nFrom ", end) + 1;
    end ||= mailbox.length;
    const message = mailbox.subarray(startsAt(start) ? mailbox.indexOf("\n", start) + 1 : start, end);
    yield message.includes(">From ")
      ? Buffer.from(message.toString("latin1").replace(/^>(>*From )/gm, "$1"), "latin1")
      : message;
    start = end;
  }
}
