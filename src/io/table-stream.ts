// Tables of long texts, which may be too large to hold: CNN's articles fill more than a gigabyte.

import { pipeline } from "node:stream";
import { CsvError, parse } from "csv-parse";
import type { Chunks } from "./bytes.js";
import { InputError, located } from "./input.js";
import { LIMITS } from "./limits.js";
import { readLines } from "./lines.js";
import {
  BAD_QUOTE,
  csvOptions,
  type Fields,
  type Row,
  readHeader,
  rowsEndInReturns,
  SEPARATORS,
  TITLE_LINES,
} from "./table.js";

/** The rows that are not empty, each with its first line. `remedy` is for a column that is missing. */
export async function* streamRows<Needed extends string, Optional extends string>(
  path: string,
  input: Chunks,
  columns: Fields<Needed, Optional>,
  remedy: string,
): AsyncGenerator<{ row: Row<Needed, Optional>; line: number }> {
  const batches = readLines(path, input);
  let line = 1;
  try {
    let head: string[] = [];
    while (head.length < TITLE_LINES) {
      const { done, value } = await batches.next();
      if (done) break;
      head = head.concat(value);
    }
    const inReturns = rowsEndInReturns(head);
    // The parser would count a CRLF as two lines, and in TSV take its CR for text after a closing quote.
    const tidy = (lines: string[]): string[] =>
      lines.map((text) => text.replace(/\r$/, "")).flatMap((text) => (inReturns ? text.split("\r") : text));
    head = tidy(head);
    const separators = SEPARATORS.filter((separator) => separator !== " ");
    const { separator, first, rowOf } = readHeader(path, head, columns, { separators, remedy });
    const text = async function* (): AsyncGenerator<string> {
      if (head.length > first) yield `${head.slice(first).join("\n")}\n`;
      for await (const lines of batches) yield `${tidy(lines).join("\n")}\n`;
    };
    // The parser runs ahead, so the line that its error is about is counted as it goes.
    let parsedTo = first + 1;
    const parser = parse({
      ...csvOptions(separator),
      max_record_size: LIMITS.lineBytes,
      on_record(cells, { lines }) {
        const start = parsedTo;
        parsedTo = first + lines + 1;
        return [`${start}`, ...cells];
      },
    });
    pipeline(text, parser, () => {}); // a failure reaches the loop below
    try {
      for await (const [start, ...cells] of parser as AsyncIterable<string[]>) {
        line = Number(start);
        const trimmed = cells.map((cell) => cell.trim());
        if (separator === "\t" && trimmed.some(hasSwallowedRows)) throw new InputError(BAD_QUOTE);
        if (trimmed.some(Boolean)) yield { row: rowOf(trimmed), line };
      }
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      line = parsedTo;
      const tooLong = `a row is longer than the limit of ${LIMITS.lineBytes.toLocaleString("en")} bytes, or `;
      throw new InputError((error.code === "CSV_MAX_RECORD_SIZE" ? tooLong : "") + BAD_QUOTE);
    }
  } catch (error) {
    throw located("INVALID_DATA", `${path}:${line}`, error);
  } finally {
    await batches.return(undefined);
  }
}

/** TSV often leaves quotation marks plain. One that opens a cell and stays open then runs on into the next rows. */
function hasSwallowedRows(cell: string): boolean {
  return cell.startsWith('"') && cell.includes("\t") && cell.includes("\n");
}
