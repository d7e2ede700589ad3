import { concatInPlace } from "../../nn/columns.js";
import * as nn from "../../nn/index.js";
import type { Parameters } from "../../nn/parameters.js";
import type { SpanBatch } from "./batch.js";
import { QUESTION_FEATURES, TOKEN_FEATURES } from "./features.js";
import type { SpanVocabulary } from "./vocabulary.js";
import { ENDING_COUNT, SHAPE_COUNT } from "./words.js";

export interface SpanArchitecture {
  /** The size of an LSTM's state in each direction. */
  readonly dim: number;
  /** Whether a token learns what the other mentions of its entity have read. */
  readonly maxPooling: boolean;
}

/** Log-probabilities over each inquiry's choices: the byway, and then its tokens. */
export interface SpanScores {
  readonly starts: nn.Variable;
  readonly ends: nn.Variable;
}

/** Larger word vectors are narrowed to this. */
export const WORD_SIZE = 128;
const KEY_SIZE = 64;

const { add, concat, gather, layerNorm, multiply, relu, repeat } = nn;

/** The span reader. docs/span-model.md has its equations. */
export class SpanNetwork {
  private readonly layers;

  constructor(
    model: Parameters,
    readonly vocabulary: SpanVocabulary,
    { dim: d, maxPooling }: SpanArchitecture,
  ) {
    const [fixed, w] = [vocabulary.vectors.size, [d, d]];
    const size = Math.min(fixed, WORD_SIZE);
    const linear = (name: string, inputs: nn.Width, outputs: nn.Width, options: nn.LinearOptions = { bias: false }) =>
      new nn.Linear(model, name, inputs, outputs, options);
    const table = (name: string, rows: number, columns: number, normal: number) =>
      new nn.Embedding(model, name, rows, columns, { initial: { normal } });
    const lstm = (name: string) => new nn.Lstm(model, name, 2 * d, d, { bidirectional: true });
    const features = { hidden: false, initial: { normal: 0.4 }, rateFactor: 3 };
    this.layers = {
      narrow: fixed > size ? linear("narrow", fixed, size, { bias: false, initial: 0, rateFactor: 0.3 }) : undefined,
      learnt: table("learnt", vocabulary.learnt + 1, size, vocabulary.vectors.scales.length > 0 ? 0 : 0.3),
      endings: table("endings", ENDING_COUNT, size, 0.05),
      shapes: table("shapes", SHAPE_COUNT, 2 * d, 0.2),
      wordKey: linear("word_key", size, KEY_SIZE),
      questionWord: linear("question_word", size, 2 * d),
      questionFeatures: linear("question_features", QUESTION_FEATURES, 2 * d, features),
      question: lstm("question"),
      summary: new nn.Vector(model, "summary", w, { initial: { normal: 0.05 } }),
      passageWord: linear("passage_word", size, 2 * d),
      aligned: linear("aligned", size, 2 * d),
      features: linear("features", TOKEN_FEATURES, 2 * d, features),
      cue: linear("cue", w, 2 * d),
      first: lstm("first"),
      stateKey: linear("state_key", 2 * d, KEY_SIZE, {}),
      fuse: linear("fuse", [...w, ...w, ...w], 2 * d, {}),
      entity: maxPooling ? linear("entity", w, 2 * d) : undefined,
      second: lstm("second"),
      pointers: ["start", "end"].map((name) => linear(name, w, [...w, ...w, ...w], { initial: { normal: 0.02 } })),
      hidden: linear("hidden", [...w, ...w, ...w], 2 * d, { activation: "relu" }),
      output: linear("output", 2 * d, 2, { hidden: false }),
      bywayHidden: linear("byway_hidden", [...w, ...w], 2 * d, { activation: "relu" }),
      byway: linear("byway", 2 * d, 2, { hidden: false }),
    };
  }

