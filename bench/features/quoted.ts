// Training the four systems that the reader's paper compares itself with, at their papers' sizes.
import { trainReader, type Variant } from "dynctx";
import { peerScript } from "../peer.js";
import { cli, type Feature, flags, onCpu, type Precision, replacing } from "./feature.js";
import { sizeOf } from "./reader.js";

const PASSAGES = 40;
/** PyTorch has a sparse Adam, but no sparse RMSProp. */
const SETTINGS = { preset: "paper", optimizer: "adam", rate: 1e-3, batch: 32 } as const;

function training(variant: Variant, precision: Precision, name: string = variant): Feature {
  return {
    name,
    precision,
    async plan(context) {
      const { inputs, python, threads, turns } = context;
      const train = await inputs.firstPassages(PASSAGES);
      const options = { train, variant, ...SETTINGS, ...onCpu(context, precision) };
      const script = [
        python,
        peerScript("attentive_timing.py"),
        train,
        ...flags({ precision, threads, turns }),
      ] as const;
      return {
        ...sizeOf(train),
        async api() {
          const { reader, epochs } = await trainReader({ ...options, epochs: 1 + turns });
          await reader.dispose();
          return epochs.map((epoch) => epoch.trainQuestionsPerSecond);
        },
        command: cli(
          "dynctx-train",
          "reader",
          ...flags({ ...options, epochs: 1, ...replacing(context, "trained.safetensors") }),
        ),
        peer: variant === "attentive" ? { name: "PyTorch", needs: ["torch"], script } : undefined,
      };
    },
  };
}

export const QUOTED_FEATURES: readonly Feature[] = [
  training("deep-lstm", "bf16"),
  training("attentive", "bf16"),
  training("attentive", "fp32", "attentive-fp32"),
  training("impatient", "bf16"),
  training("memory", "fp32"),
];
