// The seam between an architecture and all that uses a reader. To add one, write a file in architectures/ that exports
// `architecture`, and give it a line in registry.ts.

import type { Lexicon } from "../data/cloze/lexicon.js";
import type { Passage } from "../data/cloze/passage.js";
import type { VectorCoverage } from "../data/vectors/vectors.js";
import type { ModelFile } from "../io/model-file.js";
import type { Weights } from "../io/weights.js";
import type { Parameters } from "../nn/parameters.js";
import type { Sequences } from "../nn/sequences.js";
import type { Tape } from "../nn/tape.js";
import type { Variable } from "../nn/variable.js";
import type { OptionShape } from "../options.js";
import type { Random } from "../random.js";
import type { OptimizerName } from "../training/defaults.js";
import type { Contents } from "../training/identity.js";
import type { Task } from "../training/loop.js";
import type { Examples } from "./cloze/batching.js";
import type { ModelSettings, ReaderSettings } from "./defaults.js";
import type { SpanNetwork } from "./span/network.js";

/** All of a reader that training does not change. An architecture may add to it. */
export interface Description {
  readonly settings: ModelSettings;
  readonly vocabulary: { readonly tokens: readonly string[] };
}

export interface Architecture<Own extends Description = Description> {
  /** Where it departs from `DEFAULTS` and `DEFAULT_RATES`. */
  readonly defaults?: Partial<ReaderSettings>;
  readonly rates?: Partial<Record<OptimizerName, number>>;
  /** With these, a run that goes on from a model takes them in place of how that model was trained. */
  readonly adapting?: Pick<Architecture, "defaults" | "rates">;
  /** The default number of epochs, if it follows the number of questions. */
  epochsFor?(questions: number, isAdapting: boolean): number;
  paperPreset?(batch?: number): Partial<ReaderSettings>;
  /** The settings that not every reader has, and those of them that training cannot change. */
  readonly ownSettings?: { readonly schema: OptionShape; readonly fixed?: readonly (keyof ReaderSettings)[] };
  /** Whether it practises on the passages unless it is told otherwise. */
  practises?(settings: ReaderSettings): boolean;

  /** Refuses what it can before the data is loaded. `vectors` is the path of a file of word vectors. */
  check?(settings: ReaderSettings, vectors?: string): Promise<void>;
  create(settings: ReaderSettings, train: Examples, vectors?: string): Promise<Created<Own>>;

  /** What its file holds beside the settings, the vocabulary and the learnt weights. */
  store?(description: Own): Partial<Pick<ModelFile, "options" | "weights" | "bytes">>;
  /** The reverse, given the file's checked settings. It throws an InputError for a file that is damaged. */
  restore(file: Required<ModelFile>, settings: ModelSettings): Own;

  /** Declares the layers. */
  build(parameters: Parameters, description: Own): Network;
}

/** A reader that has yet to learn. */
export interface Created<Own extends Description = Description> {
  readonly description: Own;
  /** With a file of word vectors. A run resumes only on the same `contents`. */
  readonly vectors?: { readonly coverage: VectorCoverage; readonly contents: Contents };
  /** May overwrite the random weights that training starts from. */
  initialize?(weights: Weights): void;
}

/** What a network makes of a lexicon's spellings. */
export interface Words {
  isKnown(id: number): boolean;
}

export interface Batch<Input = unknown> {
  /** Each question's range of scores, and its answer's place in that range. */
  readonly candidates: Sequences;
  readonly answers: Int32Array;
  readonly input: Input;
}

/** An architecture's layers on a device. */
export interface Network<Looked extends Words = Words, Input = unknown> {
  /** The memory that a passage and its questions take, in rows: a row is what a BiLSTM needs for a token. */
  costOf(passage: Passage): number;
  /** The cost at which a training batch ends early. By default it follows the batch's size. */
  readonly trainingBudget?: number;

  /** It runs once for a lexicon. */
  lookUp(lexicon: Lexicon): Promise<Looked>;
  /** Every passage has a question, and every question a candidate. `random` is given in training alone. */
  inputOf(passages: readonly Passage[], words: Looked, random?: Random): Input;
  /** The same for answering, if a large batch would take more than a turn of the event loop. */
  inputInTurns?(passages: readonly Passage[], words: Looked): Promise<Input>;

  predict(tape: Tape, batch: Batch<Input>): Prediction;
  /** The mean over the questions: by default, the cross-entropy of the scores. */
  loss?(tape: Tape, batch: Batch<Input>): Variable;
  readonly update?: Task<unknown>["update"];
  /** Multiplies the rate, this many epochs into a run: 1.5 is the middle of the second. */
  rateFactor?(epochs: number): number;

  /** For a network that can also answer with any stretch of a text. */
  readonly spans?: SpanNetwork;
}

export interface Prediction {
  /** One column, with a row for each candidate of each question. Their softmax is the answer. */
  readonly scores: Variable;
  /** For a batch of this passage alone, with one question: what to read back, and what those numbers say. */
  explain?(passage: Passage): { reads: readonly Variable[]; interpret(values: readonly Float32Array[]): Explanation };
}

export interface Explanation {
  /** Attention over the whole passage, with a weight for each of its tokens. */
  readonly attention?: Float32Array;
  readonly candidates?: readonly CandidateExplanation[];
}

/** The fields of `RankedName` and, by sentence, of `Evidence` that a network can fill. */
export interface CandidateExplanation {
  readonly networkScore?: number;
  readonly matchScore?: number;
  readonly byway?: number;
  readonly attention?: ReadonlyMap<number, number>;
  readonly match?: ReadonlyMap<number, number>;
  /** For a state that is max-pooled: how it starts, and what each sentence brings to it. */
  readonly pooling?: { readonly start: Float32Array; readonly contexts: ReadonlyMap<number, Float32Array> };
}
