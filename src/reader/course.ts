import type { SetCounts } from "../data/cloze/load.js";
import type { TableOptions } from "../io/quoting.js";
import type { Random } from "../random.js";
import type { RunOptions } from "../training/fit.js";
import type { Contents } from "../training/identity.js";
import type { Task } from "../training/loop.js";
import type { Architecture, Created } from "./architecture.js";
import type { ReaderSettings } from "./defaults.js";
import type { ReaderModel } from "./model.js";

export interface DataCounts {
  /** Whether the answers are entities that fill a blank, or stretches of the text. */
  readonly task: "cloze" | "span";
  /** What was loaded: the training questions, and then any validation ones. */
  readonly data: readonly SetCounts[];
  /** What was taken from the training data to validate on. */
  readonly setAside?: { readonly passages: number; readonly questions: number };
  /** The questions of an epoch. */
  readonly questions: number;
  /** Training questions that are left out, because their answer is missing or not in the passage. */
  readonly unanswerable: number;
  /** Validation questions that count as wrong, because their answer is not in the passage. */
  readonly validUnanswerable?: number;
  /** Of span data, such validation questions are left out instead. */
  readonly validLeftOut?: number;
}

export interface Sources<Source> extends TableOptions {
  readonly train: Source;
  readonly valid?: Source;
  readonly signal?: AbortSignal;
  readonly wholeContexts?: boolean;
}

/** Loaded questions of one kind, cloze or span, as training sees them. */
export interface Course {
  readonly counts: DataCounts;
  /** All of the data that training depends on. */
  readonly contents: { readonly train: Contents; readonly valid?: Contents };
  /** The passes of practice that the data's size calls for. */
  readonly practice: number;
  create(architecture: Architecture, settings: ReaderSettings, vectors?: string): Promise<Created>;
  task(model: ReaderModel, settings: ReaderSettings, random: Random): Promise<Lessons>;
}

export interface Lessons extends Task<unknown> {
  /** Runs before the first epoch. */
  practise?(options: Pick<RunOptions<unknown>, "signal" | "onProgress">): Promise<void>;
}
