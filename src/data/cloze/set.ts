import { DynctxError } from "../../errors.js";
import { checkLimit } from "../../io/input.js";
import { LIMITS } from "../../io/limits.js";
import type { Split } from "../../io/splits.js";
import { detach } from "../spellings.js";
import { Lexicon } from "./lexicon.js";
import {
  compactQuestion,
  compactText,
  type Labels,
  namesByRank,
  type Passage,
  type Question,
  renumber,
} from "./passage.js";
import { type ClozeRecord, RECORD_FORM } from "./record.js";

export interface SetCounts {
  /** The path, and the split if it is one of a download's. */
  readonly name: string;
  readonly questions: number;
  readonly passages: number;
}

type Growing = Passage & { readonly questions: Question[] };

/** Passages and their questions, at about four bytes a token. It belongs to no model. */
export class ClozeSet {
  readonly lexicon = new Lexicon();
  /** In order of first appearance. Those that are equal after renumbering their entities are one. */
  readonly passages: Passage[] = [];
  questionCount = 0;
  private recordCount = 0;
  private readonly byDigest = new Map<string, Growing>();
  private readonly shared = new Map<string, string>();
  private firstUnlabelled?: string;

  constructor(
    private readonly path?: string,
    /** Which part of a download this is. */
    readonly split?: Split,
  ) {}

  get name(): string {
    return this.split ? `the ${this.split} split of ${this.path}` : (this.path ?? "the given records");
  }

  get counts(): SetCounts {
    return { name: this.name, questions: this.questionCount, passages: this.passages.length };
  }

  /** `place` is how a message points at the record. */
  add(record: ClozeRecord, place: string): void {
    const { digest, ranks, mentions } = renumber(record.passage);
    const spread = "Repeat the passage on several lines, each with some of the questions.";
    const count = record.questions.length;
    checkLimit(count, LIMITS.passageQuestions, "questions on a passage", spread);
    checkLimit(count * mentions, LIMITS.questionsTimesMentions, "questions times entity mentions", spread);

    const twin = this.byDigest.get(digest);
    const together = count + (twin?.questions.length ?? 0);
    const fits = together <= LIMITS.passageQuestions && together * mentions <= LIMITS.questionsTimesMentions;
    const passage = twin && fits ? twin : this.addPassage(record, digest);
    const labels = passage === twin ? this.ownLabels(twin, [...ranks.keys()], record) : undefined;
    record.questions.forEach((given, at) => {
      const id = given.id ?? `${record.id ?? this.recordCount}-${at}`;
      const question = compactQuestion(given, id, this.questionCount++, this.lexicon, ranks);
      passage.questions.push(labels ? { ...question, labels } : question);
      if (!question.hasAnswer) this.firstUnlabelled ??= `${place}: question "${id}"`;
    });
    this.recordCount++;
  }

  private addPassage(record: ClozeRecord, digest: string): Growing {
    const text = compactText(record.passage, this.lexicon);
    const names = namesByRank(record.names, text.entities)?.map((name) => name && this.share(name));
    const passage = { ...text, names, questions: [] };
    this.byDigest.set(digest, passage);
    this.passages.push(passage);
    return passage;
  }

  /** A record's markers and names, if they are not its twin's. Its answers are given in them. */
  private ownLabels(twin: Passage, entities: readonly string[], record: ClozeRecord): Labels | undefined {
    const names = namesByRank(record.names, entities);
    const [sameEntities, sameNames] = [equal(entities, twin.entities), equal(names, twin.names)];
    if (sameEntities && sameNames) return undefined;
    return {
      entities: sameEntities ? twin.entities : entities.map((marker) => this.share(marker)),
      names: sameNames ? twin.names : names?.map((name) => name && this.share(name)),
    };
  }

  /** One copy, however many passages have it. */
  private share(text: string): string {
    let copy = this.shared.get(text);
    if (copy === undefined) {
      copy = detach(text);
      this.shared.set(copy, copy);
    }
    return copy;
  }

  checkNotEmpty(): void {
    if (this.questionCount === 0) throw new DynctxError("INVALID_DATA", `No questions in ${this.name}. ${RECORD_FORM}`);
  }

  /** Fails unless there are questions, and each has an answer to compare with. */
  checkLabelled(): void {
    this.checkNotEmpty();
    if (this.firstUnlabelled === undefined) return;
    const problem = 'has no "answer". Measuring accuracy needs one for every question.';
    throw new DynctxError("INVALID_DATA", `${this.firstUnlabelled} ${problem}`);
  }
}

function equal<Item>(a: readonly Item[] = [], b: readonly Item[] = []): boolean {
  return a.length === b.length && a.every((item, at) => item === b[at]);
}
