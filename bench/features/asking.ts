// Questions on plain text with the built-in model, in the precision that it names.
import { readFileSync } from "node:fs";
import { loadReader, loadSpanQuestions, prepareText, type Reader } from "dynctx";
import { peerScript } from "../peer.js";
import { timePasses } from "../rates.js";
import { type Api, type Context, cli, type Feature, flags } from "./feature.js";

/** 140 tokens, which is about SQuAD's mean and what the peer is sized for. */
const PARAGRAPH = `The harbour of Velmar was rebuilt between 1871 and 1884, after a winter storm had carried away most of \
the old wooden pier. The engineer Clara Ostrand proposed a curved breakwater of granite, which was quarried on the island \
of Torne and brought across the sound in flat barges. The town council first rejected her plan as too expensive, but \
agreed when the herring merchants offered to pay a third of the cost. About four hundred labourers worked on the site, \
many of them farmers who came only after the harvest. A lighthouse was added in 1890, and its lamp burned whale oil until \
electricity reached the coast. Today the harbour serves mainly ferries and pleasure boats, and the former customs house \
is a maritime museum.`;
const QUESTIONS = [
  "Who proposed the breakwater of the harbour at Velmar?",
  "Where was the granite for the breakwater quarried?",
  "Why did the town council first reject the plan?",
  "How many labourers worked on the site of the harbour?",
];
const BLANK = "[X] proposed a breakwater of granite";
const NONSENSE = "Who ba de the gi ko?";
const CROWD = 256;
/** V8 compiles code that runs once a question only after some thousands of them. */
const UNTIL_COMPILED = 5000;

function timed(context: Context, count: number, prepare: (reader: Reader) => Promise<() => Promise<unknown>>): Api {
  return async () => {
    await using reader = await loadReader(undefined, { device: "cpu", threads: context.threads });
    return await timePasses(context.turns, count, await prepare(reader));
  };
}

function command({ threads }: Context, question: string, file: string) {
  return cli("dynctx", "ask", question, file, ...flags({ threads }));
}

function distilBert({ python, threads, turns }: Context) {
  const script = [python, peerScript("onnx_distilbert_timing.py"), ...flags({ threads, turns })] as const;
  return { name: "DistilBERT, int8", needs: ["torch", "onnx", "onnxruntime"], script };
}

/** Each call waits for the one before, and starts from the text. `earlier` questions come before the warm-up. */
function oneByOne(name: string, questions: readonly string[], earlier = 0): Feature {
  return {
    name,
    plan: async (context) => ({
      count: 1,
      unit: "question",
      api: timed(context, questions.length, async (reader) => {
        for (let at = 0; at < earlier; at++) await reader.ask(PARAGRAPH, questions[at % questions.length]);
        return async () => {
          for (const question of questions) await reader.ask(PARAGRAPH, question);
        };
      }),
      command:
        earlier > 0
          ? undefined
          : command(context, questions[0], await context.inputs.file("paragraph.txt", () => [PARAGRAPH])),
      peer: questions === QUESTIONS ? distilBert(context) : undefined,
    }),
  };
}

const crowd: Feature = {
  name: "ask-crowd",
  plan: async (context) => ({
    count: CROWD,
    unit: "questions",
    api: timed(
      context,
      CROWD,
      async (reader) => () =>
        Promise.all(Array.from({ length: CROWD }, (_, at) => reader.ask(PARAGRAPH, QUESTIONS[at % QUESTIONS.length]))),
    ),
  }),
};

const evaluating: Feature = {
  name: "evaluate",
  async plan(context) {
    const path = await context.inputs.spans();
    const questions = (await loadSpanQuestions(path)).questionCount;
    return {
      count: questions,
      unit: "questions",
      api: timed(context, questions, async (reader) => {
        const set = await loadSpanQuestions(path);
        return () => reader.evaluate(set);
      }),
      command: cli("dynctx", "evaluate", path, ...flags({ threads: context.threads })),
      peer: distilBert(context),
    };
  },
};

/** The API asks a text that it has prepared once, and the command starts from the file. */
const book: Feature = {
  name: "ask-book",
  async plan(context) {
    const file = await context.inputs.book();
    return {
      count: 1,
      unit: "question",
      api: timed(context, 1, async (reader) => {
        const text = await prepareText(readFileSync(file, "utf8"));
        return () => reader.ask(text, NONSENSE);
      }),
      command: command(context, NONSENSE, file),
    };
  },
};

export const ASKING_FEATURES: readonly Feature[] = [
  oneByOne("ask", QUESTIONS),
  oneByOne("ask-warm", QUESTIONS, UNTIL_COMPILED),
  oneByOne("ask-blank", [BLANK]),
  crowd,
  evaluating,
  book,
];
