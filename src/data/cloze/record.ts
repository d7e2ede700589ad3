import { z } from "zod";
import { validate } from "../../io/input.js";

export type Id = string | number;

/** One line of a JSON Lines file. Tokens are separated by spaces. */
export interface ClozeRecord {
  readonly id?: Id | null;
  /** Sentences, taken as they are, or one string, which is split. */
  readonly passage: string | readonly string[];
  readonly questions: readonly QuestionRecord[];
  /** What each `@entityN` stands for. */
  readonly names?: Readonly<Record<string, string | null>> | null;
}

export interface QuestionRecord {
  readonly id?: Id | null;
  /** Has `@placeholder` once. */
  readonly question: string;
  readonly answer?: string | null;
  /** Narrows the entities that compete. */
  readonly candidates?: readonly string[] | null;
}

/** Unknown keys are allowed, so an optional one in another case would otherwise be lost in silence. */
function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    const recased = Object.entries(value).filter(([key]) => !Object.hasOwn(shape, key));
    if (recased.length === 0) return value;
    return { ...Object.fromEntries(recased.map(([key, field]) => [key.trim().toLowerCase(), field])), ...value };
  }, z.object(shape));
}

const id = z.union([z.string(), z.number()], "expected a string or a number").nullish();

const schema = fields({
  id,
  passage: z.union([z.array(z.string()), z.string()], "expected a string or a list of sentences"),
  questions: z.array(
    fields({ id, question: z.string(), answer: z.string().nullish(), candidates: z.array(z.string()).nullish() }),
  ),
  names: z.record(z.string(), z.string().nullable()).nullish(),
});

export const RECORD_FORM = 'Write each passage on one line as {"passage": "…", "questions": [{"question": "…"}]}.';

export function parseRecord(value: unknown): ClozeRecord {
  return validate(schema, value, RECORD_FORM);
}
