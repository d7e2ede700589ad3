import type { Evidence, RankedName, Reply } from "../../index.js";
import { oneLine } from "../../io/cells.js";
import { placeName } from "../../reader/search/document.js";
import { percent } from "../../report/markup.js";
import { askAbout, askingOptions, sourceOf } from "../asking.js";
import { command, deviceOf, JSON_OPTION, number } from "../options.js";
import { print } from "../output.js";

const TOP = 5;
/** Unless a number of them is asked for, a span reader's rivals are printed down to this probability. */
const LEAST_RIVAL = 0.01;
/** The answer's sentences that are printed: the best, and a few more if they have this much of the weight. */
const SUPPORT = { most: 3, least: 0.1 };
/** What a quoted mail has at the start of a sentence's later lines. */
const QUOTING_WITHIN = /[\r\n] *>[> ]*/g;

export const ask = command({
  command: "ask <question> [files..]",
  describe: "Answer a question from text, files or folders",
  takesDash: true,
  builder: (parser) =>
    askingOptions(parser)
      .options({ top: number("Candidates to print", TOP), ...JSON_OPTION })
      .example('$0 ask "When does the lease end?" contracts/', ""),
  async handler(args) {
    const { loadReader } = await import("../../reader/reader.js");
    const reader = await loadReader(args.model, deviceOf(args));
    const reply = await askAbout(reader, await sourceOf(args), { ...args, top: args.top ?? TOP });
    const lines = reply.passages
      ? describeSpans(reply, args.top === undefined ? LEAST_RIVAL : 0)
      : describeNames(reply);
    await print(args.json ? JSON.stringify(reply) : lines.join("\n"));
  },
});

function describeSpans({ answer, noAnswer, candidates, unknownLanguage }: Reply, least: number): string[] {
  if (answer === null && unknownLanguage) return ["No answer."];
  const [best] = candidates;
  const rivals = candidates.filter(({ probability }, at) => at === 0 || probability >= least);
  const none = noAnswer !== null && noAnswer >= LEAST_RIVAL ? [{ name: "(no answer)", probability: noAnswer }] : [];
  return [
    ...(answer === null
      ? ["No answer."]
      : [flat(answer), `${oneLine(placeName(best))}  ${sentenceLine(best.sentences[0])}`]),
    "",
    ...[...rivals, ...none].sort((a, b) => b.probability - a.probability).map(candidateLine),
  ];
}

function describeNames({ answer, candidates }: Reply): string[] {
  const support = candidates[0].sentences
    .slice(0, SUPPORT.most)
    .filter(({ match, attention }, at) => at === 0 || (match ?? attention ?? 0) >= SUPPORT.least);
  const isOneText = candidates.every(({ document }) => document === 0);
  return [
    ...(answer === null ? ["No answer.", ""] : []),
    ...candidates.map(candidateLine),
    "",
    ...support.map((one) => `${isOneText ? "" : `${oneLine(placeName(one))}  `}${sentenceLine(one)}`),
  ];
}

function candidateLine({ name, probability }: Pick<RankedName, "name" | "probability">): string {
  return `${percent(probability).padStart(6)}  ${flat(name)}`;
}

function sentenceLine({ start, end, text }: Evidence): string {
  return `${start}-${end}  ${flat(text.replace(QUOTING_WITHIN, " "))}`;
}

function flat(text: string): string {
  return oneLine(text.replace(/\s+/g, " "));
}
