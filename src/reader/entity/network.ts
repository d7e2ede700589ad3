import { attend } from "../../nn/attention.js";
import { Embedding } from "../../nn/embedding.js";
import { buffer, maxPoolInPlace, selectInto } from "../../nn/in-place.js";
import { Linear } from "../../nn/linear.js";
import type { Parameters } from "../../nn/parameters.js";
import { dot, gather, repeat } from "../../nn/rows.js";
import type { Sequences } from "../../nn/sequences.js";
import type { Tape } from "../../nn/tape.js";
import type { Variable } from "../../nn/variable.js";
import { Vector } from "../../nn/vector.js";
import type { Ragged } from "../../runtime/groups.js";
import type { NetworkBatch } from "./batch.js";
import { Encoder } from "./encoder.js";
import type { Parts } from "./variants.js";

export interface Scores {
  /** One for each candidate of each question. */
  readonly scores: Variable;
  /** What each of them attends to, and the weight of each such link. */
  readonly links: Ragged;
  readonly attention: Variable;
}

export interface NetworkScores extends Scores, Pick<NetworkBatch, "sentences"> {
  /** Of a state. */
  readonly size: number;
  /** With max-pooling: each entity's first state, and every local context. */
  pooled?(): [starts: Variable, contexts: Variable];
}

/** The paper's network. */
export class EntityNetwork {
  private readonly embedding: Embedding;
  private readonly passage: Encoder;
  private readonly question: Encoder;
  private readonly context: Linear;
  private readonly match: Linear;
  private readonly cue: Linear;
  private readonly key: Linear;
  private readonly value: Linear;
  private readonly attentionVector: Vector;
  private readonly inQuestion: Vector;
  private readonly byway?: Vector;

  constructor(
    model: Parameters,
    words: number,
    d: number,
    private readonly parts: Parts,
  ) {
    const ofSurroundings = (name: string): Linear => new Linear(model, name, [d, d, d, d], d, { activation: "tanh" });
    this.embedding = new Embedding(model, "embedding", words, d, { tensor: "embedding" });
    this.passage = new Encoder(model, "passage", d, parts.maxPooling);
    this.question = new Encoder(model, "question", d, parts.maxPooling);
    this.context = ofSurroundings("context");
    this.match = ofSurroundings("match");
    this.cue = ofSurroundings("cue");
    this.key = new Linear(model, "attention", d, d, { bias: false });
    this.value = new Linear(model, "value", d, d, { bias: false });
    this.attentionVector = new Vector(model, "attention.vector", d, { initial: "glorot" });
    this.inQuestion = new Vector(model, "in_question", d, { initial: "glorot" });
    this.byway = parts.byway ? new Vector(model, "byway", d, { initial: { uniform: 0.05 } }) : undefined;
  }

  score(tape: Tape, batch: NetworkBatch, candidates: Sequences, dropout: number): NetworkScores {
    const vectors = this.embedding.lookup(tape, batch.embeddingRows);
    const { contexts, states } = this.readPassages(batch, vectors, dropout);

    const question = this.question.begin(batch.questions, vectors, dropout);
    question.read(batch.questions.waves[0], states);
    const blanks = gather(question.surroundings, batch.questionTargets);
    const [u, q] = [this.match.apply(blanks), this.cue.apply(blanks)];

    const attention = attend({
      queries: repeat(q, candidates),
      keys: this.key.apply(contexts),
      values: contexts,
      vector: this.attentionVector.on(tape),
      mask: batch.contexts,
    });
    const v = this.value.apply(attention.out);
    const mentioned = { members: new Int32Array(batch.inQuestion.length), targets: batch.inQuestion };
    selectInto(this.inQuestion.on(tape), mentioned, v, true);
    return {
      scores: dot(v, u, candidates),
      links: batch.contexts,
      attention: attention.weights,
      sentences: batch.sentences,
      size: states.columns,
      pooled: this.parts.maxPooling ? () => [gather(vectors, batch.markers), contexts] : undefined,
    };
  }

  /** Every local context, then the byways; and each entity's final state. Waves share these two buffers. */
  private readPassages(
    batch: NetworkBatch,
    vectors: Variable,
    dropout: number,
  ): Record<"contexts" | "states", Variable> {
    const { tape, axis } = vectors;
    const { targetCount, waves } = batch.passages;
    const states = buffer(tape, batch.markers.length, axis);
    selectInto(vectors, { members: batch.markers }, states);
    const contexts = buffer(tape, targetCount + batch.bywayCount, axis);
    const passage = this.passage.begin(batch.passages, vectors, dropout);
    const summarize = this.context.over(passage.surroundings, contexts.sliceRows({ start: 0, count: targetCount }));
    for (const wave of waves) {
      passage.read(wave, states);
      summarize(wave.targets);
      if (this.parts.maxPooling) maxPoolInPlace(states, wave.targeted, contexts.sliceRows(wave.targets));
    }
    if (this.byway) {
      const copies = contexts.sliceRows({ start: targetCount, count: batch.bywayCount });
      selectInto(this.byway.on(tape), { members: new Int32Array(copies.rows) }, copies);
    }
    return { contexts, states };
  }
}
