import type { Lexicon } from "../../data/cloze/lexicon.js";
import type { Passage } from "../../data/cloze/passage.js";
import { compact } from "../../nn/columns.js";
import { logSoftmax } from "../../nn/losses.js";
import { Tape } from "../../nn/tape.js";
import type { Explanation } from "../architecture.js";
import type { ReaderModel } from "../model.js";

export interface Inspection extends Explanation {
  /** One for each candidate. */
  readonly logProbabilities: Float32Array;
}

/** What a model does with the passage's only question, which must have a candidate. */
export async function inspect(model: ReaderModel, passage: Passage, lexicon: Lexicon): Promise<Inspection> {
  const batch = await model.answeringBatchOf([passage], lexicon);
  let interpret: ((values: readonly Float32Array[]) => Explanation) | undefined;
  const [logProbabilities, ...values] = await model.device.run((step) => {
    const { scores, explain } = model.network.predict(new Tape(step), batch);
    const plan = explain?.(passage);
    interpret = plan?.interpret;
    return [logSoftmax(scores, batch.candidates), ...(plan?.reads ?? [])].map((read) => compact(read).value);
  });
  return { logProbabilities, ...interpret?.(values) };
}
