// SQuAD's questions, as reading.ts and reading-fit.ts put them to other texts than their own paragraph.
import { loadSpanQuestions } from "../src/data/questions/load.js";
import { Random } from "../src/random.js";
import { pipeline } from "../src/runtime/pipeline.js";

export interface Case {
  readonly question: string;
  readonly answers: readonly string[];
  readonly paragraph: string;
  /** Its article's paragraphs. The cases of one article share this list. */
  readonly article: readonly string[];
  /** Another of them, which does not hold the answer's words. */
  readonly stray?: string;
}

export interface Cases {
  readonly cases: readonly Case[];
  readonly articles: readonly (readonly string[])[];
}

export const COMMON_OPTIONS = {
  model: { type: "string", defaultDescription: "the built-in one" },
  sample: { type: "number", describe: "Takes this many questions of each set, evenly spread" },
  threads: { type: "number" },
} as const;

const CALLS_TOGETHER = 32;

export async function casesIn(path: string, sample?: number, keep = (_article: number) => true): Promise<Cases> {
  const passages = (await loadSpanQuestions(path)).passages.filter(({ article }) => keep(article));
  const articles = new Map<number, string[]>(passages.map(({ article }) => [article, []]));
  for (const { article, context } of passages) articles.get(article)?.push(context);
  const all = passages.flatMap((passage) => passage.questions.map((question) => ({ ...passage, ...question })));
  const count = Math.min(sample ?? all.length, all.length);
  const random = new Random(1);
  const cases = Array.from({ length: count }, (_, at): Case => {
    const { question, answers: placed, context, article: id } = all[Math.floor((at * all.length) / count)];
    const [answers, article] = [placed.map(({ text }) => text), articles.get(id) as string[]];
    const others = article.filter((other) => !holdsAnswer(other, answers));
    const stray = others.length > 0 ? others[random.below(others.length)] : undefined;
    return { question, answers, paragraph: context, article, stray };
  });
  return { cases, articles: [...articles.values()] };
}

export function holdsAnswer(text: string, answers: readonly string[]): boolean {
  return answers.some((answer) => text.includes(answer));
}

/** Enough calls at once to fill batches. */
export async function inCrowds<Item, Result>(
  items: readonly Item[],
  call: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const crowds = Array.from({ length: Math.ceil(items.length / CALLS_TOGETHER) }, (_, at) =>
    items.slice(at * CALLS_TOGETHER, (at + 1) * CALLS_TOGETHER),
  );
  const results: Result[] = [];
  for await (const some of pipeline(crowds, (crowd) => Promise.all(crowd.map(call)))) results.push(...some);
  return results;
}
