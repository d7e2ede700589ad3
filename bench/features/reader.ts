// The reader's training and answering.
import { loadQuestions, loadReader, trainReader, type Variant } from "dynctx";
import { recordsOf } from "../inputs.js";
import { peerScript } from "../peer.js";
import { timePasses } from "../rates.js";
import { CNN_QA_QUESTIONS, readerPasses } from "../reader-passes.js";
import { ROWS, type Row } from "../rows.js";
import { type Context, cli, type Feature, flags, onCpu, type Peer, type Plan, replacing } from "./feature.js";
import { readerFlops } from "./flops.js";

export const PAPER_DIM = 300;
const DEFAULT_DIM = 64;
const SMALL_PASSAGES = 20;
const BY_DEFAULT = ["train-fp32", "train-bf16", "answer-fp32", "answer-bf16"];

/** Speed does not depend on what a model has learnt, so one epoch does. */
export async function trainedReader(context: Context, variant: Variant, dim: number): Promise<string> {
  const train = await context.inputs.questions();
  return context.inputs.once(`${variant}-${dim}.safetensors`, async (out) => {
    const { threads } = context;
    await trainReader({ train, out, preset: "paper", variant, dim, epochs: 1, device: "cpu", threads });
  });
}

export function sizeOf(data: string): Pick<Plan, "count" | "unit"> {
  return { count: recordsOf(data).reduce((sum, { questions }) => sum + questions.length, 0), unit: "questions" };
}

function pyTorch(row: Row, data: string): Peer {
  return { name: "PyTorch", needs: ["torch", "safetensors"], reader: { row, data } };
}

async function planRow(row: Row, context: Context, data: string): Promise<Plan> {
  const { work, dim, batch, precision } = row;
  const device = onCpu(context, precision);
  const model = work === "answer" ? await trainedReader(context, "full", dim) : undefined;
  const api = async () => (await readerPasses({ ...row, ...device, turns: context.turns, data, model })).speeds;
  if (work === "epoch") return { count: CNN_QA_QUESTIONS, unit: "questions", api };
  const training = { train: data, preset: "paper", dim, epochs: 1, ...replacing(context, "trained.safetensors") };
  return {
    ...sizeOf(data),
    flops: async () => readerFlops(data, dim, work === "train"),
    api,
    command: model
      ? cli("dynctx", "answer", data, ...flags({ model, batch, ...device }))
      : cli("dynctx-train", "reader", ...flags({ ...training, batch, ...device })),
    peer: pyTorch(row, data),
  };
}

function paperFeature(row: Row): Feature {
  return {
    name: row.name,
    precision: row.precision,
    optional: !BY_DEFAULT.includes(row.name),
    plan: async (context) => planRow(row, context, await context.inputs.questions()),
  };
}

const trainSmall: Feature = {
  name: "train-small",
  precision: "fp32",
  async plan(context) {
    const row: Row = { name: this.name, work: "train", precision: "fp32", dim: DEFAULT_DIM, batch: 50 };
    const data = await context.inputs.firstPassages(SMALL_PASSAGES);
    const options = flags({ train: data, dim: row.dim, out: context.inputs.path("peer.safetensors") });
    const command = [context.python, peerScript("reader_peer.py"), ...options] as const;
    return { ...(await planRow(row, context, data)), peer: { ...pyTorch(row, data), command } };
  },
};

/** Each call waits for the one before, and starts from text. The command answers a file of one question. */
const answerOne: Feature = {
  name: "answer-one",
  precision: "fp32",
  async plan(context) {
    const model = await trainedReader(context, "full", PAPER_DIM);
    const data = await context.inputs.singleQuestions(SMALL_PASSAGES);
    const records = recordsOf(data);
    return {
      count: 1,
      unit: "question",
      async api() {
        await using reader = await loadReader(model, onCpu(context));
        return await timePasses(context.turns, records.length, async () => {
          for (const record of records) await reader.answer([record]);
        });
      },
      command: cli("dynctx", "answer", await context.inputs.singleQuestions(1), ...flags({ model, ...onCpu(context) })),
      peer: pyTorch({ name: this.name, work: "answer", precision: "fp32", dim: PAPER_DIM, batch: 1 }, data),
    };
  },
};

function matched(name: string, dim: number): Feature {
  return {
    name,
    precision: "fp32",
    async plan(context) {
      const data = await context.inputs.questions();
      const answering = async (variant: Variant): Promise<Pick<Plan, "api" | "command">> => {
        const model = await trainedReader(context, variant, dim);
        return {
          async api() {
            await using reader = await loadReader(model, onCpu(context));
            const set = await loadQuestions(data);
            return await timePasses(context.turns, set.questionCount, () => reader.answer(set));
          },
          command: cli("dynctx", "answer", data, ...flags({ model, ...onCpu(context) })),
        };
      };
      return { ...sizeOf(data), ...(await answering("matched")), peer: { name: "full", ...(await answering("full")) } };
    },
  };
}

export const READER_FEATURES: readonly Feature[] = [
  ...ROWS.filter(({ work }) => work !== "answer").map(paperFeature),
  trainSmall,
  ...ROWS.filter(({ work }) => work === "answer").map(paperFeature),
  answerOne,
  matched("matched", PAPER_DIM),
  matched("matched-d64", DEFAULT_DIM),
];
