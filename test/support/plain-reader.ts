// The reader's equations, one sentence at a time in float64. It shares no code with the product.

import { isEntity, type PlainWords, plainFeatures, wrapped } from "./plain-features.js";
import { add, dot, logSoftmax, mean, PlainLayers, scale, tanh, type Vector, weighted } from "./plain-layers.js";

export interface PlainModel {
  readonly byway: boolean;
  readonly maxPooling: boolean;
  readonly matchFeatures?: boolean;
  readonly normalization?: PlainWords["normalization"];
  readonly dim: number;
  readonly vocabulary: readonly string[];
  /** Row-major. */
  readonly tensors: ReadonlyMap<string, Vector>;
}

export interface PlainPassage {
  readonly passage: readonly string[];
  readonly questions: readonly { question: string; answer: string; candidates?: readonly string[] }[];
}

const entitiesIn = (text: string): string[] => [...new Set(text.split(" ").filter(isEntity))];

export class PlainReader extends PlainLayers {
  /** By candidate, for the latest question: the byway's weight, and then each sentence's. */
  readonly attention: Record<string, Vector> = {};
  /** By entity, for the latest passage: its first state, and then that after each of its sentences. */
  readonly states: Record<string, Vector[]> = {};

  constructor(private readonly model: PlainModel) {
    super(model.tensors);
  }

  /** The mean cross-entropy. */
  loss(passages: readonly PlainPassage[]): number {
    const losses = passages.flatMap((passage) =>
      this.logProbabilities(passage).map((byEntity, at) => -byEntity[passage.questions[at].answer]),
    );
    return losses.reduce((sum, loss) => sum + loss) / losses.length;
  }

  /** For each question, by candidate. */
  logProbabilities({ passage, questions }: PlainPassage): Record<string, number>[] {
    const { byway, maxPooling } = this.model;
    const entities = entitiesIn(passage.join(" "));
    const states = Object.fromEntries(entities.map((entity, rank) => [entity, this.slot(rank)]));
    const contexts = Object.fromEntries(entities.map((entity) => [entity, byway ? [this.tensor("byway")] : []]));
    for (const entity of entities) this.states[entity] = [states[entity]];
    for (const sentence of passage) {
      const around = this.read("passage", sentence, states);
      for (const entity of entitiesIn(sentence)) {
        const context = tanh(this.affine("context", around(entity)));
        contexts[entity].push(context);
        if (maxPooling) states[entity] = states[entity].map((x, at) => Math.max(x, context[at]));
        this.states[entity].push(states[entity]);
      }
    }

    return questions.map(({ question, candidates = entities }) => {
      const mentioned = entitiesIn(question);
      const absent = mentioned.filter((entity) => !entities.includes(entity));
      const fresh = Object.fromEntries(absent.map((entity, at) => [entity, this.slot(entities.length + at)]));
      const around = this.read("question", question, { ...states, ...fresh })("@placeholder");
      const [match, cue] = [tanh(this.affine("match", around)), tanh(this.affine("cue", around))];
      const scores = candidates.map((entity) => {
        const value = this.times("value.weight", this.attend(entity, contexts[entity], cue));
        const score = dot(add(value, scale(this.tensor("in_question"), Number(mentioned.includes(entity)))), match);
        return score + this.matchScore(passage, question, entity);
      });
      return Object.fromEntries(logSoftmax(scores).map((value, at) => [candidates[at], value]));
    });
  }

  private attend(entity: string, contexts: readonly Vector[], cue: Vector): Vector {
    const vector = this.tensor("attention.vector");
    const scores = contexts.map((context) => dot(vector, tanh(add(this.times("attention.weight", context), cue))));
    this.attention[entity] = logSoftmax(scores).map(Math.exp);
    return weighted(contexts, scores);
  }

  matchScore(passage: readonly string[], question: string, entity: string): number {
    const { matchFeatures, normalization } = this.model;
    if (!matchFeatures || !normalization) return 0;
    const idfOf = (word: string): number => this.tensor("idf")[this.rowOf(word)];
    const { mentions, whole } = plainFeatures({ normalization, idfOf }, passage, question, entity);
    const hidden = mentions.map((features) => tanh(this.affine("matcher.mention", features)));
    const pooled = weighted(
      hidden,
      hidden.map((row) => dot(this.tensor("matcher.attention"), row)),
    );
    return dot(this.tensor("matcher.output"), tanh(this.affine("matcher.entity", [...pooled, ...whole])));
  }

  /** Gives the four states around a token: both ways at its mentions, and at the sentence's two ends. */
  private read(side: string, text: string, states: Record<string, Vector>): (target: string) => Vector {
    const tokens = wrapped(text);
    const inputs = tokens.map((token) => {
      if (!isEntity(token)) return this.embed(token);
      return this.model.maxPooling ? this.affine(`${side}_entity`, states[token]) : states[token];
    });
    const forward = this.lstm(`${side}.forward`, inputs);
    const backward = this.lstm(`${side}.backward`, inputs.toReversed()).toReversed();
    return (target) => {
      const atMentions = (all: readonly Vector[]): Vector => mean(all.filter((_, at) => tokens[at] === target));
      return [atMentions(forward), atMentions(backward), forward[tokens.length - 1], backward[0]].flat();
    };
  }

  private lstm(name: string, inputs: readonly Vector[]): Vector[] {
    let state = [Array(this.model.dim).fill(0), Array(this.model.dim).fill(0)] as readonly Vector[];
    return inputs.map((input) => {
      state = this.lstmStep(name, input, state);
      return state[0];
    });
  }

  private slot(rank: number): Vector {
    return this.embed(`@entity${rank % this.model.vocabulary.filter(isEntity).length}`);
  }

  private embed(token: string): Vector {
    const [{ dim }, row] = [this.model, this.rowOf(token)];
    return this.tensor("embedding").slice(row * dim, (row + 1) * dim);
  }

  private rowOf(token: string): number {
    const { vocabulary } = this.model;
    return vocabulary.indexOf(vocabulary.includes(token) ? token : "<unk>");
  }
}
