// The files that the rows read. Each is made in the scratch folder when it is first needed, unless the user gave one.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ClozeRecord } from "dynctx";
import { Dice } from "./dice.js";
import { generatePassages } from "./generate.js";
import { generateSquad, SQUAD } from "./generate-spans.js";
import { generateArticle, generatePairs, generateTestSet, generateVectors } from "./generate-text.js";

export interface Sources {
  readonly scratch: string;
  readonly seed: number;
  /** How many to generate. */
  readonly passages: number;
  readonly data?: string;
  readonly spans?: string;
  readonly pairs?: readonly string[];
  readonly wmt?: string;
  readonly text?: string;
  readonly vectors?: string;
}

export interface PairFiles {
  readonly source: string;
  readonly target: string;
}

export interface TestSetFiles {
  readonly reference: string;
  readonly systems: readonly string[];
  readonly humanSystem: string;
  readonly humanSegment: string;
}

export const VECTOR_SIZE = 300;

export function linesOf(path: string): string[] {
  return readFileSync(path, "utf8").trimEnd().split(/\r?\n/);
}

export function recordsOf(path: string): ClozeRecord[] {
  return linesOf(path).map((line) => JSON.parse(line));
}

export class Inputs {
  constructor(private readonly sources: Sources) {}

  path(name: string): string {
    return join(this.sources.scratch, name);
  }

  /** Calls `write` only if no row has made this file before. */
  async once(name: string, write: (path: string) => Promise<unknown>): Promise<string> {
    const path = this.path(name);
    await mkdir(dirname(path), { recursive: true });
    if (!existsSync(path)) await write(path);
    return path;
  }

  /** Anything but a string is written as JSON. */
  file(name: string, lines: () => Iterable<string | object>): Promise<string> {
    const encode = (line: string | object): string => `${typeof line === "string" ? line : JSON.stringify(line)}\n`;
    return this.once(name, (path) => writeFile(path, Array.from(lines(), encode)));
  }

  async questions(): Promise<string> {
    return this.sources.data ?? this.generatedQuestions(this.sources.passages);
  }

  generatedQuestions(passages: number): Promise<string> {
    return this.file(`generated-${passages}.jsonl`, () => generatePassages(passages, this.sources.seed));
  }

  async firstPassages(count: number): Promise<string> {
    const all = await this.questions();
    return this.file(`first-${count}.jsonl`, () => linesOf(all).slice(0, count));
  }

  /** The first passages, each with only its first question. */
  async singleQuestions(count: number): Promise<string> {
    const first = await this.firstPassages(count);
    const single = (record: ClozeRecord): ClozeRecord => ({ ...record, questions: record.questions.slice(0, 1) });
    return this.file(`single-${count}.jsonl`, () => recordsOf(first).map(single));
  }

  async squad(): Promise<{ path: string; questions: number }> {
    const { passages } = this.sources;
    const path = await this.file("squad.json", () => [generateSquad(this.dice(), passages)]);
    return { path, questions: passages * SQUAD.questionsAPassage };
  }

  async spans(): Promise<string> {
    return this.sources.spans ?? (await this.squad()).path;
  }

  async pairs(): Promise<PairFiles> {
    const { pairs } = this.sources;
    if (pairs) return { source: pairs[0], target: pairs[1] };
    return bothSides((side) => this.file(`pairs.${side}`, () => generatePairs(this.dice())[side]));
  }

  /** The first pairs, or the last if `count` is negative. */
  async somePairs(count: number): Promise<PairFiles> {
    const all = await this.pairs();
    const slice = (lines: string[]): string[] => (count < 0 ? lines.slice(count) : lines.slice(0, count));
    return bothSides((side) => this.file(`pairs${count}.${side}`, () => slice(linesOf(all[side]))));
  }

  async testSet(): Promise<TestSetFiles> {
    const generate = async (): Promise<void> => {
      for (const [name, lines] of generateTestSet(this.dice())) await this.file(join("wmt", name), () => lines);
    };
    const folder = this.sources.wmt ?? (await this.once("wmt", generate));
    return testSetIn(folder);
  }

  article(): Promise<string> {
    return this.file("article.txt", () => [generateArticle(this.dice()).text]);
  }

  /** About 200,000 words. */
  book(): Promise<string> {
    const dice = this.dice();
    return this.file("book.txt", () => Array.from({ length: 310 }, () => `${generateArticle(dice).text}\n`));
  }

  async articles(count: number): Promise<string> {
    const dice = this.dice();
    const generate = (): object[] => Array.from({ length: count }, () => generateArticle(dice));
    return this.sources.text ?? this.file(`articles-${count}.jsonl`, generate);
  }

  async vectors(count: number): Promise<string> {
    return this.sources.vectors ?? this.generatedVectors(count);
  }

  generatedVectors(count: number): Promise<string> {
    return this.file(`vectors-${count}.txt`, () => generateVectors(this.dice(), count, VECTOR_SIZE));
  }

  /** GloVe's format is word2vec's without the first line. */
  glove(count: number, size: number): Promise<string> {
    return this.file(`glove-${count}-${size}.txt`, () => [...generateVectors(this.dice(), count, size)].slice(1));
  }

  private dice(): Dice {
    return new Dice(this.sources.seed);
  }
}

async function bothSides(make: (side: keyof PairFiles) => Promise<string>): Promise<PairFiles> {
  return { source: await make("source"), target: await make("target") };
}

export function testSetIn(folder: string): TestSetFiles {
  return {
    reference: join(folder, "reference.txt"),
    systems: readdirSync(join(folder, "systems")).map((name) => join(folder, "systems", name)),
    humanSystem: join(folder, "human-system.csv"),
    humanSegment: join(folder, "human-segment.csv"),
  };
}
