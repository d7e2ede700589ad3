// The span reader as docs/span-model.md states it, in float64, for one question on one paragraph.

import { batchOf, type Inquiry } from "../../src/reader/span/batch.js";
import type { SpanVocabulary } from "../../src/reader/span/vocabulary.js";
import { add, dot, logSoftmax, PlainLayers, scale, type Vector, weighted } from "./plain-layers.js";
import { ops, Plain } from "./plain-nn.js";

const relu = (x: Vector) => x.map((value) => Math.max(value, 0));
const norm = (x: Vector) => ops.layerNorm(new Plain([x], x.length)).data[0];
const product = (a: Vector, b: Vector) => a.map((value, at) => value * b[at]);
const most = (vectors: readonly Vector[]) => vectors[0].map((_, at) => Math.max(...vectors.map((one) => one[at])));
const attend = (query: Vector, keys: readonly Vector[], values: readonly Vector[]) =>
  weighted(
    values,
    keys.map((key) => dot(key, query) / 8),
  );

export class PlainSpan extends PlainLayers {
  /** The log-probabilities of the byway and then of each token, as the start and as the end. */
  scores(inquiry: Inquiry, vocabulary: SpanVocabulary, maxPooling: boolean): Vector[] {
    const { words, passages, questions, writeVectors, writeFeatures } = batchOf([inquiry], vocabulary);
    const unwritten = (floats: number) => new Float32Array(floats).fill(Number.NaN);
    const vectors = unwritten(words.learnt.length * vocabulary.vectors.size);
    const [ofPassage, ofQuestion] = [unwritten(16 * passages.words.length), unwritten(4 * questions.words.length)];
    writeVectors(vectors);
    writeFeatures(ofPassage, ofQuestion);
    const linear = (name: string, input: Vector) => this.times(`${name}.weight`, input);
    const row = (name: string, at: number, size: number) =>
      this.tensor(`${name}.weight`).slice(at * size, (at + 1) * size);
    const embed = (word: number) => {
      const given = Plain.of([...vectors], vocabulary.vectors.size).data[word];
      const fixed = given.length > 128 ? add(given.slice(0, 128), linear("narrow", given)) : given;
      return [
        fixed,
        row("learnt", words.learnt[word], fixed.length),
        row("endings", words.endings[word], fixed.length),
      ].reduce(add);
    };
    const [x, y] = [passages, questions].map((side) => Array.from(side.words, embed));
    const [f, asked] = [Plain.of([...ofPassage], 16).data, Plain.of([...ofQuestion], 4).data];

    const q = this.read(
      "question",
      y.map((word, at) => add(linear("question_word", word), this.affine("question_features", asked[at]))),
    );
    const u = weighted(
      q,
      q.map((state) => dot(state, this.tensor("summary"))),
    );

    const wordKey = (word: Vector) => norm(linear("word_key", word));
    const [keys, values] = [y.map(wordKey), y.map((word) => linear("aligned", word))];
    const h = this.read(
      "first",
      x.map((word, at) =>
        [
          linear("passage_word", word),
          row("shapes", words.shapes[passages.words[at]], u.length),
          attend(wordKey(word), keys, values),
          linear("cue", u),
          this.affine("features", f[at]),
        ].reduce(add),
      ),
    );

    const stateKey = (state: Vector) => this.affine("state_key", norm(state));
    const { entities } = inquiry.paragraph;
    const g = this.read(
      "second",
      h.map((state, at) => {
        const a = attend(stateKey(state), q.map(stateKey), q);
        const fused = this.affine("fuse", [...state, ...a, ...product(state, a)]);
        if (!maxPooling || entities[at] === 0) return fused;
        return add(fused, linear("entity", most(h.filter((_, other) => entities[other] === entities[at]))));
      }),
    );

    const z = h.map((state, at) => [...state, ...g[at], ...product(g[at], u)]);
    const byway = this.affine("byway", relu(this.affine("byway_hidden", [...most(g), ...u])));
    return ["start", "end"].map((side, at) => {
      const own = z.map(
        (all) => dot(all, this.affine(side, u)) + this.affine("output", relu(this.affine("hidden", all)))[at],
      );
      return logSoftmax([byway[at], ...own]);
    });
  }

  private read(name: string, inputs: readonly Vector[]): Vector[] {
    const direction = (suffix: string, tokens: readonly Vector[]) => {
      const part = (kind: string) => `${name}.${kind}_l0${suffix}`;
      const bias = add(this.tensor(part("bias_ih")), this.tensor(part("bias_hh")));
      let [state, cell] = Array<Vector>(2).fill(scale(bias.slice(0, bias.length / 4), 0));
      return tokens.map((token) => {
        const gates = [this.times(part("weight_ih"), norm(relu(token))), this.times(part("weight_hh"), state), bias];
        [state, cell] = this.gated(gates.reduce(add), cell);
        return state;
      });
    };
    const backward = direction("_reverse", inputs.toReversed()).toReversed();
    return direction("", inputs).map((state, at) => [...state, ...backward[at]]);
  }
}
