// Times the span reader and its PyTorch peer, from word vectors to F1 75 on SQuAD 1.1's development set.
//   node out/bench/span-training.js TRAIN DEV VECTORS [PYTHON]
import { join } from "node:path";
import { peerScript } from "./peer.js";
import { type Command, ROOT, readJsonLines, scratchFolder } from "./processes.js";
import { printHeader, printRow } from "./table.js";

const [GOAL, MOST_EPOCHS, SILENT_SECONDS] = [0.75, 3, 3600];

const [train, valid, vectors, python = "python3"] = process.argv.slice(2);
if (!vectors) throw new Error("usage: node out/bench/span-training.js TRAIN DEV VECTORS [PYTHON]");

/** The goal needs no abstaining, so neither makes questions without an answer. */
const shared = [
  "--train",
  train,
  "--valid",
  valid,
  "--vectors",
  vectors,
  "--batch=32",
  "--rate=6e-3",
  "--dropout=0.05",
];
const ours = [join(ROOT, "dist/cli/dynctx-train.js"), "reader", "--json", "--force", "--device=cpu"];
const out = join(scratchFolder(), "reader.safetensors");
const COMMANDS: Record<string, Command> = {
  dynctx: [process.execPath, ...ours, ...shared, "--unanswerable=0", "--no-max-pooling", "--out", out],
  PyTorch: [python, peerScript("span_peer.py"), ...shared, "--strays=0", "--no-pooling"],
};

printHeader(["Trainer", "Epochs", "F1", "Minutes in all", "Questions a second"]);
for (const [name, command] of Object.entries(COMMANDS)) {
  // The rate falls to zero over a run, so one that misses the goal starts again with another epoch.
  for (let epochs = 1, f1 = 0; f1 < GOAL && epochs <= MOST_EPOCHS; epochs++) {
    const reports: { f1?: number; validF1?: number; trainQuestionsPerSecond: number }[] = [];
    const start = performance.now();
    const failure = await readJsonLines<(typeof reports)[number]>(
      [...command, `--epochs=${epochs}`],
      SILENT_SECONDS,
      (report) => reports.push(report),
    );
    if (failure) throw new Error(failure);
    const [last, minutes] = [reports[reports.length - 1], (performance.now() - start) / 60_000];
    f1 = last.validF1 ?? last.f1 ?? 0;
    printRow([name, `${epochs}`, (100 * f1).toFixed(1), minutes.toFixed(2), last.trainQuestionsPerSecond.toFixed(0)]);
  }
}
