// Labelled questions as tokens, and the variations of them that an epoch trains on.

import type { SpanPassage } from "../../data/questions/load.js";
import { BLANK } from "../../data/tokens.js";
import type { Random } from "../../random.js";
import { mapInTurns } from "../../turns.js";
import type { Inquiry } from "./batch.js";
import { Paragraph } from "./paragraph.js";
import { questionWords, tokenize } from "./tokens.js";
import { BLANK_ROW, type Word, type WordList } from "./words.js";

/** Its first and last token. */
export interface TokenSpan {
  readonly first: number;
  readonly last: number;
}

export interface Example extends Inquiry {
  /** Absent if the paragraph does not answer the question. */
  readonly answer?: TokenSpan;
}

/** An example as it was given, with the paragraphs of its article. It keeps only words, to spare the heap. */
export interface Labelled extends Omit<Example, "paragraph"> {
  readonly words: readonly Word[];
  readonly article: readonly (readonly Word[])[];
}

/** Articles of fewer paragraphs are joined, since a question without an answer needs other paragraphs to go to. */
const SMALLEST_ARTICLE = 4;
const ROUTINE = { least: 3, share: 0.02 };

export async function labelledIn(passages: readonly SpanPassage[], list: WordList): Promise<Labelled[]> {
  const articles = new Map<number, (readonly Word[])[]>();
  const sizes = new Map<number, number>();
  for (const { article } of passages) sizes.set(article, (sizes.get(article) ?? 0) + 1);
  const routine = routineQuestions(passages);
  let joined: (readonly Word[])[] = [];
  const byPassage = await mapInTurns(passages, ({ context, article: id, questions }) => {
    const { words, starts, ends } = tokenize(context, list);
    if (words.length === 0) return [];
    if (joined.length >= 4 * SMALLEST_ARTICLE) joined = [];
    const article = articles.get(id) ?? ((sizes.get(id) as number) < SMALLEST_ARTICLE ? joined : []);
    articles.set(id, article);
    article.push(words);
    return questions.flatMap(({ question, answers: [given] }): Labelled[] => {
      const first = given ? ends.findIndex((end) => end > given.start) : 0;
      const last = given ? starts.findLastIndex((start) => start < given.start + given.text.length) : 0;
      if (first < 0 || last < first) return [];
      const answer = given && { first, last };
      return [
        { words, question: questionWords(question, list), answer, article: routine.has(question) ? [words] : article },
      ];
    });
  });
  return byPassage.flat();
}

/** Those that are put to many passages, as "What is the total?" is to invoices. Any other passage may answer them too. */
function routineQuestions(passages: readonly SpanPassage[]): Set<string> {
  const counts = new Map<string, number>();
  for (const { questions } of passages) {
    for (const { question } of questions) counts.set(question, (counts.get(question) ?? 0) + 1);
  }
  const least = Math.max(ROUTINE.least, ROUTINE.share * passages.filter(({ questions }) => questions.length).length);
  return new Set([...counts].filter(([, count]) => count >= least).map(([question]) => question));
}

/** Of the questions, the shares that are varied in each way. */
const SHARES = { lowerCase: 0.05, blanked: 0.12, retold: 0.03 };
/** Most of what there is to learn lies near the answer, so a run starts on short paragraphs, which are quick. */
const CROPPED = { first: 0.9, last: 0.1 };
/** Of those made without an answer, the shares that lose the answer's sentence or get another name. The rest stray. */
const UNANSWERABLE = { cut: 0.2, renamed: 0.15 };

