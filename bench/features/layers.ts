// The bidirectional LSTM layer of dynctx/nn with its input projection, in int8, beside ONNX Runtime's.
import * as nn from "dynctx/nn";
import { peerScript } from "../peer.js";
import { timePasses } from "../rates.js";
import { type Context, type Feature, flags } from "./feature.js";

/** About a paragraph of SQuAD. */
const LENGTH = 140;

/** As for the peer, a call takes its input from the host and brings every state back. */
async function timeLstm({ threads, turns }: Context, dim: number, batch: number): Promise<number[]> {
  await using device = await nn.openDevice({ precision: "int8", threads });
  const model = new nn.Model(device, { frozen: true });
  const lstm = new nn.Lstm(model, "lstm", dim, dim, { bidirectional: true });
  await model.initialize();
  const sequences = new nn.Sequences(new Int32Array(batch).fill(LENGTH));
  const input = Float32Array.from({ length: sequences.rows * dim }, (_, at) => Math.sin(at));
  const work = (): Promise<unknown> => model.run((tape) => lstm.apply(tape.constant(input, dim), sequences).states);
  return await timePasses(turns, sequences.rows, work);
}

function lstm(dim: number, batch: number): Feature {
  return {
    name: `lstm-d${dim}${batch === 1 ? "-small" : ""}`,
    precision: "int8",
    async plan(context) {
      const { python, threads, turns } = context;
      return {
        count: batch * LENGTH,
        unit: "tokens",
        // Two directions, four gates, and a product each for the input and the state.
        flops: async () => 2 * batch * LENGTH * 2 * 4 * 2 * dim * dim,
        api: () => timeLstm(context, dim, batch),
        peer: {
          name: "ONNX Runtime, int8",
          needs: ["onnx", "onnxruntime"],
          script: [python, peerScript("onnx_lstm_timing.py"), ...flags({ dim, batch, length: LENGTH, threads, turns })],
        },
      };
    },
  };
}

export const LAYER_FEATURES: readonly Feature[] = [64, 128, 304].flatMap((dim) => [lstm(dim, 64), lstm(dim, 1)]);
