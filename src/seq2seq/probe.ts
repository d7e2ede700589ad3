import { Tape } from "../nn/tape.js";
import { Random } from "../random.js";
import type { Probe } from "../runtime/choose-device.js";
import { Tokenizer } from "../text/tokenizer.js";
import { trialStep } from "../training/trial-step.js";
import { batchOf } from "./batch.js";
import { DEFAULTS } from "./defaults.js";
import { TranslatorModel } from "./model.js";

const SENTENCES = ["the cat saw the dog", "a dog ran", "the cat ran after a bird"];

/** One training step of a tiny translator, and its best words' probabilities. */
export const probe: Probe = async (device) => {
  const settings = { ...DEFAULTS, dim: 40, tokenizer: "space", minCount: 1 } as const;
  const words = await Tokenizer.learn(SENTENCES, settings);
  const model = new TranslatorModel(device, settings, { source: words, target: words }, true);
  const { network, parameters } = model;
  const random = new Random(1);
  await model.initialize(random, []);
  const batch = batchOf(
    SENTENCES.map((text, at) => [words.encode(text), words.encode(SENTENCES.at(at - 1) as string)]),
  );
  return trialStep(parameters, (tape) => {
    const inference = new Tape(tape.step, false);
    const best = network.output.best(inference, network.encode(inference, batch.source).states, 3);
    return [network.loss(tape, batch, { ...settings, random }), best.logProbabilities];
  });
};
