// Scoring translations, and correlating the scores with people's.
import { correlate, type Method, type Scores, score } from "dynctx";
import { linesOf } from "../inputs.js";
import { peerScript } from "../peer.js";
import { timePasses } from "../rates.js";
import { cli, type Feature, flags, type Peer } from "./feature.js";

/** sacreBLEU's arguments for each method that it has. `meaning` is held to the speed of its chrF. */
const SACREBLEU: Partial<Record<Method, readonly string[]>> = {
  bleu: ["bleu"],
  chrf: ["chrf"],
  meaning: ["chrf"],
  "chrf++": ["chrf", "--chrf-word-order", "2"],
  ter: ["ter"],
};

function scoring(name: string, method: Method, mostSystems?: number): Feature {
  return {
    name,
    async plan({ inputs, python, turns }) {
      const { reference, systems: all } = await inputs.testSet();
      const systems = all.slice(0, mostSystems);
      const count = linesOf(reference).length * systems.length;
      const work = (): Promise<Scores> => score({ method, references: [reference], systems });
      // sacreBLEU gets the tokenizer that suits the text, as ours does by itself.
      const tokenizer = (method === "bleu" && /tok:(\w+)/.exec((await work()).signature)?.[1]) || "13a";
      const metric = SACREBLEU[method];
      const peer: Peer | undefined = metric && {
        name: "sacreBLEU",
        needs: ["sacrebleu"],
        script: [
          python,
          peerScript("sacrebleu_timing.py"),
          ...flags({ turns, method: method === "meaning" ? "chrf" : method, tokenizer }),
          reference,
          ...systems,
        ],
        command: [
          python,
          "-m",
          "sacrebleu",
          reference,
          "--tokenize",
          tokenizer,
          "--metrics",
          ...metric,
          "--input",
          ...systems,
        ],
      };
      return {
        count,
        unit: "lines",
        api: () => timePasses(turns, count, work),
        command: cli("dynctx", "score", ...flags({ method, reference }), ...systems),
        peer,
      };
    },
  };
}

function correlating(name: string, mostSystems?: number): Feature {
  return {
    name,
    async plan({ inputs, turns }) {
      const { reference, systems: all, humanSystem, humanSegment } = await inputs.testSet();
      const systems = all.slice(0, mostSystems);
      const scores = await inputs.once(`${name}.tsv`, (out) => score({ references: [reference], systems, out }));
      const count = linesOf(reference).length * systems.length;
      return {
        count,
        unit: "lines",
        api: () => timePasses(turns, count, () => correlate({ scores, humanSystem, humanSegment })),
        command: cli("dynctx", "correlate", scores, ...flags({ humanSystem, humanSegment })),
      };
    },
  };
}

export const SCORING_FEATURES: readonly Feature[] = [
  scoring("bleu", "bleu"),
  scoring("bleu-small", "bleu", 1),
  scoring("chrf", "chrf"),
  scoring("chrf-small", "chrf", 1),
  scoring("chrf++", "chrf++"),
  scoring("ter", "ter", 1), // sacreBLEU takes minutes over a whole test set
  scoring("meaning", "meaning"),
  scoring("meaning-small", "meaning", 1),
  scoring("aligned", "aligned"),
  scoring("aligned-small", "aligned", 1),
  correlating("correlate"),
  correlating("correlate-small", 3),
];
