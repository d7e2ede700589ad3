import { command, JSON_OPTION, path, QUOTING_OPTION } from "../options.js";
import { counted, note, print } from "../output.js";

const NOTE_INTERVAL_MS = 10_000;

function column(describe: string, defaultDescription?: string) {
  return { ...path(describe), defaultDescription };
}

export const prepare = command({
  command: "prepare <inputs..>",
  describe: "Turn raw English text into questions to train on",
  builder: (parser) =>
    parser
      .positional("inputs", {
        type: "string",
        array: true,
        demandOption: true,
        describe: "Text, .story, CSV or JSON Lines files, or folders or archives of them",
      })
      .options({
        out: { ...path("The JSON Lines file to write"), demandOption: true },
        force: { type: "boolean", describe: "Replace --out if it exists" },
        "text-column": column("The column or key that holds the text", "article, text or the like"),
        "summary-column": column('The one that holds its summary; "" for none', "highlights, summary or abstract"),
        "entities-column": column("One that lists the names to mark, in any language"),
        ...QUOTING_OPTION,
        ...JSON_OPTION,
      }),
  async handler({ inputs, json, ...args }) {
    const library = await import("../../reader/cloze/prepare.js");
    let notedAt = performance.now();
    const onProgress = ({ documents }: { documents: number }): void => {
      if (performance.now() - notedAt < NOTE_INTERVAL_MS) return;
      note(`preparing: ${counted(documents, "document")}`);
      notedAt = performance.now();
    };
    const result = await library.prepare(inputs, { ...args, onProgress });
    const { documents, unused, skippedFiles, passages, questions } = result;
    if (skippedFiles > 0) note(`Skipped ${counted(skippedFiles, "file")} of another kind.`);
    if (unused > 0) note(`No question came from ${counted(unused, "document")}.`);
    const made = `${counted(questions, "question")} on ${counted(passages, "passage")}`;
    await print(json ? JSON.stringify(result) : `${args.out} holds ${made}, from ${counted(documents, "document")}.`);
  },
});