  score(tape: nn.Tape, batch: SpanBatch, dropout = 0): SpanScores {
    const { layers } = this;
    const { passages, questions, choices } = batch;
    const [tokens, asked] = [passages.sequences, questions.sequences];
    const mask = { queries: tokens, keys: asked };
    const read = (lstm: nn.Lstm, input: nn.Variable, sequences: nn.Sequences): nn.Variable =>
      nn.dropout(lstm.apply(layerNorm(relu(input)), sequences).states, dropout, sequences);

    // What depends on a word alone is computed once for each distinct word.
    const x = this.embed(tape, batch, dropout);
    const y = gather(x, questions.words);
    const wordKeys = layerNorm(layers.wordKey.apply(x));

    const given = featuresOf(tape, batch);
    const questionFeatures = layers.questionFeatures.apply(given.questions);
    const q = read(layers.question, add(layers.questionWord.apply(y), questionFeatures), asked);
    const each = new nn.Sequences(new Int32Array(asked.count).fill(1));
    const summary = gather(layers.summary.on(tape), new Int32Array(asked.count));
    const u = nn.attend({ queries: summary, keys: q, mask: { queries: each, keys: asked } }).out;

    const aligned = nn.attend({
      queries: gather(wordKeys, passages.words),
      keys: gather(wordKeys, questions.words),
      values: add(layers.aligned.apply(y), repeat(layers.cue.apply(u), asked)),
      mask,
      scale: KEY_SIZE ** -0.5,
    }).out;
    const words = gather(
      add(layers.passageWord.apply(x), layers.shapes.apply(tape, batch.words.shapes)),
      passages.words,
    );
    const features = layers.features.apply(given.passages);
    const h = read(layers.first, add(add(words, aligned), features), tokens);

    const [queries, keys] = [h, q].map((states) => layers.stateKey.apply(layerNorm(states)));
    const a = nn.attend({ queries, keys, values: q, mask, scale: KEY_SIZE ** -0.5 }).out;
    const fused = layers.fuse.apply(concatInPlace([h, a, multiply(h, a)]));
    const pooled = layers.entity && gather(layers.entity.apply(nn.maxOver(h, batch.mentions)), batch.entities);
    const g = read(layers.second, pooled ? add(fused, pooled) : fused, tokens);

    const all = concatInPlace([h, g, multiply(g, repeat(u, tokens))]);
    const own = layers.output.apply(layers.hidden.apply(all));
    const byway = layers.byway.apply(layers.bywayHidden.apply(concat([nn.maxOver(g, tokens), u])));
    const [starts, ends] = layers.pointers.map((pointer, at) => {
      const ofTokens = add(nn.dot(all, pointer.apply(u), tokens), nn.sliceColumns(own, at, at + 1));
      const scores = nn.concatRows([nn.sliceColumns(byway, at, at + 1), ofTokens]);
      return nn.logSoftmax(gather(scores, batch.choiceRows), choices);
    });
    return { starts, ends };
  }

  /** The fixed part of each word's vector, at the size that the layers take. */
  narrowed(vectors: nn.Variable): nn.Variable {
    const { narrow } = this.layers;
    return narrow ? add(nn.sliceColumns(vectors, 0, WORD_SIZE), narrow.apply(vectors)) : vectors;
  }

  private embed(tape: nn.Tape, { words, writeVectors }: SpanBatch, dropout: number): nn.Variable {
    const { learnt, endings } = this.layers;
    const [vectors] = tape.step.filled([[words.learnt.length, this.vocabulary.vectors.size]], writeVectors);
    const fixed = this.narrowed(tape.fixed(vectors));
    return nn.dropout(add(add(fixed, learnt.apply(tape, words.learnt)), endings.apply(tape, words.endings)), dropout);
  }
}

function featuresOf(tape: nn.Tape, batch: SpanBatch): Record<"passages" | "questions", nn.Variable> {
  const [passages, questions] = tape.step.filled(
    [
      [batch.passages.sequences.rows, TOKEN_FEATURES],
      [batch.questions.sequences.rows, QUESTION_FEATURES],
    ],
    batch.writeFeatures,
  );
  return { passages: tape.fixed(passages), questions: tape.fixed(questions) };
}
