// Trains in a worker thread. It reports its first batch, and at the end its last loss.

import { parentPort, workerData } from "node:worker_threads";
import { trainReader, trainTranslator } from "dynctx";

const { kind, ...options } = workerData;
const train = kind === "reader" ? trainReader : trainTranslator;
let started = false;
const onProgress = () => {
  if (!started) parentPort.postMessage("started");
  started = true;
};
const { epochs } = await train({ dim: 32, batch: 9, threads: 2, ...options, onProgress });
parentPort.postMessage(epochs.at(-1).loss);
