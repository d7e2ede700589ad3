import type { LineTranslation, SpanReport } from "../../index.js";
import { checkNotInputs } from "../../io/overwriting.js";
import { optionError } from "../../options.js";
import { DEFAULT_BEAM, PICTURED_SENTENCES } from "../../seq2seq/defaults.js";
import { command, DEVICE_OPTIONS, deviceOf, JSON_OPTION, number, path } from "../options.js";
import { counted, note, noteDevice, print, report } from "../output.js";

export const translate = command({
  command: "translate [file]",
  describe: "Translate each line of a file, or of standard input",
  takesDash: true,
  builder: (parser) =>
    parser.positional("file", { type: "string", describe: "Plain text; - or none is standard input" }).options({
      model: { ...path("A model from dynctx-train seq2seq"), demandOption: true },
      beam: number("Hypotheses kept for each sentence; 1 is greedy", DEFAULT_BEAM),
      split: {
        type: "boolean",
        describe: "Translate a line sentence by sentence; --no-split takes it whole",
        defaultDescription: "true",
      },
      "n-best": number("Hypotheses that --json lists for each sentence", "--beam"),
      picture: path(`An SVG file for the attention of the first ${PICTURED_SENTENCES} sentences`),
      force: { type: "boolean", describe: "Replace it if it exists" },
      ...DEVICE_OPTIONS,
      ...JSON_OPTION,
    }),
  async handler(args) {
    const { beam, split, json, picture } = args;
    if (args.nBest !== undefined && !json) throw optionError("nBest", "only --json lists hypotheses. Add it.");
    const [{ attentionPicture, loadTranslator }, { withOutputs }, { writeAtomically }] = await Promise.all([
      import("../../index.js"),
      import("../../io/outputs.js"),
      import("../../io/files.js"),
    ]);
    const file = args.file === "-" ? undefined : args.file;
    await checkNotInputs([picture], [args.model, file ?? "/dev/stdin"]);
    await withOutputs([picture], args, async () => {
      const translator = await loadTranslator(args.model, deviceOf(args));
      noteDevice(translator.device);
      const spans = new SpanNotes(file ?? "input");
      const details = json || picture !== undefined;
      const options = { beam, split, details, nBest: json ? args.nBest : 1, onSpans: spans.add };
      const pictured: LineTranslation[] = [];
      for await (const lines of translator.translateLines(file ?? process.stdin, options)) {
        const shown = lines.map((line) => {
          if (typeof line === "string") return line;
          if (pictured.length < PICTURED_SENTENCES && line.sentences.length > 0) pictured.push(line);
          return json ? JSON.stringify(line) : line.translation;
        });
        // The picture is still wanted when nobody reads on.
        await (picture === undefined ? print : report)(shown.join("\n"));
      }
      spans.finish();
      if (picture !== undefined) await writeAtomically(picture, attentionPicture(pictured));
    });
  },
});

/** A line that is sure to be wrong is named at once. Guesses are only counted. */
class SpanNotes {
  private guesses = 0;
  private firstGuess?: number;

  constructor(private readonly name: string) {}

  readonly add = ({ line, lost, guessed, reordered }: SpanReport & { readonly line: number }): void => {
    if (lost.length > 0) note(`${this.name}:${line}: the translation lost ${lost.join(", ")}`);
    if (reordered.length > 0)
      note(`${this.name}:${line}: the translation changed the order of ${reordered.join(", ")}`);
    if (guessed.length === 0) return;
    this.guesses++;
    this.firstGuess ??= line;
  };

  finish(): void {
    if (this.guesses === 0) return;
    const lines = `${counted(this.guesses, "line")}, first in line ${this.firstGuess}`;
    note(`The place of a number, placeholder, tag or the like was guessed in ${lines}. --json names them all.`);
  }
}
