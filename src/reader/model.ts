import type { Lexicon } from "../data/cloze/lexicon.js";
import { candidateCount, type Passage } from "../data/cloze/passage.js";
import { Parameters } from "../nn/parameters.js";
import { Sequences } from "../nn/sequences.js";
import type { Device } from "../runtime/device.js";
import type { Batch, Description, Network, Words } from "./architecture.js";
import { architectureOf } from "./registry.js";

/** A reader of any architecture on a device. */
export class ReaderModel {
  private readonly words = new WeakMap<Lexicon, Promise<Words>>();

  /** Its weights are still to be set. */
  static async on(device: Device, description: Description, trainable: boolean): Promise<ReaderModel> {
    const architecture = await architectureOf(description.settings);
    const parameters = new Parameters(device, { trainable, width: description.settings.dim });
    return new ReaderModel(device, description, parameters, architecture.build(parameters, description));
  }

  private constructor(
    readonly device: Device,
    readonly description: Description,
    readonly parameters: Parameters,
    readonly network: Network,
  ) {}

  wordsOf(lexicon: Lexicon): Promise<Words> {
    const words = this.words.get(lexicon) ?? this.network.lookUp(lexicon);
    this.words.set(lexicon, words);
    return words;
  }

  /** Every passage needs a question, and every question a candidate. */
  async answeringBatchOf(passages: readonly Passage[], lexicon: Lexicon): Promise<Batch> {
    const { network } = this;
    const words = await this.wordsOf(lexicon);
    return batchOf(passages, await (network.inputInTurns?.(passages, words) ?? network.inputOf(passages, words)));
  }
}

export function batchOf<Input>(passages: readonly Passage[], input: Input): Batch<Input> {
  const [counts, answers]: number[][] = [[], []];
  for (const passage of passages) {
    for (const question of passage.questions) {
      counts.push(candidateCount(passage, question));
      answers.push(question.answer);
    }
  }
  return { candidates: new Sequences(counts), answers: new Int32Array(answers), input };
}
