// Runs those of the layers' and the models' CUDA tests that take only a few steps on the shim.
import { defineConfig } from "vitest/config";
import base from "../../../../vitest.config.js";

const SHORT_TESTS = [
  "self-check",
  "out of memory",
  "moves into another|branches share|reaches the indices",
  "(basic|matched) .* d = 52",
  "near the plain reader",
  "plain span reader.* d = 3",
  "translator at d = 40",
  "'additive' attention, feedContext true has .* true",
  "on (3|5 \\+ 48) columns",
  "random composition 1?\\d ",
  "masked with",
  "both lookups|dropout on an LSTM|backward direction's last",
  "muon equals",
  "in bf16 stay",
  "after NaN under rmsprop",
];

export default defineConfig({
  test: {
    ...base.test,
    include: [
      "test/{runtime/device,runtime/step,reader/reader,reader/span/network,seq2seq/translator}.test.ts",
      "test/nn/*.test.ts",
    ],
    testNamePattern: new RegExp(`^(cuda|auto takes a GPU) .*(${SHORT_TESTS.join("|")})`),
    setupFiles: ["test/native/shim/races/load-shim.ts"],
  },
});
