// A table's lines, split into cells. CSV always has quoting; a TSV has it or not, and does not say which.

import { CsvError, type Options, type Parser, parse } from "csv-parse";
import { option } from "../errors.js";
import { isScore } from "./cells.js";
import { invalidData } from "./input.js";
import { LIMITS } from "./limits.js";

export interface TableRecord {
  readonly cells: readonly string[];
  /** Where it starts. */
  readonly line: number;
}

/** Takes a table's lines in batches, and returns the records that are complete. */
export interface Splitter {
  push(lines: readonly string[]): Promise<TableRecord[]>;
  end(): Promise<TableRecord[]>;
}

/** Where the lines start. */
export interface Start {
  readonly path: string;
  readonly line: number;
  /** If not, the rows above had no quotation mark. */
  readonly isFirstRow: boolean;
}

const BAD_QUOTE = 'a quotation mark is out of place. Close each quoted value, and write " in it as "".';
const PLAIN_REMEDY = `If quotation marks are part of the text, pass ${option("quoting", "plain")}.`;
export const QUOTED_REMEDY = `If they enclose cells, pass ${option("quoting", "quoted")}.`;
/** A TSV that has shown its quoting for this long is not held back further. A later fault in it is an error. */
const PROOF_CHARACTERS = LIMITS.lineBytes;
/** Fewer rows that are quoted throughout may well be lines of dialogue. */
const PROOF_ROWS = 3;

export function splitPlain(lines: readonly string[], separator: string, first: number): TableRecord[] {
  return lines.map((text, at) => ({ cells: text.split(separator), line: first + at }));
}

/** Lets a quotation mark stand within a cell that is not quoted, as in `a 5" disk`. */
export function lenient(separator: string): Options {
  return { delimiter: separator, relax_quotes: true, trim: separator.trim() !== "" };
}

export class QuotedSplitter implements Splitter {
  private readonly parser: Parser;
  private readonly records: TableRecord[] = [];
  private line: number;

  constructor(
    private readonly start: Start,
    private readonly options: Options,
  ) {
    this.line = start.line;
    this.parser = parse({
      ...options,
      record_delimiter: "\n",
      relax_column_count: true,
      max_record_size: LIMITS.lineBytes,
      on_record: (cells: string[]) => {
        this.records.push({ cells, line: this.line });
        // The parser's own count takes a carriage return in a cell for a line.
        this.line += cells.reduce((lines, cell) => lines + cell.split("\n").length - 1, 1);
        return null;
      },
    }).on("error", () => {}); // it also reaches the callbacks below
  }

  push(lines: readonly string[]): Promise<TableRecord[]> {
    return this.after((done) => this.parser.write(`${lines.join("\n")}\n`, done));
  }

  end(): Promise<TableRecord[]> {
    return this.after((done) => this.parser.end(done));
  }

  private async after(feed: (done: (error?: Error | null) => void) => void): Promise<TableRecord[]> {
    const error = await new Promise<Error | null | undefined>(feed);
    const { relax_quotes: isLenient, delimiter } = this.options;
    const runaway = isLenient && delimiter === "\t" ? this.records.find(hasSwallowedRows) : undefined;
    if (!error && !runaway) return this.records.splice(0);
    if (error && !(error instanceof CsvError)) throw error;
    const tooLong = `a row is longer than the limit of ${LIMITS.lineBytes.toLocaleString("en")} bytes, or `;
    const problem = (error?.code === "CSV_MAX_RECORD_SIZE" ? tooLong : "") + BAD_QUOTE;
    throw invalidData(`${this.start.path}:${runaway?.line ?? this.line}: ${problem} ${PLAIN_REMEDY}`);
  }
}

/** A mark that opens a cell and stays open runs on into the next rows. The lenient parser leaves it in the cell. */
function hasSwallowedRows({ cells }: TableRecord): boolean {
  return cells.some((cell) => cell.startsWith('"') && cell.includes("\t") && cell.includes("\n"));
}

/**
 * A TSV is quoted if every cell with a quotation mark is wholly and properly quoted, and one shows it: by a doubled
 * mark, by being a heading, or by a tab or line break inside. So does a table in which all text is quoted, as R writes it.
 * Until that is known, both readings are held back.
 */
export class TsvSplitter implements Splitter {
  private readonly parser: QuotedSplitter;
  private reading?: "quoted" | "plain";
  private readonly held = { plain: [] as TableRecord[][], quoted: [] as TableRecord[][], characters: 0 };
  private line: number;

  constructor(
    private readonly start: Start,
    private readonly isWhole: (record: TableRecord) => boolean,
    private showsQuoting: boolean,
  ) {
    this.parser = new QuotedSplitter(start, { delimiter: "\t", trim: true });
    this.line = start.line;
  }

  get isPlain(): boolean {
    return this.reading === "plain";
  }

  async push(lines: readonly string[]): Promise<TableRecord[]> {
    if (this.reading === "quoted") return this.parser.push(lines);
    const plain = splitPlain(lines, "\t", this.line);
    this.line += lines.length;
    if (this.reading === "plain") return plain;
    this.held.plain.push(plain);
    this.held.characters += lines.reduce((sum, text) => sum + text.length, 0);
    this.showsQuoting ||= lines.some((text) => text.includes('""'));
    if (!(await this.parses(this.parser.push(lines)))) return this.settle("plain");
    return this.showsQuoting && this.held.characters > PROOF_CHARACTERS ? this.settle(this.choose()) : [];
  }

  async end(): Promise<TableRecord[]> {
    if (this.reading) return this.reading === "quoted" ? this.parser.end() : [];
    const isQuoted = (await this.parses(this.parser.end())) && (this.showsQuoting || this.quotesAllText());
    return this.settle(isQuoted ? this.choose() : "plain");
  }

  private quotesAllText(): boolean {
    const rows = this.held.plain
      .flat()
      .map(({ cells }) => cells.map((cell) => cell.trim()).filter((cell) => !isScore(cell)))
      .filter((texts) => texts.length > 0);
    return this.start.isFirstRow && rows.length >= PROOF_ROWS && rows.flat().every((text) => text.startsWith('"'));
  }

  private async parses(parsing: Promise<TableRecord[]>): Promise<boolean> {
    const records = await parsing.catch(() => undefined);
    if (!records) return false;
    this.held.quoted.push(records);
    this.showsQuoting ||= records.some(({ cells }) => cells.some((cell) => /[\t\n\r]/.test(cell)));
    return true;
  }

  private choose(): "quoted" | "plain" {
    const [plain, quoted] = [this.held.plain.flat(), this.held.quoted.flat()];
    if (!plain.every(this.isWhole)) return "quoted";
    if (!quoted.every(this.isWhole)) return "plain";
    const joining = quoted.find(({ cells }) => cells.some((cell) => cell.includes("\n")));
    if (!joining) return "quoted";
    const problem = "a quotation mark here closes on a later line, which makes one row of what could also be several.";
    throw invalidData(`${this.start.path}:${joining.line}: ${problem} ${PLAIN_REMEDY} ${QUOTED_REMEDY}`);
  }

  private settle(reading: "quoted" | "plain"): TableRecord[] {
    this.reading = reading;
    const records = this.held[reading].flat();
    this.held.plain.length = this.held.quoted.length = 0;
    return records;
  }
}
