import type { WordVectors } from "../data/vectors/vectors.js";
import type { HostTensor } from "../io/weights.js";
import { Parameters } from "../nn/parameters.js";
import type { Random } from "../random.js";
import type { Device } from "../runtime/device.js";
import type { EncodedPair } from "./batch.js";
import { giveHeadStart, rateFactorsOf, scale } from "./head-start.js";
import { TranslatorNetwork } from "./network.js";
import type { ModelSettings } from "./settings.js";
import type { Languages, StoredTranslator } from "./stored.js";

/** Brings the embeddings' deviation to 0.1, from that of a uniform draw within ±0.05. */
const EMBEDDING_GAIN = Math.sqrt(12);

/** A network on a device, with the tokenizers that name its embeddings' rows. */
export class TranslatorModel {
  readonly parameters: Parameters;
  readonly network: TranslatorNetwork;

  constructor(
    readonly device: Device,
    readonly settings: ModelSettings,
    readonly languages: Languages,
    trainable: boolean,
  ) {
    this.parameters = new Parameters(device, { trainable, width: settings.dim });
    const words = { source: languages.source.tokens.length, target: languages.target.tokens.length };
    this.network = new TranslatorNetwork(this.parameters, words, settings, rateFactorsOf(settings));
  }

  /** The rows of `vectors` count through the source's tokens and then the target's. */
  async initialize(random: Random, pairs: readonly EncodedPair[], vectors?: WordVectors): Promise<void> {
    const { settings, parameters } = this;
    const weights = await parameters.randomWeights(random);
    const tables = parameters.embeddings.map(({ name }) => weights.get(name) as HostTensor);
    for (const table of tables) scale(table, EMBEDDING_GAIN);
    if (settings.headStart) giveHeadStart(weights, settings, pairs);
    let row = 0;
    for (const { data } of tables) {
      for (let at = 0; at < data.length; at += settings.dim) data.set(vectors?.rows.get(row++) ?? [], at);
    }
    await parameters.take(weights);
  }

  load({ weights, path }: StoredTranslator): Promise<void> {
    return this.parameters.take(weights, path);
  }
}
