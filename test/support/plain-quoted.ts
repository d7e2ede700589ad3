// The four systems that the paper's table 1 quotes, one question at a time in float64. They share no code with the product.

import { isEntity, wrapped } from "./plain-features.js";
import { add, dot, logSoftmax, mean, PlainLayers, type Tensors, tanh, type Vector, weighted } from "./plain-layers.js";
import type { PlainPassage } from "./plain-reader.js";

export const QUOTED = ["deep-lstm", "attentive", "impatient", "memory"] as const;
export type Quoted = (typeof QUOTED)[number];

export interface PlainAnswer {
  readonly logProbabilities: Record<string, number>;
  /** For each token of the passage. */
  readonly attention?: Vector;
  readonly loss: number;
}

type Asked = PlainPassage["questions"][number];

export class PlainQuoted extends PlainLayers {
  constructor(
    private readonly variant: Quoted,
    private readonly dim: number,
    private readonly vocabulary: readonly string[],
    tensors: Tensors,
  ) {
    super(tensors);
  }

  answers(passages: readonly PlainPassage[]): PlainAnswer[] {
    return passages.flatMap(({ passage, questions }) =>
      questions.map((asked) => this.answer(passage.flatMap(wrapped), wrapped(asked.question), asked)),
    );
  }

  private answer(passage: string[], question: string[], asked: Asked): PlainAnswer {
    const ranked = [...new Set([...passage, ...question].filter(isEntity))];
    const slotOf = (entity: string): number => ranked.indexOf(entity) % this.vocabulary.filter(isEntity).length;
    const rowOf = (token: string): number => {
      const word = isEntity(token) ? `@entity${slotOf(token)}` : token;
      return this.vocabulary.indexOf(this.vocabulary.includes(word) ? word : "<unk>");
    };
    const { answer, candidates = ranked.filter((entity) => passage.includes(entity)) } = asked;
    if (this.variant === "memory") return this.memory(passage, question, rowOf, candidates, answer);

    const [x, q] = [passage, question].map((text) => text.map((token) => this.row("embedding", rowOf(token))));
    const { g, attention } = this[this.variant](x, q);
    const scores = logSoftmax(candidates.map((entity) => dot(this.row("output", slotOf(entity), g.length), g)));
    const logProbabilities = Object.fromEntries(candidates.map((entity, at) => [entity, scores[at]]));
    return { logProbabilities, attention, loss: -logProbabilities[answer] };
  }

  private "deep-lstm"(passage: Vector[], question: Vector[]) {
    const x = [...question, this.tensor("delimiter"), ...passage];
    const lower = this.lstm("lower", x);
    const upper = this.lstm(
      "upper",
      x.map((input, at) => [...input, ...lower[at]]),
    );
    return { g: [...lower[x.length - 1], ...upper[x.length - 1]], attention: undefined };
  }

  private attentive(passage: Vector[], question: Vector[]) {
    const [{ states: y }, { ends: u }] = [this.bothWays("passage", passage), this.bothWays("question", question)];
    const { r, attention } = this.attend(y, u);
    return { g: tanh(this.times("joint.weight", [...r, ...u])), attention };
  }

  private impatient(passage: Vector[], question: Vector[]) {
    const [{ states: y }, { states, ends: u }] = [
      this.bothWays("passage", passage),
      this.bothWays("question", question),
    ];
    let r: Vector = Array(2 * this.dim).fill(0);
    const passes = states.map((state) => {
      const read = this.attend(y, [...r, ...state]);
      r = add(read.r, tanh(this.times("carry.weight", r)));
      return read.attention;
    });
    return { g: tanh(this.times("joint.weight", [...r, ...u])), attention: mean(passes) };
  }

  private memory(
    passage: string[],
    question: string[],
    rowOf: (token: string) => number,
    candidates: readonly string[],
    answer: string,
  ) {
    const window = (text: string[], centre: number): Vector =>
      [0, 1, 2, 3, 4]
        .filter((place) => text[centre + place - 2] !== undefined)
        .map((place) => this.row(`embedding.${place}`, rowOf(text[centre + place - 2])))
        .reduce(add);
    const blank = window(question, question.indexOf("@placeholder"));
    const among = (entities: readonly string[]): Vector =>
      logSoftmax(passage.map((token, at) => (entities.includes(token) ? dot(window(passage, at), blank) : -Infinity)));
    const unnamed = candidates.filter((entity) => !question.includes(entity));
    const attention = among(unnamed.length > 0 ? unnamed : candidates).map(Math.exp);
    const total = (entity: string): number =>
      dot(
        attention,
        passage.map((token) => Number(token === entity)),
      );
    return {
      logProbabilities: Object.fromEntries(candidates.map((entity) => [entity, Math.log(total(entity))])),
      attention,
      loss: -Math.max(...among(candidates).filter((_, at) => passage[at] === answer)),
    };
  }

  private attend(y: Vector[], cue: Vector) {
    const query = this.times("query.weight", cue);
    const scores = y.map((state) => dot(this.tensor("attention"), tanh(add(this.times("key.weight", state), query))));
    return { r: weighted(y, scores), attention: logSoftmax(scores).map(Math.exp) };
  }

  private bothWays(name: string, inputs: Vector[]) {
    const [forward, backward] = [this.lstm(name, inputs), this.lstm(name, inputs.toReversed(), "_reverse").reverse()];
    return {
      states: forward.map((state, at) => [...state, ...backward[at]]),
      ends: [...forward[inputs.length - 1], ...backward[0]],
    };
  }

  private lstm(name: string, inputs: Vector[], direction = ""): Vector[] {
    const side = (part: string, input: Vector): Vector =>
      add(
        this.times(`${name}.weight_${part}_l0${direction}`, input),
        this.tensor(`${name}.bias_${part}_l0${direction}`),
      );
    let [state, cell]: Vector[] = [Array(this.dim).fill(0), Array(this.dim).fill(0)];
    return inputs.map((input) => {
      [state, cell] = this.gated(add(side("ih", input), side("hh", state)), cell);
      return state;
    });
  }

  private row(table: string, row: number, size = this.dim): Vector {
    return this.tensor(`${table}.weight`).slice(row * size, (row + 1) * size);
  }
}
