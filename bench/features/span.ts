// The span reader's training.
import { trainReader } from "dynctx";
import { SQUAD } from "../generate-spans.js";
import { peerScript } from "../peer.js";
import { type Feature, flags, type Precision } from "./feature.js";

const SHARED = { dim: 64, batch: 32, dropout: 0.1 };
const VECTOR_SIZE = 100;

/** Neither side makes questions without an answer, so both count the same ones. */
function training(precision: Precision): Feature {
  return {
    name: `span-${precision}`,
    optional: precision === "fp32",
    precision,
    async plan({ inputs, device, threads, turns, python }) {
      const [{ path: train, questions }, vectors] = [
        await inputs.squad(),
        await inputs.glove(SQUAD.words, VECTOR_SIZE),
      ];
      const settings = { ...SHARED, device, precision, threads };
      return {
        count: questions,
        unit: "questions",
        async api() {
          const { reader, epochs } = await trainReader({
            train,
            vectors,
            ...settings,
            unanswerable: 0,
            epochs: 1 + turns,
          });
          await reader.dispose();
          return epochs.map((epoch) => epoch.trainQuestionsPerSecond);
        },
        peer: {
          name: "PyTorch",
          needs: ["torch", "numpy"],
          script: [python, peerScript("span_timing.py"), train, vectors, ...flags({ ...settings, turns })],
        },
      };
    },
  };
}

export const SPAN_FEATURES: readonly Feature[] = [training("bf16"), training("fp32")];