const ASKING = /^(?:who|whom|what|which|where|when)$/;
const AUXILIARY = /^(?:do|does|did|'s|can|could|would|will|should|may|might|must)$/;

/** Draws variations of examples, so that the model meets texts as people bring them and not only as the data has them. */
export class Variations {
  constructor(
    private readonly list: WordList,
    private readonly random: Random,
  ) {}

  /**
   * The same answer, perhaps to a question with a blank, in a shorter paragraph or one without capitals. With this
   * chance, also a question that its paragraph does not answer. `progress` is the share of the run that is done.
   */
  of({ words, question, answer, article }: Labelled, unanswerable: number, progress: number): Example[] {
    const cropped = CROPPED.first + progress * (CROPPED.last - CROPPED.first);
    const given = { paragraph: new Paragraph(words), question, answer };
    const made = answer && this.chance(unanswerable) && this.unanswerable(given, article);
    return (made ? [given, made] : [given]).map((one) =>
      this.varied(this.chance(cropped) ? this.cropped(one) : one, given),
    );
  }

  private unanswerable(given: Example, article: Labelled["article"]): Example | undefined {
    const kind = this.random.uniform();
    const near =
      kind < UNANSWERABLE.cut
        ? this.cut(given)
        : kind < UNANSWERABLE.cut + UNANSWERABLE.renamed && this.renamed(given, article);
    return near || this.stray(given, article);
  }

  private varied(example: Example, given: Example): Example {
    const { list } = this;
    const question =
      example.question !== given.question
        ? example.question
        : (this.chance(SHARES.blanked) && this.blanked(given)) ||
          (this.chance(SHARES.retold) && this.retold(given)) ||
          given.question;
    const paragraph = this.chance(SHARES.lowerCase)
      ? new Paragraph(example.paragraph.words.map(({ spelling }) => list.wordOf(spelling.toLowerCase())))
      : example.paragraph;
    return { paragraph, question, answer: example.answer };
  }

  /** The answer's sentences, or any one, and perhaps their neighbours. */
  private cropped({ paragraph, question, answer }: Example): Example {
    const { words, sentences } = paragraph;
    const anywhere = this.random.below(words.length);
    const from = sentences[answer?.first ?? anywhere] - this.random.below(3);
    const to = sentences[answer?.last ?? anywhere] + this.random.below(2);
    const start = sentences.findIndex((sentence) => sentence >= from);
    return {
      paragraph: new Paragraph(words.slice(start, sentences.findLastIndex((sentence) => sentence <= to) + 1)),
      question,
      answer: answer && { first: answer.first - start, last: answer.last - start },
    };
  }

  /** "Who built it" becomes "[X] built it", and "It was built by whom" becomes "It was built by [X]". */
  private blanked({ question }: Example): Word[] | undefined {
    const at = question.findIndex(({ spelling }) => ASKING.test(spelling));
    const isSubject = at === 1 && question[at].spelling === "who" && !AUXILIARY.test(question[2]?.spelling ?? "");
    const opensClause = at === 1 && /^(?:is|was|are|were|\w+ed)$/.test(question[2]?.spelling ?? "");
    if (!(isSubject || opensClause || at === question.length - 1)) return undefined;
    return question.with(at, this.list.wordOf(BLANK));
  }

  /** The words around the answer, some of them left out, with a blank in its place. */
  private retold({ paragraph: { words, sentences }, question, answer }: Example): Word[] | undefined {
    if (!answer || question.some(({ row }) => row === BLANK_ROW)) return undefined;
    const side = (from: number, to: number): Word[] =>
      words
        .slice(Math.max(from, 0), to)
        .filter(
          (word, at) =>
            sentences[Math.max(from, 0) + at] === sentences[answer.first] && !word.endsSentence && this.chance(0.75),
        )
        .map(({ spelling }) => this.list.wordOf(spelling.toLowerCase()));
    const before = side(answer.first - this.random.below(9), answer.first);
    const after = side(answer.last + 1, answer.last + 1 + this.random.below(9));
    return before.length + after.length < 3 ? undefined : [question[0], ...before, this.list.wordOf(BLANK), ...after];
  }

  /** Of three other paragraphs that lack the answer, the one that shares most with the question. */
  private stray(given: Example, article: Labelled["article"]): Example | undefined {
    const { question } = given;
    const shared = (words: readonly Word[]): number =>
      question.reduce((sum, { stem, rarity }) => sum + (words.some((word) => word.stem === stem) ? rarity : 0), 0);
    const [best] = Array.from({ length: 3 }, () => article[this.random.below(article.length)])
      .filter((words) => !holdsAnswer(words, given))
      .map((words) => ({ words, shared: shared(words) }))
      .sort((a, b) => b.shared - a.shared);
    return best && { paragraph: new Paragraph(best.words), question };
  }

  private cut(given: Example): Example | undefined {
    const { words, sentences } = given.paragraph;
    const { first, last } = given.answer as TokenSpan;
    const rest = words.filter((_, at) => sentences[at] < sentences[first] || sentences[at] > sentences[last]);
    return rest.length < 5 || holdsAnswer(rest, given)
      ? undefined
      : { paragraph: new Paragraph(rest), question: given.question };
  }

  /** A name or number that the question shares with the answer's sentence becomes one from another paragraph. */
  private renamed({ paragraph, question, answer }: Example, article: Labelled["article"]): Example | undefined {
    const { words, sentences } = paragraph;
    const isName = (word: Word): boolean => word.rarity > 0.65 && (word.isCapitalised || /^\d/.test(word.spelling));
    const names = words.filter(
      (word, at) =>
        sentences[at] === sentences[(answer as TokenSpan).first] &&
        isName(word) &&
        question.some(({ stem }) => stem === word.stem),
    );
    if (names.length === 0) return undefined;
    const name = names[this.random.below(names.length)];
    const others = article[this.random.below(article.length)].filter(
      (word) => isName(word) && word.shape === name.shape && paragraph.stemOf(word) < 0,
    );
    if (others.length === 0) return undefined;
    const other = this.list.wordOf(others[this.random.below(others.length)].spelling.toLowerCase());
    return { paragraph, question: question.map((word) => (word.stem === name.stem ? other : word)) };
  }

  private chance(share: number): boolean {
    return this.random.uniform() < share;
  }
}

function holdsAnswer(words: readonly Word[], { paragraph, answer }: Example): boolean {
  const { first, last } = answer as TokenSpan;
  const wanted = paragraph.words.slice(first, last + 1);
  return words.some(
    (word, start) =>
      word.caseless === wanted[0].caseless &&
      wanted.every(({ caseless }, at) => words[start + at]?.caseless === caseless),
  );
}
