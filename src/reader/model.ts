import type { Lexicon } from "../data/cloze/lexicon.js";
import { candidateCount, type Passage } from "../data/cloze/passage.js";
import { copyVectors, type WordVectors } from "../data/vectors/vectors.js";
import type { HostTensor } from "../io/weights.js";
import { addScalars, logSoftmax } from "../nn/ops.js";
import { Parameters } from "../nn/parameters.js";
import type { Tape } from "../nn/tape.js";
import type { Random } from "../random.js";
import type { Device } from "../runtime/device.js";
import type { Tensor } from "../runtime/tensor.js";
import { inTurns } from "../turns.js";
import { type Dropout, ReaderNetwork, type Scores } from "./architectures/entity.js";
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
  readonly pairOffsets: Int32Array;
  readonly answers: Int32Array;
  readonly network?: NetworkBatch;
  readonly matcher?: MatchBatch;
}

export interface Prediction {
  /** One for each pair. */
  readonly logProbabilities: Tensor;
  /** Of each part that ran. The matcher's scores are its own; the network's have had them added. */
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
    this.parameters = new Parameters(device, settings.dim, trainable);
    if (settings.network !== false) {
      this.network = new ReaderNetwork(this.parameters, vocabulary.tokens.length, VARIANTS[settings.variant]);
    }
    this.parameters.scaleRate(settings.matchRateFactor ?? 1);
    this.matcher = wordTable && new Matcher(this.parameters);
  }

  async initialize(random: Random, vectors?: WordVectors): Promise<void> {
    const weights = await this.parameters.randomWeights(random);
    if (vectors) copyVectors(vectors, (weights.get("embedding") as HostTensor).data);
    await this.parameters.load(weights);
  }

  /** Moves the weights to the device, and leaves those on the host empty. */
  async load({ weights, path }: StoredReader): Promise<void> {
    await this.parameters.load(weights, path);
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
    const [pairOffsets, answers]: number[][] = [[0], []];
    for (const passage of passages) {
      for (const question of passage.questions) {
        pairOffsets.push(pairOffsets[answers.length] + candidateCount(passage, question));
        answers.push(question.answer);
      }
    }
    const layout = { ...VARIANTS[settings.variant], rows, slots: vocabulary.slots, ...options };
    return {
      pairOffsets: new Int32Array(pairOffsets),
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

  /** On a training tape, the loss is the mean cross-entropy of the batch's answers. */
  predict(tape: Tape, batch: Batch, noise?: Dropout): Prediction {
    const network = batch.network && this.network?.score(tape, batch.network, batch.pairOffsets, noise);
    const matcher = batch.matcher && this.matcher?.score(tape, batch.matcher);
    if (network && matcher) addScalars(tape, network.scores, matcher.scores);
    const { scores } = (network ?? matcher) as Scores;
    const logProbabilities = logSoftmax(tape, scores, batch.pairOffsets, tape.training ? batch.answers : undefined);
    return { logProbabilities, network, matcher };
  }
}
