import { loadQuestions } from "../../data/cloze/load.js";
import type { ClozeRecord } from "../../data/cloze/record.js";
import { Random } from "../../random.js";
import type { DeviceOptions } from "../../runtime/choose-device.js";
import type { Answer } from "../cloze/answering.js";
import type { Variant } from "../registry.js";
import { type TrainOptions, trainReader } from "../train.js";
import { story } from "./stories.js";

const STORIES = { train: 9000, test: 500 };
export const SETTINGS = { dim: 64, epochs: 1, batch: 50, optimizer: "adam", rate: 1e-3, dropout: 0 } as const;

export interface Trial {
  readonly variant: Variant;
  /** On the two-fact questions of unseen stories. */
  readonly accuracy: number;
  /** To the example's question. */
  readonly answer: Answer;
}

/** Trains one reader with max-pooling and one without, on the same stories. */
export async function compareVariants(
  optionsFor: (variant: Variant) => DeviceOptions & Pick<TrainOptions, "onStart" | "onProgress">,
): Promise<{ example: ClozeRecord; trials: Trial[] }> {
  const random = new Random(1);
  const train = await loadQuestions(Array.from({ length: STORIES.train }, () => story(random, true)));
  const test = Array.from({ length: STORIES.test }, () => story(random, false));
  const example = { ...test[0], questions: test[0].questions.slice(0, 1) };

  const trials: Trial[] = [];
  for (const variant of ["full", "byway"] as const) {
    const { reader } = await trainReader({ ...optionsFor(variant), ...SETTINGS, variant, train });
    try {
      const [{ accuracy }, [answer]] = await Promise.all([reader.evaluate(test), reader.answer([example])]);
      trials.push({ variant, accuracy, answer });
    } finally {
      await reader.dispose();
    }
  }
  return { example, trials };
}
