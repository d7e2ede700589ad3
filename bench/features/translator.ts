// The translator's training, translating and embedding.
import { loadTranslator, type TranslatorTrainOptions, trainTranslator } from "dynctx";
import { linesOf, type PairFiles } from "../inputs.js";
import { peerScript } from "../peer.js";
import { timePasses } from "../rates.js";
import {
  type Context,
  cli,
  type Feature,
  flags,
  onCpu,
  type Peer,
  type Plan,
  type Precision,
  replacing,
} from "./feature.js";
import { encoderFlops, targetVocabulary, translatorFlops } from "./flops.js";

/** The network, the optimiser and the vocabulary of peers/seq2seq_peer.py. */
const AS_THE_PEER = {
  dim: 256,
  layers: 1,
  batch: 64,
  optimizer: "adam",
  protect: false,
  tokenizer: "space",
  minCount: 2,
  bidirectional: false,
  tied: false,
  dropout: 0.2,
  labelSmoothing: 0,
} as const;
const PAIRS = { small: 640, large: 3200, learnt: 20_000 };
const SENTENCES = 2000;

type Settings = Pick<TranslatorTrainOptions, "init" | "device" | "precision" | "threads" | keyof typeof AS_THE_PEER>;

/** The vocabularies of all the pairs, and one epoch over the first few. */
async function translatorOf(context: Context, state: "untrained" | "trained"): Promise<string> {
  const { inputs, threads } = context;
  const job =
    state === "untrained"
      ? { train: await inputs.pairs(), ...AS_THE_PEER, epochs: 0 }
      : { train: await inputs.somePairs(PAIRS.learnt), init: await translatorOf(context, "untrained"), epochs: 1 };
  return inputs.once(`${state}-translator.safetensors`, (out) =>
    trainTranslator({ ...job, out, device: "cpu", threads }),
  );
}

function pyTorch({ python, threads, turns }: Context, precision: Precision, ...words: string[]): Peer {
  return {
    name: "PyTorch",
    needs: ["torch", "safetensors", "sacrebleu"],
    script: [python, peerScript("seq2seq_timing.py"), ...flags({ threads, turns, precision }), ...words],
  };
}

function planTraining(context: Context, train: PairFiles, settings: Settings): Plan {
  const once = { ...settings, epochs: 1, ...replacing(context, "trained.safetensors") };
  return {
    count: linesOf(train.source).length,
    unit: "pairs",
    async api() {
      const { epochs } = await trainTranslator({ train, ...settings, epochs: 1 + context.turns });
      return epochs.map((epoch) => epoch.trainPairsPerSecond);
    },
    command: cli("dynctx-train", "seq2seq", "--train", train.source, train.target, ...flags(once)),
  };
}

function trainingFlops(train: PairFiles, all: PairFiles): Plan["flops"] {
  return async () => {
    const text = { sources: linesOf(train.source), targets: linesOf(train.target) };
    return translatorFlops(text, { dim: AS_THE_PEER.dim, vocabulary: targetVocabulary(all), training: true });
  };
}

/** Both sides take their vocabularies from all the pairs, and time as many of them. */
function training(precision: Precision): Feature {
  return {
    name: `seq2seq-${precision}`,
    precision,
    async plan(context) {
      const { inputs, device, threads } = context;
      const count = device === "cuda" ? PAIRS.learnt : PAIRS.large;
      const [all, train] = [await inputs.pairs(), await inputs.somePairs(count)];
      const init = await translatorOf(context, "untrained");
      return {
        ...planTraining(context, train, { init, device, precision, threads }),
        flops: trainingFlops(train, all),
        peer: pyTorch(context, precision, "train", all.source, all.target, `${count}`, ...flags({ device })),
      };
    },
  };
}

const trainingSmall: Feature = {
  name: "seq2seq-small",
  precision: "fp32",
  async plan(context) {
    const [train, valid] = [await context.inputs.somePairs(PAIRS.small), await context.inputs.somePairs(-1)];
    const files = ["--train", train.source, train.target, "--valid", valid.source, valid.target];
    return {
      ...planTraining(context, train, { ...AS_THE_PEER, ...onCpu(context) }),
      flops: trainingFlops(train, train),
      peer: {
        ...pyTorch(context, "fp32", "train", train.source, train.target, `${PAIRS.small}`),
        command: [context.python, peerScript("seq2seq_peer.py"), ...files],
      },
    };
  },
};

/** Sentences that the model has not seen. One at a time, the API goes through a few different ones. */
async function planSentences(context: Context, count: number) {
  const model = await translatorOf(context, "trained");
  const file = (await context.inputs.somePairs(-count)).source;
  const timed = count === 1 ? (await context.inputs.somePairs(-20)).source : file;
  const sources = linesOf(timed);
  const open = () => loadTranslator(model, onCpu(context));
  return {
    model,
    file,
    sources,
    open,
    size: { count, unit: count === 1 ? "sentence" : "sentences" },
    peer: (work: string): Peer => pyTorch(context, "fp32", work, model, timed, `${count}`),
    async time(work: (translator: Awaited<ReturnType<typeof open>>, some: string[]) => Promise<unknown>) {
      await using translator = await open();
      return await timePasses(context.turns, sources.length, async () => {
        for (let at = 0; at < sources.length; at += count) await work(translator, sources.slice(at, at + count));
      });
    },
  };
}

function translating(name: string, beam: number, count: number): Feature {
  return {
    name,
    precision: "fp32",
    async plan(context) {
      const { model, file, sources, open, size, peer, time } = await planSentences(context, count);
      const flops = async (): Promise<number> => {
        const targets = await (await open()).translate(sources, { beam });
        const vocabulary = targetVocabulary(await context.inputs.pairs());
        return translatorFlops({ sources, targets }, { dim: AS_THE_PEER.dim, vocabulary, training: false });
      };
      return {
        ...size,
        flops: beam === 1 && count > 1 ? flops : undefined,
        api: () => time((translator, some) => translator.translate(some, { beam })),
        command: cli("dynctx", "translate", file, ...flags({ model, beam, ...onCpu(context) })),
        peer: beam === 1 ? peer("translate") : undefined,
      };
    },
  };
}

function embedding(name: string, count: number): Feature {
  return {
    name,
    precision: "fp32",
    async plan(context) {
      const { sources, size, peer, time } = await planSentences(context, count);
      return {
        ...size,
        flops: count > 1 ? async () => encoderFlops(sources, AS_THE_PEER.dim) : undefined,
        api: () => time((translator, some) => translator.embed(some)),
        peer: peer("embed"),
      };
    },
  };
}

export const TRANSLATOR_TRAINING: readonly Feature[] = [training("bf16"), training("fp32")];

export const TRANSLATOR_FEATURES: readonly Feature[] = [
  ...TRANSLATOR_TRAINING,
  trainingSmall,
  translating("greedy", 1, SENTENCES),
  translating("greedy-one", 1, 1),
  translating("beam", 5, SENTENCES),
  translating("beam-one", 5, 1),
  embedding("embed", SENTENCES),
  embedding("embed-one", 1),
];
