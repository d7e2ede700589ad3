import type { Lexicon } from "../data/cloze/lexicon.js";
import { candidateCount, type Passage } from "../data/cloze/passage.js";
import { copyVectors, type WordVectors } from "../data/vectors/vectors.js";
import type { HostTensor } from "../io/weights.js";
import { add } from "../nn/elementwise.js";
import { Parameters } from "../nn/parameters.js";
import { Sequences } from "../nn/sequences.js";
import type { Tape } from "../nn/tape.js";
import type { Variable } from "../nn/variable.js";
import type { Random } from "../random.js";
import type { Device } from "../runtime/device.js";
import { inTurns } from "../turns.js";
import { ReaderNetwork, type Scores } from "./architectures/entity.js";
import { VARIANTS } from "./defaults.js";
import { type BatchOptions, buildBatch, type NetworkBatch } from "./entity/batch.js";
import { buildMatchBatch, describePassages, type MatchBatch } from "./match/batch.js";
import { Clues } from "./match/clues.js";
import { Matcher } from "./match/matcher.js";
import { stemsOf } from "./match/words.js";
import type { ReaderDescription, StoredReader } from "./stored.js";

/** What a model makes of a lexicon's ids. */
export interface Reading {
  /** The vocabulary's row for each. */
  readonly rows: Int32Array;
  /** With match features. */
  readonly matching?: { readonly stems: Int32Array; readonly clues: Clues };
}

/** The input of each part of a model that is to run. A pair is a question and one of its candidates. */
export interface Batch {
  /** Each question's range of pairs, and its answer's place in that range. */
  readonly candidates: Sequences;
  readonly answers: Int32Array;
  readonly network?: NetworkBatch;
  readonly matcher?: MatchBatch;
}

export interface Prediction {
  /** One for each pair. */
  readonly scores: Variable;
  /** Of each part that ran. */
  readonly network?: Scores;
  readonly matcher?: Scores;
}

/** A network, a matcher or both on a device, with the words that they know. */
export class ReaderModel {
  readonly parameters: Parameters;
  private readonly network?: ReaderNetwork;
  private readonly matcher?: Matcher;
  private readonly readings = new WeakMap<Lexicon, Promise<Reading>>();

  constructor(
    readonly device: Device,
    readonly description: ReaderDescription,
    trainable: boolean,
  ) {
    const { settings, vocabulary, wordTable } = description;
    this.parameters = new Parameters(device, { trainable, width: settings.dim });
    if (settings.network !== false) {
      this.network = new ReaderNetwork(
        this.parameters,
        vocabulary.tokens.length,
        settings.dim,
        VARIANTS[settings.variant],
      );
    }
    this.matcher = wordTable && new Matcher(this.parameters, settings.matchRateFactor);
  }

  async initialize(random: Random, vectors?: WordVectors): Promise<void> {
    const weights = await this.parameters.randomWeights(random);
    if (vectors) copyVectors(vectors, (weights.get("embedding") as HostTensor).data);
    await this.parameters.take(weights);
  }

  /** Moves the weights to the device, and leaves those on the host empty. */
  async load({ weights, path }: StoredReader): Promise<void> {
    await this.parameters.take(weights, path);
  }

  readingOf(lexicon: Lexicon): Promise<Reading> {
    const reading = this.readings.get(lexicon) ?? this.read(lexicon);
    this.readings.set(lexicon, reading);
    return reading;
  }

  private async read(lexicon: Lexicon): Promise<Reading> {
    const { vocabulary, wordTable } = this.description;
    const rows = await vocabulary.rowsOf(lexicon);
    const matching = wordTable && {
      stems: await stemsOf(lexicon, wordTable.normalization),
      clues: new Clues(rows, wordTable.idf),
    };
    return { rows, matching };
  }

  /** Every passage needs a question, and every question a candidate. Without `matching`, the network runs alone. */
  batchOf(
    passages: readonly Passage[],
    { rows, matching }: Reading,
    options: Pick<BatchOptions, "training" | "shuffle">,
  ): Batch {
    const { settings, vocabulary } = this.description;
    const [counts, answers]: number[][] = [[], []];
    for (const passage of passages) {
      for (const question of passage.questions) {
        counts.push(candidateCount(passage, question));
        answers.push(question.answer);
      }
    }
    const layout = { ...VARIANTS[settings.variant], rows, slots: vocabulary.slots, ...options };
    return {
      candidates: new Sequences(counts),
      answers: new Int32Array(answers),
      network: this.network && buildBatch(passages, layout),
      matcher: matching && buildMatchBatch(passages, matching.stems, matching.clues),
    };
  }

  /** The same for answering, whose batches are too large to build in one turn of the event loop. */
  async answeringBatchOf(passages: readonly Passage[], lexicon: Lexicon): Promise<Batch> {
    const { rows, matching } = await this.readingOf(lexicon);
    const matcher = matching && (await inTurns(describePassages(passages, matching.stems, matching.clues)));
    return { ...this.batchOf(passages, { rows }, { training: false }), matcher };
  }

  score(tape: Tape, batch: Batch, dropout = 0): Prediction {
    const network = batch.network && this.network?.score(tape, batch.network, batch.candidates, dropout);
    const matcher = batch.matcher && this.matcher?.score(tape, batch.matcher);
    const scores = network && matcher ? add(network.scores, matcher.scores) : ((network ?? matcher) as Scores).scores;
    return { scores, network, matcher };
  }
}
