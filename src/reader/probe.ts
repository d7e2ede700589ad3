import { loadQuestions } from "../data/cloze/load.js";
import type { ClozeRecord } from "../data/cloze/record.js";
import { Vocabulary } from "../data/cloze/vocabulary.js";
import { Random } from "../random.js";
import type { Probe } from "../runtime/choose-device.js";
import { trialStep } from "../training/trial-step.js";
import { countWords } from "./match/words.js";
import { ReaderModel } from "./model.js";

const STORY: ClozeRecord = {
  passage: "@entity0 met @entity1 . @entity2 left early . then @entity1 wrote to @entity2 and to @entity1 .",
  questions: [
    { question: "@placeholder wrote to @entity2", answer: "@entity1" },
    { question: "@entity3 says that @placeholder left", answer: "@entity2" },
  ],
};

/** One training step of a tiny reader, which runs every op. */
export const probe: Probe = async (device) => {
  const set = await loadQuestions([STORY]);
  const vocabulary = await Vocabulary.of(set, 1);
  const wordTable = await countWords(set, vocabulary);
  const model = new ReaderModel(device, { settings: { variant: "matched", dim: 40 }, vocabulary, wordTable }, true);
  const random = new Random(1);
  await model.initialize(random);
  const batch = model.batchOf(set.passages, await model.readingOf(set.lexicon), { training: true });
  return trialStep(model.parameters, (tape) => [model.predict(tape, batch, { rate: 0.1, random }).logProbabilities]);
};
