import type { Embedding } from "../../nn/embedding.js";
import { Linear } from "../../nn/linear.js";
import { Lstm } from "../../nn/lstm.js";
import { attend, dropout, gather, gatherInto, groupDot, maxPool } from "../../nn/ops.js";
import type { Parameter, Parameters } from "../../nn/parameters.js";
import type { Tape, Variable } from "../../nn/tape.js";
import type { Random } from "../../random.js";
import { owners, pick } from "../../runtime/groups.js";
import { times } from "../../runtime/padding.js";
import type { Tensor } from "../../runtime/tensor.js";
import type { NetworkBatch } from "../entity/batch.js";
import type { TextLayout, Wave } from "../entity/text-layout.js";

export interface Architecture {
  readonly byway: boolean;
  readonly maxPooling: boolean;
}

export interface Dropout {
  readonly rate: number;
  readonly random: Random;
}

export interface Scores {
  /** One for each of the batch's pairs. */
  readonly scores: Variable;
  /** One for each thing that a pair attends to. */
  readonly attention: Tensor;
}

function affine(parameters: Parameters, name: string, blocks: number, tanh: boolean): Linear {
  const { unit } = parameters;
  const names = { weights: [`${name}.weight`], biases: [`${name}.bias`] };
  return new Linear(parameters, { ...names, inputs: times(blocks, unit), outputs: unit, tanh });
}

/** Reads passages or questions with a bidirectional LSTM, taking each entity's input from its state. */
class Encoder {
  private readonly lstm: Lstm;
  private readonly entity?: Linear;

  constructor(parameters: Parameters, side: "passage" | "question", maxPooling: boolean) {
    this.lstm = new Lstm(parameters, [`${side}.forward`, `${side}.backward`]);
    this.entity = maxPooling ? affine(parameters, `${side}_entity`, 1, false) : undefined;
  }

  /** `read` fills a wave's rows of `around` with the four states around each target. */
  over(
    tape: Tape,
    text: TextLayout,
    vectors: Variable,
    noise?: Dropout,
  ): { around: Variable; read(wave: Wave, state: Variable): void } {
    const size = vectors.columns;
    const wordRows = { start: 0, count: text.words.length };
    const inputs = tape.variable(wordRows.count + text.mentionCount, size);
    const words = inputs.sliceRows(wordRows);
    gatherInto(tape, vectors, { members: text.words }, words);
    if (noise?.rate) dropout(tape, words, noise.rate, noise.random.uint32());
    const waveSizes = text.waves.map(({ sources }) => sources.length);
    const lstm = this.lstm.over(tape, inputs, waveSizes);
    lstm.project(wordRows);

    const mentions = inputs.sliceRows({ start: wordRows.count, count: text.mentionCount });
    const mentionStates = this.entity ? tape.variable(mentions.rows, size) : mentions;
    const transform = this.entity?.over(tape, mentionStates, mentions);
    const around = tape.variable(text.targetCount, 4 * size);
    const read = (wave: Wave, state: Variable): void => {
      gatherInto(tape, state, { members: wave.mentioned }, mentionStates.sliceRows(wave.mentions));
      transform?.(wave.mentions);
      lstm.project({ start: wordRows.count + wave.mentions.start, count: wave.mentions.count });
      gatherInto(tape, lstm.run(wave).reshape(size), wave.surround, around.sliceRows(wave.targets).reshape(size));
    };
    return { around, read };
  }
}

/** The entity reader. docs/model.md has its equations. */
export class ReaderNetwork {
  private readonly embedding: Embedding;
  private readonly passage: Encoder;
  private readonly question: Encoder;
  private readonly context: Linear;
  private readonly match: Linear;
  private readonly cue: Linear;
  private readonly key: Linear;
  private readonly value: Linear;
  private readonly attentionVector: Parameter;
  private readonly inQuestion: Parameter;
  private readonly byway?: Parameter;

  constructor(
    readonly parameters: Parameters,
    vocabularySize: number,
    private readonly architecture: Architecture,
  ) {
    const { unit } = parameters;
    this.embedding = parameters.embedding("embedding", vocabularySize);
    this.passage = new Encoder(parameters, "passage", architecture.maxPooling);
    this.question = new Encoder(parameters, "question", architecture.maxPooling);
    this.context = affine(parameters, "context", 4, true);
    this.match = affine(parameters, "match", 4, true);
    this.cue = affine(parameters, "cue", 4, true);
    this.key = new Linear(parameters, { weights: ["attention.weight"], inputs: unit, outputs: unit });
    this.value = new Linear(parameters, { weights: ["value.weight"], inputs: unit, outputs: unit });
    this.attentionVector = parameters.vector(["attention.vector"], unit, "normal");
    this.inQuestion = parameters.vector(["in_question"], unit, "normal");
    this.byway = architecture.byway ? parameters.vector(["byway"], unit, "uniform") : undefined;
  }

  /** Its attention has a weight for each member of the batch's `contexts`. */
  score(tape: Tape, batch: NetworkBatch, pairOffsets: Int32Array, noise?: Dropout): Scores {
    const { parameters } = this;
    const vectors = this.embedding.lookup(tape, batch.embeddingRows);
    const state = gather(tape, vectors, batch.markers);
    const contexts = this.readPassages(tape, batch, vectors, state, noise);

    const question = this.question.over(tape, batch.questions, vectors, noise);
    question.read(batch.questions.waves[0], state);
    const match = this.match.apply(tape, question.around);
    const cue = this.cue.apply(tape, question.around);

    const attention = attend(tape, {
      queries: gather(tape, cue, pick(batch.questionTargets, owners(pairOffsets))),
      keys: this.key.apply(tape, contexts),
      values: contexts,
      vector: parameters.on(tape, this.attentionVector),
      links: batch.contexts,
    });
    const entities = this.value.apply(tape, attention.out);
    const mentioned = { members: new Int32Array(batch.mentionedPairs.length), targets: batch.mentionedPairs };
    gatherInto(tape, parameters.on(tape, this.inQuestion), mentioned, entities, true);

    const scores = groupDot(tape, entities, pairOffsets, match, batch.questionTargets);
    return { scores, attention: attention.weights };
  }

  /** Returns every local context, and leaves each entity's final state in `state`. */
  private readPassages(tape: Tape, batch: NetworkBatch, vectors: Variable, state: Variable, noise?: Dropout): Variable {
    const { targetCount, waves } = batch.passages;
    const contexts = tape.variable(targetCount + batch.bywayCount, state.columns);
    const passage = this.passage.over(tape, batch.passages, vectors, noise);
    const summarize = this.context.over(tape, passage.around, contexts.sliceRows({ start: 0, count: targetCount }));
    for (const wave of waves) {
      passage.read(wave, state);
      summarize(wave.targets);
      if (this.architecture.maxPooling) maxPool(tape, state, wave.targeted, contexts.sliceRows(wave.targets));
    }
    if (this.byway) {
      const copies = contexts.sliceRows({ start: targetCount, count: batch.bywayCount });
      gatherInto(tape, this.parameters.on(tape, this.byway), { members: new Int32Array(copies.rows) }, copies);
    }
    return contexts;
  }
}
